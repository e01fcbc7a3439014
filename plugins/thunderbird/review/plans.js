// Showing the stored plan that waits, and having a new one made. Nothing moves.
import { about } from "../common/bridge.js";
import { messages, number, t } from "../common/text.js";
import { answersIn, loadQuestions } from "./answers.js";
import { ask } from "./host.js";
import { keyOf, rebuild, redraw, remember, state, turnToAccount } from "./state.js";

const PAGE = 5000;
const PLAN_SECONDS = 1800;
const LIKELY_FROM = 0.5;

/** The latest first. @param {PlanView} view @param {string} account */
export async function waitingPlans(view, account) {
  /** @type {Plan[]} */
  const plans = await ask(about("organise", account, { kind: view === "sort" ? "sort" : undefined }));
  return plans.sort((a, b) => Number(b.plan) - Number(a.plan));
}

/** @param {Plan} plan @returns {Promise<Item[]>} */
export async function itemsOf({ account, plan, kind }) {
  /** @type {Entry[]} */
  const entries = [];
  for (let isFull = true; isFull; ) {
    const page = await ask(about("organise/messages", account, { plan, offset: entries.length, limit: PAGE }));
    entries.push(...page);
    isFull = page.length === PAGE;
  }
  return entries.map((entry) => {
    const isMereGuess = kind === "sort" && entry.band === "no_idea" && !entry.ticked;
    const to = entry.stays || isMereGuess ? undefined : (entry.suggested ?? undefined);
    return { ...entry, key: keyOf(account, entry.folder, entry.id), to, ticked: to ? entry.ticked : undefined };
  });
}

/** Without what the mail client has moved, which the daemon sees only later. @param {ShownPlan | undefined} plan */
export function stillThere(plan) {
  const made = Date.parse(plan?.made ?? "");
  return plan?.items.filter((item) => (state.justFiled.get(item.key) ?? 0) < made) ?? [];
}

/** Whether the daemon's summary fits the messages that the page has, so that they need not be fetched again. @param {Plan} plan @param {ShownPlan} shown */
function fits(plan, shown) {
  const groups = Map.groupBy(shown.items, (item) => item.proposal);
  const isSame = (/** @type {Plan["proposals"][number]} */ { number, name, count, unticked }) => {
    const items = groups.get(number) ?? [];
    return items.length === count + unticked && items.filter((item) => item.ticked).length === count && items.every((item) => !item.to || item.to === name);
  };
  return plan.plan === shown.plan && plan.bar === shown.bar && groups.size === plan.proposals.length && plan.proposals.every(isSame);
}

/** Edits of a plan that no longer waits cannot be taken back. @param {PlanView} view @param {string} account @param {Plan[]} waiting */
function forgetOtherEdits(view, account, waiting) {
  const isOver = (/** @type {Edit} */ edit) => edit.plan && edit.view === view && edit.account === account && !waiting.some(({ plan }) => plan === edit.plan);
  state.undos = state.undos.filter(({ edit }) => !(edit && isOver(edit)));
  remember();
}

/** Another plan is read from its top. @param {PlanView} view @param {PlanTab} tab @param {ShownPlan | undefined} plan */
function put(view, tab, plan) {
  if (plan && plan.plan !== tab.plan?.plan) {
    tab.error = undefined;
    if (tab === state[view]) Object.assign(state.lists[view], { cursor: "", index: 0, follow: true });
  }
  tab.plan = plan;
}

/** Whether a plan to sort is known to be about another heap, or to lack answers. @param {Plan} plan */
export function isOutdated(plan) {
  const { planned, asking: { questions } } = state;
  if (!questions || plan.batch) return false;
  if (plan.folder !== questions.folder) return true;
  return planned?.plan === plan.plan ? planned.answers !== answersIn(questions) : !plan.edited && questions.answers.length > 0;
}

