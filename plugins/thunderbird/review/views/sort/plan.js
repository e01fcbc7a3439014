// The stored plan to sort a folder, or the messages selected in Thunderbird: a row for each target and band.
import { explain, messages, number, percent, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { keepCommand, pickCommand } from "../../commands.js";
import { setBar } from "../../edits.js";
import { refresh } from "../../load.js";
import { choice } from "../../parts/controls.js";
import { members } from "../../parts/reader.js";
import { estimateOf, showSelected, stillThere } from "../../plans.js";
import { askToMove, askToPlan } from "../../confirm.js";
import { allItems, ticked } from "../../selection.js";
import { state } from "../../state.js";
import { applyCommands, fileRowCommand, makingOf, movable, ofThisRow, outdatedNote, planNote } from "./planning.js";
import { messageRow, whyEmpty } from "../rows.js";

const BANDS = ["sure", "likely", "guess", "noIdea", "stays"];

/** @param {Item} item */
function bandOf({ stays, to, sure, band }) {
  if (stays || !to) return stays ? "stays" : "noIdea";
  return sure ? "sure" : band === "no_idea" ? "guess" : "likely";
}

/** @param {Selected} selected */
const unanswered = ({ items, answered }) => items.filter((item) => !answered.has(item.key));

/** @returns {Row[]} */
function rows() {
  const { selected, sort } = state;
  const all = selected ? unanswered(selected) : sort.making ? [] : stillThere(sort.plan);
  const groups = [...Map.groupBy(all, (item) => `${bandOf(item)}\n${item.to ?? ""}`)];
  // Not by size, so that rows keep their order while they empty.
  groups.sort(([, [a]], [, [b]]) => BANDS.indexOf(bandOf(a)) - BANDS.indexOf(bandOf(b)) || (a.proposal ?? 0) - (b.proposal ?? 0) || (a.to ?? "").localeCompare(b.to ?? ""));
  return groups.map(([key, items]) => {
    const [[{ to, subject }], band] = [items, bandOf(items[0])];
    const title = to ?? t(`${band}Band`);
    const isNew = !selected && sort.plan?.proposals.some((group) => group.name === to && !group.exists);
    const pane = () => [h("h2", {}, isNew ? t("newFolder", title) : title), h("p", { class: "evidence" }, t(`${band}Means`)), members(items)];
    return { key, title, aside: to && [isNew && t("new"), t(`${band}Band`)].filter(Boolean).join(" · "), line: subject, badge: messages(items.length), items, children: () => items.map(messageRow), pane };
  });
}

/** @param {ShownPlan} plan */
function barChoice(plan) {
  const bars = plan.bars.map(({ bar, messages: count, wrong }) => {
    const which = bar === null ? t("theSureOnes") : t("fromBar", percent(bar));
    const risk = wrong === null ? "" : `, ${t("aboutWrong", percent(Math.max(wrong, 0.01)))}`;
    return /** @type {[string, string]} */ ([String(bar ?? ""), `${which} (${number(count)}${risk})`]);
  });
  return choice("bar", t("bar"), bars, String((state.sort.newBar ?? plan).bar ?? ""), (value) => setBar(plan, value ? Number(value) : null));
}

const tools = () => !state.selected && allItems().length > 0 && state.sort.plan && barChoice(state.sort.plan);

function banner() {
  const { plan } = state.sort;
  if (state.selected || !plan) return undefined;
  return [outdatedNote(), plan.wrong && h("p", { id: "estimate" }, estimateOf(plan))];
}

/** @returns {Command[]} */
function selectedCommands() {
  const [all, row] = [movable(ticked()), ofThisRow()];
  // Nobody reads each message of a group, so its move is no evidence.
  const move = (/** @type {Addressed[]} */ items) => askToMove(items, { unseen: items.length > 1 });
  const close = () => {
    showSelected(undefined);
    refresh();
  };
  return [
    { id: "move", key: "m", label: t("ofTicked", t("moveCount", number(all.length))), primary: true, isBulk: true, run: all.length ? () => move(all) : undefined },
    fileRowCommand(row, () => move(row)),
    { id: "plan", key: "r", label: t("closeSelected"), inTools: true, run: close },
  ];
}

/** @returns {Command[]} */
function planCommands() {
  const [{ plan, making }, folder] = [state.sort, state.asking.questions?.folder ?? state.heap];
  const label = plan?.folder === folder ? t("sortAgain") : t("sortFolder", folder || t("theInbox"));
  return [...applyCommands("sort"), { id: "plan", key: "r", label, inTools: true, run: making ? undefined : () => askToPlan("sort", "sort") }];
}

const commands = () => [
  ...(state.selected ? selectedCommands() : planCommands()),
  pickCommand(),
  keepCommand((count) => (count > 1 ? t("leaveCount", number(count)) : t("leave"))),
];

function empty() {
  const [{ selected }, { plan }] = [state, state.sort];
  const { error } = selected ?? state.sort;
  if (error) return explain(error);
  if (selected) return selected.obstacle || t("allSorted");
  return whyEmpty(!plan ? t("noSortPlan") : plan.messages ? t("allSorted") : t("isEmpty", plan.folder), state.account);
}

function enter() {
  const { selected } = state;
  if (selected && !selected.making && !unanswered(selected).length) showSelected(undefined);
  state.sort.isOpening = !state.sort.making;
}

/** @type {View} */
export const sort = {
  title: "stepPlan",
  rows,
  commands,
  tools,
  banner,
  empty,
  enter,
  making: () => (state.selected ? state.selected.making : makingOf("sort")),
  note: () => (state.selected ? `${t("selectedMessages", messages(allItems().length))} ${state.selected.obstacle}` : planNote("sort")),
};
