// What the plan to sort and the plan of new folders share. There a tick means that the plan moves the message, and other keys act on one row.
import { explain, messages, moment, number, someFolders, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { canMove } from "../../commands.js";
import { isOutdated, stillThere } from "../../plans.js";
import { askToApply } from "../../confirm.js";
import { cursor, selection } from "../../selection.js";
import { state } from "../../state.js";

/** Copies, so that they stay as they were shown. @param {Item[]} items @returns {Addressed[]} */
export const movable = (items) => items.flatMap((item) => (item.to && canMove(item) ? [{ ...item, to: item.to }] : []));

/** @param {ShownPlan | undefined} plan */
const tickedIn = (plan) => stillThere(plan).filter((item) => item.ticked && !state.pending.has(item.key));

/** Of a row with some ticks only those, and else all of it. */
export function ofThisRow() {
  const items = movable(selection());
  return items.some((item) => item.ticked) ? items.filter((item) => item.ticked) : items;
}

/** @param {Addressed[]} items @param {() => unknown} run @returns {Command} */
export function fileRowCommand(items, run) {
  const isOneMessage = Boolean(cursor()?.row.message);
  const label = isOneMessage || !items.length ? t("moveThisOnly") : t("moveTheseOnly", number(items.length));
  return { id: "move-row", key: "f", label, isBulk: !isOneMessage, run: items.length ? run : undefined };
}

/** @param {PlanView} view @returns {Command[]} */
export function applyCommands(view) {
  const tab = state[view];
  const plan = tab.making ? undefined : tab.plan;
  const [all, row] = plan ? [movable(tickedIn(plan)), ofThisRow()] : [[], []];
  async function applyAll() {
    const isBarUnseen = Boolean(tab.newBar);
    if (isBarUnseen) await tab.newBar?.stored;
    const items = isBarUnseen ? movable(tickedIn(tab.plan)) : all;
    if (tab.plan && tab === state[view] && items.length) askToApply(view, tab.plan, items, { isWhole: true, alwaysAsk: isBarUnseen });
  }
  const label = plan ? t("applyPlan", plan.plan, number(all.length)) : t("applyNoPlan");
  return [
    { id: "move", key: "m", label, primary: true, isBulk: true, run: all.length || tab.newBar ? applyAll : undefined },
    fileRowCommand(row, () => plan && askToApply(view, plan, row, { isWhole: false })),
  ];
}

/** @param {PlanView} view */
export function planNote(view) {
  const { plan, error, making } = state[view];
  if (!plan || making) return error && explain(error);
  const unread = tickedIn(plan).filter((item) => item.unread).length;
  return [
    error && explain(error),
    t(plan.edited ? "planEdited" : "planMade", plan.plan, someFolders(plan.folders), moment(plan.made), messages(stillThere(plan).length)),
    unread && t("unreadTicked", number(unread)),
    plan.obstacle,
  ].filter(Boolean).join(" ");
}

/** An edited plan is never replaced unasked, so it may be behind. */
export function outdatedNote() {
  const [{ plan }, { questions }] = [state.sort, state.asking];
  return plan && isOutdated(plan) && h("p", { id: "outdated", class: "notice" }, plan.folder === questions?.folder ? t("lacksAnswers") : t("otherHeap", plan.folder));
}

/** @param {PlanView} view */
export const makingOf = (view) => state[view].making ?? (state[view].isOpening && !state[view].plan && !state.trouble ? { text: t("asking") } : undefined);