/** @param {Plan} plan */
export function estimateOf({ wrong, proposals }) {
  if (!wrong) return "";
  const [least, likely, most, checked, found] = [wrong.least, wrong.likely, wrong.most, wrong.checked, wrong.found].map(number);
  const estimate = t("estimate", messages(proposals.reduce((sum, group) => sum + group.count, 0)), likely, least, most);
  return wrong.checked ? `${estimate} ${t("checkedSoFar", checked, found)}` : estimate;
}

/** A step that has just been opened makes a plan if none waits, or if no edit is lost with an outdated one. @param {PlanView} view @param {boolean} lazily */
export async function loadPlan(view, lazily = false) {
  const [{ account }, tab] = [state, state[view]];
  if (tab.making || tab.unsent) return;
  const revision = lazily ? tab.revision : ++tab.revision;
  if (view === "sort" && tab.isOpening) await loadQuestions();
  const waiting = await waitingPlans(view, account);
  const [plan] = waiting;
  const items = plan && (lazily && tab.plan && fits(plan, tab.plan) ? tab.plan.items : await itemsOf(plan));
  // An edit or a later answer has overtaken this one.
  if (revision !== tab.revision || tab !== state[view]) return;
  const isVoid = !plan || !plan.messages || (view === "sort" && !plan.edited && (!items.length || plan.obstacle || isOutdated(plan)));
  if (tab.isOpening && isVoid) return void makePlan(view, view);
  put(view, tab, plan && { ...plan, items });
  tab.isOpening = false;
  forgetOtherEdits(view, account, waiting);
  rebuild();
}

/** @param {PlanView} view @param {PlanView | "split"} job */
export async function makePlan(view, job) {
  const [{ account }, tab] = [state, state[view]];
  if (tab.making) return;
  Object.assign(tab, { making: { text: t("planning") }, error: undefined, isOpening: false, revision: tab.revision + 1 });
  rebuild();
  try {
    if (job === "sort") await loadQuestions();
    if (tab !== state[view]) return;
    const { heap, asking: { questions } } = state;
    // Without answers, only the sure mail is ticked.
    const bar = job === "sort" && questions?.answers.length ? questions.bar : undefined;
    /** @type {Plan} */
    const plan = await ask(job, { account, folder: heap || null, bar }, PLAN_SECONDS);
    if (job === "sort") state.planned = { plan: plan.plan, answers: answersIn(questions) };
    put(view, tab, { ...plan, items: await itemsOf(plan) });
    forgetOtherEdits(view, account, [plan]);
  } catch (error) {
    tab.error = /** @type {Error} */ (error);
  }
  tab.making = undefined;
  rebuild();
}

/** @param {Selected | undefined} selected */
export function showSelected(selected) {
  state.selected = selected;
  state.undos = state.undos.filter(({ edit }) => !edit || edit.plan);
  rebuild();
}

/** Where each of the messages belongs that are selected in the mail client. The sure ones start ticked. @param {Chosen} chosen */
export async function rankSelected({ account, count, lookUp }) {
  Object.assign(state, { view: "sort", reading: false });
  turnToAccount(account);
  /** @type {Selected} */
  const selected = { making: { text: t("planning") }, items: [], answered: new Set(), obstacle: "" };
  showSelected(selected);
  try {
    const found = await lookUp((done) => {
      selected.making = { text: t("planning"), done, total: count };
      redraw();
    });
    selected.items = found.map(({ suggestion: { folder, confidence, sure }, ...mail }) => {
      const stays = folder === mail.folder ? t("alreadyBest") : null;
      const to = !stays && confidence >= LIKELY_FROM ? folder : undefined;
      return { ...mail, account, key: keyOf(account, mail.folder, mail.id), to, confidence, sure: sure && !stays, stays, ticked: to ? sure : undefined };
    });
    selected.obstacle = count > found.length ? t("notKnown", count - found.length) : "";
  } catch (error) {
    selected.error = /** @type {Error} */ (error);
  }
  selected.making = undefined;
  rebuild();
}
