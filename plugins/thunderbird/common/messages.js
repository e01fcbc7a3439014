// Finding and moving messages in Thunderbird. Its numeric ids do not outlast a move, so none is kept.
import { destinationsOf } from "./folders.js";
import { t } from "./text.js";

const SEARCH_SECONDS = 10;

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

/** Thunderbird makes up an id for a message without one. @param {Header} header @param {Placed} mail */
export const isSame = (header, mail) =>
  mail.message_id
    ? header.headerMessageId === mail.message_id
    : header.subject.endsWith(mail.subject) && new Date(header.date).getTime() === Date.parse(mail.date ?? "");

/** As the user's own action, so that Ctrl+Z undoes it. @param {number[]} ids @param {string} folderId */
export const moveTo = (ids, folderId) => messenger.messages.move(ids, folderId, { isUserAction: true });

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
  return (await allOf(list)).find((header) => isSame(header, mail));
}

/** @param {Placed} mail @param {Destination[]} folders */
async function find(mail, folders) {
  const folder = folderId(folders, mail.folder);
  let header = await lookUp(mail, folder);
  if (header) return header;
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

/** @param {Placed[]} mail of one account @param {string} path */
export async function file(mail, path) {
  const folders = await destinationsOf(mail[0].account);
  const target = folderId(folders, path);
  const ids = [];
  for (const one of mail) ids.push((await find(one, folders)).id);
  await moveTo(ids, target);
}
