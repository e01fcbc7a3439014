// Finding and moving messages in Thunderbird. Its numeric ids do not outlast a move, so none is kept.
import { destinationsOf, knownDestinations } from "./folders.js";
import { noteRecent } from "./recent.js";
import { ask, settings } from "./settings.js";
import { explain, t } from "./text.js";

const SEARCH_SECONDS = 10;
const ANNOUNCE_MS = 1500;
// An older Thunderbird refuses a move that has options.
const MOVE_OPTIONS_SINCE = 137;
const LARGEST_MESSAGE = 32 << 20;

/** @param {messenger.messages.MessageList} list */
export async function allOf(list) {
  const messages = [...list.messages];
  while (list.id) {
    list = await messenger.messages.continueList(list.id);
    messages.push(...list.messages);
  }
  return messages;
}

/** @param {number} tabId */
export async function shownIn(tabId) {
  // The published types describe Manifest V2, where this is an array.
  const list = /** @type {unknown} */ (await messenger.messageDisplay.getDisplayedMessages(tabId));
  return allOf(/** @type {messenger.messages.MessageList} */ (list));
}

/** Thunderbird makes up an id for a message without one. @param {Header} header */
export const messageId = (header) => (header.headerMessageId.startsWith("md5:") ? "" : header.headerMessageId);

/** Two messages can share a Message-ID, so this is only a first sieve. @param {Header} header @param {Placed} mail */
export const mayBe = (header, mail) => messageId(header) === mail.message_id && (mail.message_id !== "" || looksLike(header, mail));

/** @param {Header} header @param {Placed} mail */
const looksLike = (header, mail) => header.subject.endsWith(mail.subject) && new Date(header.date).getTime() === Date.parse(mail.date ?? "");

/** mailaudit's id for it. @param {Header} header @returns {Promise<string>} */
export async function idOf(header) {
  const raw = /** @type {File} */ (await messenger.messages.getRaw(header.id, { data_format: "File" }));
  return (await ask("identify", raw.slice(0, LARGEST_MESSAGE), 10)).id;
}

/**
 * The daemon is told first, so that its undo knows them too.
 * @param {{ids: number[], folderId: string}[]} moves
 * @param {boolean} isUserAction so that Ctrl+Z undoes it. Thunderbird then tells the server later, and leaves a stand-in
 *   in the target until that is shown. A move of the stand-in never reaches the server.
 */
export async function moveAll(moves, isUserAction = true) {
  // Filing must not wait for a daemon that is down or busy. It then sees these as moves like any other.
  await Promise.race([announce(moves).catch(() => {}), new Promise((resolve) => setTimeout(resolve, ANNOUNCE_MS))]);
  const hasOptions = parseInt((await messenger.runtime.getBrowserInfo()).version) >= MOVE_OPTIONS_SINCE;
  for (const { ids, folderId } of moves) await (hasOptions ? messenger.messages.move(ids, folderId, { isUserAction }) : messenger.messages.move(ids, folderId));
  // The move is made, and must not be reported as failed.
  if (isUserAction) await noteRecent(moves.map((move) => move.folderId)).catch(() => {});
}

/** @param {{ids: number[], folderId: string}[]} moves */
async function announce(moves) {
  const headers = await Promise.all(moves.map(({ ids }) => Promise.all(ids.map((id) => messenger.messages.get(id)))));
  const accountId = headers[0][0].folder?.accountId ?? "";
  const account = (await settings()).accounts[accountId];
  if (!account) return;
  const paths = new Map((await knownDestinations(accountId, account)).map(({ id, known, label }) => [id, known ?? label]));
  const intents = moves.flatMap(({ folderId }, at) => headers[at].map((header) => ({ message_id: messageId(header), to: paths.get(folderId) ?? "" })));
  await ask("moves/announce", { account, moves: intents });
}

/** @param {Destination[]} folders @param {string} path */
export function folderId(folders, path) {
  const found = folders.find((folder) => folder.known === path);
  if (!found) throw new Error(folders.length ? t("folderNotFound", path) : t("accountUnknown"));
  return found.id;
}

/** @param {Placed} mail @param {string} folder */
async function lookUp(mail, folder) {
  const query = { folderId: folder, ...(mail.message_id && { headerMessageId: mail.message_id }) };
  const list = /** @type {messenger.messages.MessageList} */ (await messenger.messages.query(query));
  const candidates = (await allOf(list)).filter((header) => mayBe(header, mail));
  if (candidates.length === 1 && looksLike(candidates[0], mail)) return candidates[0];
  for (const header of candidates) if ((await idOf(header)) === mail.id) return header;
  return undefined;
}

/** @param {Placed} mail @param {Destination[]} folders @param {Set<string>} shown folders that have been waited for */
async function find(mail, folders, shown = new Set()) {
  const folder = folderId(folders, mail.folder);
  let header = await lookUp(mail, folder);
  if (header) return header;
  if (shown.has(folder)) throw new Error(t("messageNotFound", mail.subject));
  shown.add(folder);
  // Thunderbird knows a folder's messages only once it has shown the folder.
  const [before] = await messenger.tabs.query({ active: true, currentWindow: true });
  const { tabId } = await messenger.mailTabs.create({ displayedFolderId: folder });
  try {
    for (const deadline = Date.now() + 1000 * SEARCH_SECONDS; !header && Date.now() < deadline; ) {
      await new Promise((resolve) => setTimeout(resolve, 200));
      header = await lookUp(mail, folder);
    }
  } finally {
    await messenger.tabs.remove(tabId);
    if (before?.id) await messenger.tabs.update(before.id, { active: true });
  }
  if (!header) throw new Error(t("messageNotFound", mail.subject));
  return header;
}

/** @param {Placed} mail */
export async function open(mail) {
  const header = await find(mail, await destinationsOf(mail.account));
  await messenger.messageDisplay.open({ messageId: header.id, location: "tab" });
}

/** A message that is no longer where it was shown stays where it is. @param {Addressed[]} mail of one account */
export async function file(mail) {
  const folders = await destinationsOf(mail[0].account);
  /** @type {Map<string, number[]>} */
  const ids = new Map();
  /** @type {Filed} */
  const result = { moved: [], problems: [] };
  const shown = new Set();
  for (const item of mail) {
    try {
      const target = folderId(folders, item.to);
      const header = await find(item, folders, shown);
      ids.set(target, [...(ids.get(target) ?? []), header.id]);
      result.moved.push(item);
    } catch (error) {
      result.problems.push(explain(error));
    }
  }
  if (ids.size) await moveAll([...ids].map(([folderId, ids]) => ({ ids, folderId })), false);
  return result;
}
