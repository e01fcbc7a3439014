// What is worth doing now, when mailaudit last looked, and what it did by itself.
import { ago, author, inThunderbird, messages, number, plainly, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { progress } from "../parts/controls.js";
import { drawReading } from "../parts/reading.js";
import { makePlan, showSelected, waitingPlans } from "../plans.js";
import { change, saveAddon } from "../settings.js";
import { hasSeveralAccounts, redraw, state, turnToAccount, turnToHeap } from "../state.js";
import { enter } from "./index.js";

/** @typedef {{id: string, text: string, detail?: string, label: string, run(): unknown, alarming?: boolean}} Task */

/** @param {string} account @param {{folder: string, is_inbox?: boolean}} heap @param {StepName} step */
async function sortHeap(account, { folder }, step) {
  turnToAccount(account);
  showSelected(undefined);
  turnToHeap(folder);
  // A plan that waits may be older than what was counted. One with edits is shown as it is.
  const isEdited = step === "sort" && (await waitingPlans("sort", account).catch(() => [])).some((plan) => plan.edited);
  if (step === "sort" && !isEdited) makePlan("sort", "sort");
  enter(step);
}

/** @param {AccountStatus} status @returns {Task[]} */
function findingTasks({ account }) {
  const own = state.findings?.findings.filter((finding) => finding.account === account) ?? [];
  const mishaps = new Map(own.flatMap(({ finding, mishap, cause }) => (mishap ? [[finding, { ...mishap, cause }]] : [])));
  const [misfiled, strays] = [true, false].map((hasHome) => own.filter((finding) => !finding.mishap && Boolean(finding.suggested) === hasHome).length);
  const review = { label: t("review"), run: () => enter("findings") };
  return [
    ...[...mishaps].map(([id, { headline, question, cause }]) => ({ id: `mishap-${id}`, text: headline, detail: question, alarming: Boolean(cause), ...review })),
    ...(misfiled ? [{ id: "misfiled", text: misfiled === 1 ? t("oneMisfiled") : t("severalMisfiled", number(misfiled)), ...review }] : []),
    ...(strays ? [{ id: "strays", text: strays === 1 ? t("oneStray") : t("severalStrays", number(strays)), ...review }] : []),
  ];
}

/** @param {AccountStatus} status @param {Home["worklist"]} worklist @returns {Task[]} */
function heapTasks({ account, needs_folders }, worklist) {
  const { heaps = [], questions } = worklist ?? {};
  const place = (/** @type {string} */ folder) => (heaps.some((heap) => heap.is_inbox && heap.folder === folder) ? t("yourInbox") : folder);
  /** @type {Task[]} */
  const tasks = heaps.filter((heap) => heap.ready).map((heap) => ({
    id: heap.is_inbox ? "ready-inbox" : "ready-archive",
    text: t(heap.ready === 1 ? "oneReady" : "severalReady", number(heap.ready), place(heap.folder)),
    detail: t("youSeeThePlan"),
    label: t("lookAtPlan"),
    run: () => sortHeap(account, heap, "sort"),
  }));
  if (questions) {
    const { folder, more, unsettled, first } = questions;
    const text = more < unsettled ? t("answersSettleSome", number(more), number(unsettled), place(folder)) : t("answersSettleAll", number(unsettled), place(folder));
    tasks.push({ id: "questions", text, detail: t("firstQuestion", first.subject || t("noSubject")), label: t("answerQuestions"), run: () => sortHeap(account, questions, "questions") });
  }
  if (needs_folders) tasks.push({ id: "folders", text: t("noFoldersYet"), detail: t("nothingMovesYet"), label: t("proposeFolders"), run: () => sortHeap(account, { folder: "" }, "organise") });
  return tasks;
}

/** @param {Task} task @param {boolean} isFirst */
const drawTask = ({ id, text, detail, label, run, alarming }, isFirst) =>
  h(
    "li",
    { key: id, class: alarming ? "task alarming" : "task", "data-task": id },
    h("span", { class: "grow", dir: "auto" }, h("b", {}, text), detail && h("span", { class: "quiet" }, detail)),
    h("button", { type: "button", class: isFirst ? "primary" : undefined, "aria-label": `${label}: ${text}`, onClick: run }, label),
  );

/** @param {Unfiled[]} newest */
const drawNewest = (newest) =>
  newest.length > 0 && [
    h("h3", {}, t("newestGoes")),
    h("ul", { class: "newest" }, newest.map((mail) => h("li", { class: "row" }, h("span", { class: "grow", dir: "auto" }, mail.subject || t("noSubject"), h("span", { class: "quiet" }, ` ${author(mail)}`)), h("span", { class: "target" }, `→ ${mail.suggestion.folder}`)))),
  ];

/** @param {AccountStatus} status @param {number} filed */
function whatItDid({ account, last_sync, last_audit, auto_file, messages: count }, filed) {
  const history = () => (turnToAccount(account), enter("history"));
  const byItself = filed ? t("filedByItself", messages(filed)) : t(auto_file === "off" ? "movesOnlyWhenAsked" : "filedNothing");
  return h(
    "div",
    { class: "quiet last-look" },
    h("p", {}, [last_sync && t("lastLooked", ago(last_sync), messages(count)), last_audit && t("lastAudited", ago(last_audit))].filter(Boolean).join(" ")),
    h("p", { class: "row" }, byItself, filed > 0 && h("button", { type: "button", onClick: history }, t("tabHistory"))),
  );
}

/** @param {AccountStatus} status */
function drawAccount(status) {
  const { account, last_sync, last_audit, problems, reading, obstacle, needs_folders } = status;
  const { worklist = null, counting = Boolean(last_sync), problem = "", newest = [], filed = 0 } = state.homes?.find((home) => home.account === account) ?? {};
  const [tasks, isStale] = [[...findingTasks(status), ...heapTasks(status, worklist)], problems.length > 0 || Boolean(state.trouble)];
  const busy = last_sync && !isStale && (!last_audit ? t("lookingForMisfiled") : counting && t(worklist ? "countingAgain" : "countingHeaps"));
  const nothing = !last_sync ? isStale && t("cannotRead") : isStale ? t("emptyButStale") : !problem && t("nothingToDo");
  return h(
    "section",
    { key: account, class: "account", "aria-label": account },
    h("h2", {}, hasSeveralAccounts() ? account : t(last_sync ? "worthDoing" : "gettingToKnow")),
    !state.trouble && (reading || (!last_sync && !isStale)) && drawReading(status),
    tasks.length > 0 && h("ul", {}, tasks.map((task, at) => drawTask(task, at === 0))),
    !tasks.length && !busy && !reading && nothing && h("p", { class: "all-done" }, nothing),
    busy && h("p", { role: "status" }, progress({ text: busy })),
    !isStale && [problem, !needs_folders && obstacle].map((text) => text && h("p", { class: "quiet" }, plainly(text))),
    drawNewest(newest),
    last_sync && whatItDid(status, filed),
  );
}

/** Until they are taken or put off. */
function offers() {
  const [{ settings, daemon }, putOff] = [state, localStorage.getItem("offers")];
  if (!settings || daemon?.demo) return daemon?.demo && h("p", { class: "quiet" }, t("thisIsTheDemo"));
  /** @type {Task[]} */
  const tasks = [
    ...(settings.autostart || !settings.file ? [] : [{ id: "autostart", text: t("startWithComputer"), detail: t("autostartHelp"), label: t("switchOn"), run: () => change("settings", { autostart: true }, t("willAutostart")) }]),
    ...(inThunderbird || settings.clients.length ? [] : [{ id: "addon", text: t("fileInThunderbird"), detail: t("addonHelp"), label: t("saveAddon"), run: saveAddon }]),
  ];
  const later = () => {
    localStorage.setItem("offers", "put off");
    redraw();
  };
  return !putOff && tasks.length > 0 && h("section", { "aria-label": t("alsoUseful") }, h("h2", {}, t("alsoUseful")), h("ul", {}, tasks.map((task) => drawTask(task, false))), h("p", { class: "lesser" }, h("button", { type: "button", onClick: later }, t("notNow"))));
}

/** @type {View} */
export const home = { title: "tabHome", rows: () => [], commands: () => [], empty: () => "", enter: () => (state.homes = undefined), sheet: () => [state.accounts?.map(drawAccount), offers()] };
