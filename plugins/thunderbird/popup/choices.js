// What the popup offers: suggestions from the daemon, and folders that match typed text.
import { BridgeError } from "../common/bridge.js";
import { knownDestinations } from "../common/folders.js";
import { ask, settings } from "../common/settings.js";
import { percent, t } from "../common/text.js";

/** @typedef {{label: string, moves: {ids: number[], folderId: string}[], confidence?: number, sure?: boolean, reason?: string}} Choice */

const SUGGESTIONS = 3;
const MATCHES = 8;
const MOST_ASKED = 50;
// The text comes first; what follows is attachments. For each message, and for all.
const BYTES_SENT = 1 << 20;
const BYTES_IN_ALL = 16 << 20;

/** @param {Header[]} messages @param {Destination} folder @returns {Choice["moves"]} */
function movesTo(messages, folder) {
  const ids = messages.filter((one) => one.folder?.id !== folder.id).map((one) => one.id);
  return ids.length ? [{ ids, folderId: folder.id }] : [];
}

/** @param {string} text */
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {Header[]} messages @param {Destination[]} folders @param {string} typed @returns {Choice[]} */
export function matching(messages, folders, typed) {
  const words = plain(typed).split(/[\s/]+/).filter(Boolean);
  /** Better if the folder's own name starts with the last word, or at least holds it. @param {string} label */
  const rank = (label) => {
    const at = plain(label.slice(label.lastIndexOf("/") + 1)).indexOf(words.at(-1) ?? "");
    return at < 0 ? 2 : Math.sign(at);
  };
  return folders
    .filter((folder) => words.every((word) => plain(folder.label).includes(word)))
    .map((folder) => ({ label: folder.label, moves: movesTo(messages, folder) }))
    .filter((choice) => choice.moves.length)
    .sort((a, b) => rank(a.label) - rank(b.label) || a.label.length - b.label.length)
    .slice(0, MATCHES);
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
  const raws = await Promise.all(messages.map((one) => inBase64(one, bytes)));
  // Spare ones, for the current folder and for those that Thunderbird hides.
  return ask("suggest/several", { account, messages: raws, count: 2 * SUGGESTIONS }, 10);
}

/** @param {Header[]} messages @param {string} accountId @returns {Promise<{choices: Choice[], note: string}>} */
export async function suggested(messages, accountId) {
  const { pairing, accounts } = await settings();
  const account = accounts[accountId];
  if (!account) throw new BridgeError(t(pairing ? "accountUnknown" : "notPaired"), true);
  const asked = messages.filter((one) => one.folder?.accountId === accountId).slice(0, MOST_ASKED);
  const { each, together, unsure } = await suggestionsFor(asked, account);
  // Second, so that a folder which the daemon has just learnt is among them.
  const folders = await knownDestinations(accountId, account);
  /** @param {Destination} folder */
  const bestFor = (folder) => asked.filter((_, at) => each[at].suggestions[0].folder === folder.known);
  const ranked = together.flatMap(({ folder: label, confidence, best_for }) => {
    const folder = folders.find((one) => one.known === label);
    const alone = each[0].suggestions.find((one) => one.folder === label)?.reason ?? "";
    const reason = asked.length > 1 ? t("suggestedForSome", best_for, asked.length) : alone;
    const sure = asked.length === messages.length && each.every(({ suggestions: [best] }) => best.sure && best.folder === label);
    return folder ? [{ label, moves: movesTo(messages, folder), confidence, sure, reason }] : [];
  });
  /** @type {Choice[]} */
  const choices = ranked.filter((choice) => choice.moves.length).slice(0, SUGGESTIONS);
  const scattered = folders.flatMap((folder) => movesTo(bestFor(folder), folder));
  if (scattered.length > 1 && asked.length === messages.length) choices.push({ label: t("eachToItsOwn"), moves: scattered });
  const leave = each.reduce((sum, one) => sum + one.leave, 0) / each.length;
  if (leave > together[0].confidence) return { choices, note: t(asked.length > 1 ? "leaveThem" : "leaveIt", percent(leave)) };
  const note = unsure || ranked[0]?.label !== together[0].folder ? t("unsure") : ranked[0].moves.length ? "" : t("alreadyThere");
  return { choices, note };
}
