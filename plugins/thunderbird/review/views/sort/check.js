// The spot check: random members of the plan to sort, one at a time, and what they say about the rest.
import { byline, explain, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { judge } from "../../edits.js";
import { openMessage } from "../../load.js";
import { commandButton, progress } from "../../parts/controls.js";
import { bodyText, fromTheTop } from "../../parts/reader.js";
import { estimateOf } from "../../plans.js";
import { keyOf, state } from "../../state.js";
import { applyCommands, makingOf, outdatedNote } from "./planning.js";

const shownEntry = () => (makingOf("sort") ? undefined : state.sort.plan?.spot_check[0]);

/** @returns {Command[]} */
function commands() {
  const [{ plan, judged }, entry] = [state.sort, shownEntry()];
  /** @param {Entry | undefined} about @param {boolean} isRight */
  const run = (about, isRight) => (about && !state.editing && !state.working ? () => judge(about, isRight) : undefined);
  /** @type {Command[]} */
  const all = [
    applyCommands("sort")[0],
    { id: "right", key: "1", label: t("itIsRight"), inPane: true, isBulk: true, run: run(entry, true) },
    { id: "wrong", key: "2", label: t("itIsWrong"), inPane: true, isBulk: true, run: run(entry, false) },
  ];
  if (!judged || String(judged.entry.plan) !== plan?.plan) return all;
  return [...all, { id: "take-back", key: "u", label: t(judged.isRight ? "wasWrong" : "wasRight"), inResult: true, isBulk: true, run: run(judged.entry, !judged.isRight) }];
}

/** @param {Entry} entry @param {Command[]} all */
function drawEntry(entry, all) {
  const key = keyOf(entry.account, entry.folder, entry.id);
  openMessage({ ...entry, key });
  const { message, error } = state.opened ?? {};
  return [
    h("h2", { id: "question", "aria-live": "polite", "data-id": entry.id }, t("doesItBelong", entry.suggested ?? "")),
    h("div", { class: "choices row" }, all.filter((command) => command.inPane).map((command) => commandButton(command))),
    h(
      "div",
      { key, class: "shown", tabIndex: 0, ref: fromTheTop },
      h(
        "div",
        { class: "letter whole" },
        h("h3", { dir: "auto" }, entry.subject || t("noSubject")),
        h("p", { class: "quiet" }, byline(entry)),
        error && h("p", { class: "notice" }, explain(error)),
        message && bodyText(message.text),
      ),
    ),
  ];
}

/** @param {Command[]} all @returns {Card} */
function card(all) {
  const [{ plan, error }, making, entry] = [state.sort, makingOf("sort"), shownEntry()];
  const estimate = plan && !making && estimateOf(plan);
  const nothing = () => (making ? progress(making) : error ? explain(error) : t(plan?.wrong ? "allChecked" : "nothingToCheck"));
  return {
    head: estimate && h("div", { id: "standing" }, outdatedNote(), h("p", {}, h("b", { id: "estimate" }, estimate)), h("p", { class: "quiet" }, t("checkHelp"))),
    main: entry ? drawEntry(entry, all) : h("p", { id: "empty", class: "empty", role: "status" }, nothing()),
  };
}

/** @type {View} */
export const check = { title: "stepCheck", rows: () => [], commands, card, empty: () => "", enter: () => (state.sort.isOpening = !state.sort.making) };
