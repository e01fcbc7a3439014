// What the popup offers: suggestions from the daemon, and folders that match typed text.
import { BridgeError } from "../common/bridge.js";
import { isPadding } from "../common/choosing.js";
import { knownDestinations } from "../common/folders.js";
import { recentFolders } from "../common/recent.js";
import { foldersMatching, newFolderName } from "../common/search.js";
import { ask, settings } from "../common/settings.js";
import { percent, t } from "../common/text.js";

/** request: for the background script, which carries it out. moves: what it would move. */
/** @typedef {{label: string, request: object, moves?: {count: number, to: string, folderId?: string}, key?: string, chance?: string, reason?: string}} Choice */

const SUGGESTIONS = 3;
const RECENT_KEYS = ["5", "6", "7"];
const MATCHES = 8;
const MOST_ASKED = 50;
// Below this a folder is no suggestion, and its reason mere filler.
const FAINTEST = 0.02;
// The text comes first; what follows is attachments. For each message, and for all.
const BYTES_SENT = 1 << 20;
const BYTES_IN_ALL = 16 << 20;

/** @param {Header[]} messages @param {Destination} [folder] */
const idsOutside = (messages, folder) => messages.filter((message) => !folder || message.folder?.id !== folder.id).map((message) => message.id);

/** @param {Header[]} messages @param {Destination} folder @returns {Choice[]} */
function filingIn(messages, folder) {
  const ids = idsOutside(messages, folder);
  return ids.length ? [{ label: folder.label, moves: { count: ids.length, to: folder.label, folderId: folder.id }, request: { type: "file", moves: [{ ids, folderId: folder.id }] } }] : [];
}

/** @param {Header[]} messages @param {string} accountId @param {Destination[]} folders @param {string} typed @returns {Choice[]} */
export function matching(messages, accountId, folders, typed) {
  const found = foldersMatching(folders, typed).flatMap((folder) => filingIn(messages, folder));
  const path = newFolderName(folders, typed);
  const made = { label: t("createFolder", path), moves: { count: messages.length, to: path }, request: { type: "createAndFile", accountId, path, ids: idsOutside(messages) } };
  return [...found.slice(0, MATCHES), ...(path ? [made] : [])];
}

/** Those that are not offered already. @param {Header[]} messages @param {Destination[]} folders @param {Choice[]} offered @returns {Promise<Choice[]>} */
export async function recent(messages, folders, offered) {
  const ids = (await recentFolders()).filter((id) => !offered.some((choice) => choice.moves?.folderId === id));
  const choices = ids.flatMap((id) => folders.filter((folder) => folder.id === id)).flatMap((folder) => filingIn(messages, folder));
  return choices.slice(0, RECENT_KEYS.length).map((choice, at) => ({ ...choice, key: RECENT_KEYS[at], reason: t("recent") }));
}

/** @param {Header} message @param {number} bytes @returns {Promise<string>} */
async function inBase64(message, bytes) {
  const raw = /** @type {File} */ (await messenger.messages.getRaw(message.id, { data_format: "File" }));
  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(raw.slice(0, bytes)));
  return String(reader.result).split(",")[1] ?? "";
}

/** @param {Header[]} messages @param {string} account @returns {Promise<JointSuggestions>} */
async function suggestionsFor(messages, account) {
  const bytes = Math.min(BYTES_SENT, Math.floor(BYTES_IN_ALL / messages.length));
  const raws = await Promise.all(messages.map((message) => inBase64(message, bytes)));
  // Spare ones, for the current folder and for those that Thunderbird hides.
  return ask("suggest/several", { account, messages: raws, count: 2 * SUGGESTIONS }, 10);
}

/** @param {Header[]} messages @param {string} accountId @returns {Promise<{choices: Choice[], note: string}>} */
export async function suggested(messages, accountId) {
  const { pairing, accounts } = await settings();
  const account = accounts[accountId];
  if (!account) throw new BridgeError(t(pairing ? "accountUnknown" : "notPaired"), 401, true);
  const own = messages.filter((message) => message.folder?.accountId === accountId);
  const asked = own.slice(0, MOST_ASKED);
  const { each, together, unsure } = await suggestionsFor(asked, account);
  // Second, so that a folder which the daemon has just learnt is among them.
  const folders = await knownDestinations(accountId, account);
  const ranked = together.flatMap(({ folder: path, confidence, best_for }) => {
    const folder = folders.find((destination) => destination.known === path);
    const alone = each[0].suggestions.find((suggestion) => suggestion.folder === path)?.reason ?? "";
    const reason = asked.length > 1 ? t("suggestedForSome", best_for, asked.length) : alone;
    const sure = asked.length === messages.length && each.every(({ suggestions: [first] }) => first?.sure && first.folder === path);
    const chance = sure ? t("sure", percent(confidence)) : percent(confidence);
    const hasGrounds = each.some(({ suggestions }) => suggestions.some((suggestion) => suggestion.folder === path && !isPadding(suggestion)));
    return folder && hasGrounds && confidence >= FAINTEST ? filingIn(messages, folder).map((choice) => ({ ...choice, label: path, chance, reason })) : [];
  });
  /** @type {Choice[]} */
  const choices = ranked.slice(0, SUGGESTIONS).map((choice, at) => ({ ...choice, key: String(at + 1) }));
  const leave = each.reduce((sum, ranking) => sum + ranking.leave, 0) / each.length;
  // There is no best folder if nothing points to any.
  const best = together.at(0);
  const isBestLeft = !best || leave > best.confidence;
  const isInPlace = messages.every((message) => message.folder?.id === folders.find(({ known }) => known === best?.folder)?.id);
  if (own.length > 1) choices.push({ key: "4", label: t("eachToItsOwn"), reason: t("eachToItsOwnHelp"), request: { type: "sortEach", ids: idsOutside(own) } });
  if (asked.length === messages.length) {
    const request = { type: "leave", account, ids: idsOutside(asked) };
    const reason = isBestLeft ? t(asked.length > 1 ? "theyBelongInNone" : "belongsInNone") : "";
    const leaving = { key: "0", label: t(asked.length > 1 ? "leaveThem" : "leave"), chance: leave >= FAINTEST ? percent(leave) : "", reason, request };
    choices[isBestLeft || isInPlace ? "unshift" : "push"](leaving);
  }
  const isBestShown = ranked[0]?.label === best?.folder;
  return { choices, note: isBestLeft ? "" : isInPlace ? t("alreadyThere") : unsure || !isBestShown ? t("unsure") : "" };
}
