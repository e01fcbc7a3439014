// Every move starts here, so that a large one first says how many messages go where, and asks. So does a new plan.
import { isLarge } from "../common/choosing.js";
import { messages, someFolders, t } from "../common/text.js";
import { applyCounted, move, MOVE_SECONDS } from "./actions.js";
import { applyPlan } from "./apply.js";
import { ask } from "./host.js";
import { estimateOf, makePlan, waitingPlans } from "./plans.js";
import { inTurn } from "./queue.js";
import { goOn } from "./selection.js";
import { accountNote, complain, redraw, show, state } from "./state.js";
import { describe, movesIn, undo, undoBatch } from "./undo.js";

/** @param {Addressed[]} items */
function routes(items) {
  return [...Map.groupBy(items, ({ account, to }) => `${account}\n${to}`).values()].map((group) => {
    const [{ account, to }, sources] = [group[0], [...new Set(group.map((item) => item.folder))]];
    return { text: `${accountNote(account)}${someFolders(sources)} → ${to}`, count: group.length };
  });
}

/** @param {"Move" | "PutBack"} verb @param {number} count @param {Confirmation["lines"]} lines @param {() => void} confirm @returns {Confirmation} */
const confirmation = (verb, count, lines, confirm) => ({ kind: "confirmation", title: t(`ask${verb}`, messages(count)), label: t(`do${verb}`, messages(count)), lines, confirm });

/** @param {Addressed[]} items @param {Parameters<typeof move>[1]} [how] */
export function askToMove(items, how) {
  const confirm = () => {
    move(items, how);
    goOn();
  };
  if (isLarge(items.length)) show(confirmation("Move", items.length, routes(items), confirm));
  else confirm();
}

/** @param {PlanView} view @param {Plan} plan @param {Addressed[]} items @param {{isWhole: boolean, alwaysAsk?: boolean}} how */
export function askToApply(view, plan, items, { isWhole, alwaysAsk }) {
  const confirm = () => {
    // The spot check ends with its plan.
    if (state.view === "check") state.view = state.step = "sort";
    applyPlan(view, plan, items, isWhole);
    goOn();
  };
  const [note, offersCheck] = isWhole ? [estimateOf(plan), plan.spot_check.length > 0 && state.view !== "check"] : [];
  if (alwaysAsk || isLarge(items.length)) show({ ...confirmation("Move", items.length, routes(items), confirm), note, offersCheck });
  else confirm();
}

/** It asks before a new plan takes the place of one that was edited, wherever that was. @param {PlanView} view @param {PlanView | "split"} job */
export async function askToPlan(view, job) {
  const [{ account }, tab] = [state, state[view]];
  const waiting = await (state.editing ? inTurn(() => waitingPlans(view, account)) : waitingPlans(view, account)).catch(complain);
  if (!waiting || tab !== state[view]) return;
  const edited = waiting.find((plan, at) => plan.edited && plan.proposals.length && (at === 0 || plan.kind === job));
  if (!edited) return makePlan(view, job);
  const [title, lines] = [accountNote(account) + t("askSetAside", edited.plan), [{ text: t("setAsideMeans", edited.plan) }]];
  show({ kind: "confirmation", title, label: t("doSetAside"), lines, confirm: () => tab === state[view] && makePlan(view, job) });
}

/** It always asks, since the page has not shown that mail. @param {string} account @param {string} folder @param {string} into */
export async function askToMerge(account, folder, into) {
  /** @type {Confirmation} */
  const dialog = { kind: "confirmation", title: t("counting", folder), label: t("move"), lines: [] };
  show(dialog);
  try {
    /** @type {Moved[]} */
    const rows = await ask("merge", { account, folder, into, dry_run: true }, MOVE_SECONDS);
    const counted = rows.filter((row) => !row.problem);
    if (rows.length && !counted.length) throw new Error(t("notMoved", rows[0].subject, rows[0].problem ?? ""));
    const lines = [{ text: `${accountNote(account)}${folder} → ${into}`, count: counted.length }];
    Object.assign(dialog, rows.length ? confirmation("Move", counted.length, lines, () => applyCounted(counted[0], t("merging", folder, into))) : { title: t("isEmpty", folder) });
    redraw();
  } catch (error) {
    if (state.dialog !== dialog) return;
    show(undefined);
    complain(error);
  }
}

/** What has only just been done is taken back without a question. @param {Undoable} done */
export function askToUndo(done) {
  const { text, moved } = describe(done);
  if (isLarge(moved) && done !== state.latest) show(confirmation("PutBack", moved, [{ text }], () => undo(done)));
  else undo(done);
}

/** @param {Batch} batch @param {string} title */
export function askToUndoBatch(batch, title) {
  const count = movesIn(batch);
  if (isLarge(count)) show(confirmation("PutBack", count, [{ text: accountNote(batch.account) + title }], () => undoBatch(batch)));
  else undoBatch(batch);
}
