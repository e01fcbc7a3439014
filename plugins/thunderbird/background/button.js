// The message's button, which reads "File to Bank" when there is a likely folder, and then files with one click.
import { about } from "../common/bridge.js";
import { destinations, matched } from "../common/folders.js";
import { moveAll, shownIn } from "../common/messages.js";
import { ask, settings } from "../common/settings.js";
import { t } from "../common/text.js";

const POPUP = "/popup/popup.html";
const LIKELY_FROM = 0.5;
const BYTES_SENT = 1 << 20;
// A press that comes sooner after the label has changed was not meant for it.
const READ_MS = 400;
// One that comes sooner after another is a double click or a held key, and would file the next message.
const AGAIN_MS = 800;

/** @typedef {{message: number, folderId: string, label: string, since: number}} Offer */

/** @type {Promise<unknown>} */
let drawing = Promise.resolve();
let lastPress = 0;

/** Thunderbird answers a change of the button only once it is drawn, and a hidden one never is. @param {Promise<unknown>} change */
const unawaited = (change) => void change.catch(() => {});

/** @param {number} tabId @returns {Promise<Offer | undefined>} */
const offerIn = async (tabId) => (await messenger.storage.session.get(`offer ${tabId}`))[`offer ${tabId}`] ?? undefined;

/** @param {number} tabId @param {number} message */
const isShown = async (tabId, message) => (await shownIn(tabId)).map((header) => header.id).join() === String(message);

/** In turn, so that a late answer is never put on the next message. @param {number} tabId @param {Omit<Offer, "since">} [offer] */
function draw(tabId, offer) {
  const next = async () => {
    if (offer && !(await isShown(tabId, offer.message))) return;
    const button = messenger.messageDisplayAction;
    await messenger.storage.session.set({ [`offer ${tabId}`]: offer ? { ...offer, since: Date.now() } : null });
    unawaited(button.setLabel({ tabId, label: offer ? t("fileTo", offer.label) : t("button") }));
    unawaited(button.setTitle({ tabId, title: offer ? t("fileToHelp", offer.label) : t("button") }));
    unawaited(button.setPopup({ tabId, popup: offer ? "" : POPUP }));
  };
  return (drawing = drawing.then(next).catch(() => {}));
}

/** Mail that is filed has the banner instead. @param {Header} header @returns {Promise<Omit<Offer, "since"> | undefined>} */
async function likelyFolder(header) {
  const accountId = header.folder?.accountId ?? "";
  const account = (await settings()).accounts[accountId];
  if (!account) return undefined;
  /** @type {ServerFolder[]} */
  const known = await ask(about("folders", account), undefined, 10);
  const folders = matched(await destinations(accountId), known);
  const here = known.find(({ folder }) => folder === folders.find(({ id }) => id === header.folder?.id)?.known);
  if (!here || ["topic", "system"].includes(here.role)) return undefined;
  const raw = /** @type {File} */ (await messenger.messages.getRaw(header.id, { data_format: "File" }));
  /** @type {import("../../bridge").Ranking} */
  const { suggestions: [best], leave } = await ask(about("suggest", account, { count: 1 }), raw.slice(0, BYTES_SENT), 10);
  const target = best?.confidence >= Math.max(LIKELY_FROM, leave) && folders.find((folder) => folder.known === best.folder);
  if (!target) return undefined;
  const name = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);
  const isUnique = folders.filter((folder) => name(folder.label) === name(target.label)).length === 1;
  return { message: header.id, folderId: target.id, label: isUnique && /\p{L}/u.test(name(target.label)) ? name(target.label) : target.label };
}

/** @param {number} tabId */
export async function offerToFile(tabId) {
  await draw(tabId);
  const [header, ...others] = await shownIn(tabId);
  const offer = header && !others.length && (await likelyFolder(header).catch(() => undefined));
  if (offer) await draw(tabId, offer);
}

/** Whether it has opened. @param {number} tabId */
export async function openButtonsPopup(tabId) {
  const button = messenger.messageDisplayAction;
  const open = drawing.then(async () => {
    unawaited(button.setPopup({ tabId, popup: POPUP }));
    const isOpen = await button.openPopup();
    if (await offerIn(tabId)) unawaited(button.setPopup({ tabId, popup: "" }));
    return isOpen;
  });
  drawing = open.catch(() => {});
  return open;
}

/** False if the button offers nothing that the user can have read. @param {number} tabId */
export async function fileAsOffered(tabId) {
  const [before, now] = [lastPress, (lastPress = Date.now())];
  if (now - before < AGAIN_MS) return true;
  const offer = await offerIn(tabId);
  if (!offer || now - offer.since < READ_MS || !(await isShown(tabId, offer.message))) return false;
  await moveAll([{ ids: [offer.message], folderId: offer.folderId }]).catch(async (error) => {
    await messenger.notifications.create({ type: "basic", title: "mailaudit", message: t("notFiled") });
    throw error;
  });
  return true;
}
