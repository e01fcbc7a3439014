// Ticks, names, drops and the bar are edits of the stored plan. The page shows each at once, and sends it in its turn.
import { messages, t } from "../common/text.js";
import { ask } from "./host.js";
import { loadPlan } from "./plans.js";
import { inTurn } from "./queue.js";
import { accountNote, complain, rebuild, redraw, remember, state } from "./state.js";

// A request takes 1 MB.
const IDS_AT_ONCE = 40_000;

/** @param {Edit} edit */
export async function sendEdit({ account, plan, changes: { tick = [], untick = [], ...others } }) {
  if (!plan) return tickSelected(new Set(tick), new Set(untick));
  for (let at = 0; at === 0 || at < Math.max(tick.length, untick.length); at += IDS_AT_ONCE) {
    await ask("organise/edit", { account, plan, ...others, tick: tick.slice(at, at + IDS_AT_ONCE), untick: untick.slice(at, at + IDS_AT_ONCE) });
  }
}

/** @param {Set<string>} tick @param {Set<string>} untick */
function tickSelected(tick, untick) {
  for (const item of state.selected?.items ?? []) if (item.to && (tick.has(item.id) || untick.has(item.id))) item.ticked = tick.has(item.id);
}

/** @param {Edit["changes"]} changes @returns {Edit} */
function editOf(changes) {
  const view = state.view === "organise" ? "organise" : "sort";
  return { view, account: state.account, plan: view === "sort" && state.selected ? undefined : state[view].plan?.plan, changes };
}

/** @param {Edit} edit */
function store(edit) {
  const tab = state[edit.view];
  rebuild();
  if (!edit.plan) return Promise.resolve(true);
  tab.unsent++;
  tab.revision++;
  state.editing++;
  return inTurn(async () => {
    const isStored = await sendEdit(edit).then(() => true, complain);
    tab.unsent--;
    if (tab === state[edit.view]) await loadPlan(edit.view, Boolean(isStored)).catch((error) => (state.trouble = error));
    state.editing--;
    redraw();
    return Boolean(isStored);
  });
}

/** @param {string} said @param {Edit["changes"]} opposite */
function offerUndo(said, opposite) {
  const text = accountNote(state.account) + said;
  state.undos.push((state.latest = { batches: [], filed: [], edit: { ...editOf(opposite), text } }));
  state.result = state.working ? { ...state.result, texts: [...state.result.texts, text] } : { texts: [text], problems: [] };
  remember();
}

/** @param {Item[]} items @param {boolean} on @param {number} undoFrom so many changed ticks can be taken back with Undo */
export function tickInPlan(items, on, undoFrom = 2) {
  const changed = [...new Set(items)].filter((item) => item.ticked === !on && !state.pending.has(item.key));
  const ids = changed.map((item) => item.id);
  if (!ids.length) return;
  for (const item of changed) item.ticked = on;
  if (ids.length >= undoFrom) offerUndo(t(on ? "didTick" : "didUntick", messages(ids.length)), on ? { untick: ids } : { tick: ids });
  store(editOf(on ? { tick: ids } : { untick: ids }));
}

/** The verdict of a spot check. A wrong message is unticked. @param {Entry} entry @param {boolean} isRight */
export async function judge(entry, isRight) {
  const [{ sort }, ids] = [state, [entry.id]];
  const isCorrection = sort.judged?.entry === entry;
  const changes = isRight ? { right: ids, tick: isCorrection ? ids : [] } : { wrong: ids };
  if (!(await store({ view: "sort", account: entry.account, plan: String(entry.plan), changes }))) return;
  sort.judged = { entry, isRight };
  state.result = { texts: [t(isRight ? "judgedRight" : "judgedWrong", entry.subject || t("noSubject"))], problems: [] };
  redraw();
}

/** @param {ShownPlan} plan @param {Group} group */
export function drop(plan, { number, name }) {
  plan.proposals = plan.proposals.filter((group) => group.number !== number);
  plan.items = plan.items.filter((item) => item.proposal !== number);
  offerUndo(t("didDrop", name), { restore: [number] });
  store(editOf({ drop: [number] }));
}

/** @param {number} number of the proposal @param {string} typed */
export function rename(number, typed) {
  const [{ account, organise: { plan } }, name] = [state, typed.split("/").map((level) => level.trim()).filter(Boolean).join("/").normalize()];
  const group = plan?.proposals.find((proposal) => proposal.number === number);
  if (!plan || !group || !name || name === group.name) return rebuild();
  group.name = name;
  for (const item of plan.items) if (item.proposal === number && item.to) item.to = name;
  store({ view: "organise", account, plan: plan.plan, changes: { rename: { [number]: name } } });
}

/** Only the daemon knows which ticks were set by hand, and so what the bar comes to. @param {ShownPlan} plan @param {number | null} bar */
export function setBar(plan, bar) {
  const { sort } = state;
  const sent = (sort.newBar = { bar, stored: store({ view: "sort", account: plan.account, plan: plan.plan, changes: { bar: bar ?? "sure" } }) });
  sent.stored.then(() => {
    if (sort.newBar === sent) sort.newBar = undefined;
    redraw();
  });
}
