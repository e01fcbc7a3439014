// Thunderbird stops this script when it is idle and runs it again on waking, so it keeps nothing in variables.
import { about } from "../common/bridge.js";
import { handOver } from "../common/chosen.js";
import { createFolder } from "../common/folders.js";
import { allOf, idOf, moveAll } from "../common/messages.js";
import { ask } from "../common/settings.js";
import { explain, t } from "../common/text.js";
import { bannerFor, keepShown, moveShown } from "./banner.js";
import { fileAsOffered, offerToFile, openButtonsPopup } from "./button.js";
import { alertToMishaps } from "./mishaps.js";

const SPACE = "review";
// The server has the move a moment after Thunderbird shows it.
const SYNC_AFTER_MS = 2000;
const MOVE_SECONDS = 7200;

async function showCount() {
  /** @type {Findings} */
  const { findings } = await ask("findings").catch(() => ({ findings: [] }));
  const count = new Set(findings.map((finding) => finding.finding)).size;
  const [space] = await messenger.spaces.query({ name: SPACE, isSelfOwned: true });
  if (space) await messenger.spaces.update(space.id, "/review/review.html", { badgeText: count ? String(count) : "" });
  await alertToMishaps(findings);
}

async function openReview() {
  const [space] = await messenger.spaces.query({ name: SPACE, isSelfOwned: true });
  await messenger.spaces.open(space.id);
}

function syncSoon() {
  messenger.alarms.create("sync", { when: Date.now() + SYNC_AFTER_MS });
  messenger.alarms.create("count after sync", { when: Date.now() + 4 * SYNC_AFTER_MS });
}

async function install() {
  if (!(await messenger.spaces.query({ name: SPACE, isSelfOwned: true })).length) {
    await messenger.spaces.create(SPACE, "/review/review.html", { title: t("spaceTitle"), defaultIcons: "/common/icon.svg" });
    await messenger.menus.removeAll();
    messenger.menus.create({ id: "suggest", title: t("menuSuggest"), contexts: ["message_list"] });
    messenger.alarms.create("count", { periodInMinutes: 1 });
  }
  if (!(await messenger.scripting.messageDisplay.getRegisteredScripts()).length) {
    await messenger.scripting.messageDisplay.registerScripts([{ id: "banner", js: ["/common/once.js", "/banner/banner.js"], css: ["/banner/banner.css"] }]);
  }
  await showCount();
}

/** @param {Header[]} [chosen] messages other than those shown */
async function openSuggestions(chosen) {
  await messenger.storage.session.set({ chosen: chosen && { at: Date.now(), ids: chosen.map((header) => header.id) } });
  // The message's own button is not shown for several messages, or with the message pane closed.
  if (!(await openButtonsPopup(await activeTab()))) await messenger.action.openPopup();
}

const activeTab = async () => (await messenger.tabs.query({ active: true, currentWindow: true }))[0]?.id ?? -1;

/** @param {number} tabId */
const fileOrSuggest = async (tabId) => (await fileAsOffered(tabId)) || openSuggestions();

/** Tells the daemon that they are fine where they are. @param {{account: string, ids: number[]}} request */
async function leave({ account, ids: numbers }) {
  const ids = await Promise.all(numbers.map(async (number) => idOf(await messenger.messages.get(number))));
  await ask("answers", { account, ids }).catch(async (error) => {
    // One of them has arrived since the last sync.
    if (error.status !== 400) throw error;
    await ask(about("sync", account, { wait: "true" }), {});
    await ask("answers", { account, ids });
  });
}

/** @param {{account: string, plan: string, revision: number}} request */
async function apply({ account, plan, revision }) {
  /** @type {Moved[]} */
  const moves = await ask("organise/apply", { account, plan, revision }, MOVE_SECONDS);
  const failed = moves.find((moved) => moved.problem);
  if (failed) throw new Error(t(failed.unconfirmed ? "notConfirmed" : "notMoved", failed.subject, failed.problem ?? ""));
}

/** @type {Record<string, (request: any, tabId: number) => Promise<unknown>>} */
const REQUESTS = {
  // The popup closes at once, so it cannot make the move itself.
  file: ({ moves }) => moveAll(moves),
  createAndFile: async ({ accountId, path, ids }) => moveAll([{ ids, folderId: await createFolder(accountId, path) }]),
  sortEach: ({ ids }) => handOver(ids).then(openReview),
  leave,
  apply,
  changed: showCount,
  review: openReview,
  banner: (_, tabId) => bannerFor(tabId),
  moveShown: ({ finding }, tabId) => moveShown(tabId, finding),
  keepShown: ({ finding }, tabId) => keepShown(tabId, finding).then(showCount),
};

messenger.runtime.onMessage.addListener((request, sender) =>
  REQUESTS[request.type](request, sender.tab?.id ?? -1).catch((error) => ({ error: explain(error) })),
);
messenger.commands.onCommand.addListener(async (name) => (name === "file" ? fileOrSuggest(await activeTab()) : openSuggestions()));
messenger.messageDisplayAction.onClicked.addListener((tab, click) => (click?.modifiers.length ? openSuggestions() : fileOrSuggest(tab.id ?? -1)));
messenger.messageDisplay.onMessagesDisplayed.addListener((tab) => offerToFile(tab.id ?? -1));
messenger.menus.onClicked.addListener(async (info) => openSuggestions(info.selectedMessages && (await allOf(info.selectedMessages))));
messenger.notifications.onClicked.addListener(openReview);
messenger.messages.onMoved.addListener(syncSoon);
// Ctrl+Z moves mail without saying so.
messenger.folders.onFolderInfoChanged.addListener((_, change) => "totalMessageCount" in change && syncSoon());
messenger.alarms.onAlarm.addListener((alarm) => (alarm.name === "sync" ? ask("sync", {}).catch(() => {}) : showCount()));
messenger.runtime.onInstalled.addListener(({ reason }) => reason === "install" && messenger.runtime.openOptionsPage());
// A listener is what makes Thunderbird run this script when it starts.
messenger.runtime.onStartup.addListener(() => {});
install();
