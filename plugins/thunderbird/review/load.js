// Bringing the state up to date. What cannot be fetched stays as it was, and the page says why.
import { about } from "../common/bridge.js";
import { loadQuestions } from "./answers.js";
import { ask, host } from "./host.js";
import { loadPlan } from "./plans.js";
import { loadFound } from "./search.js";
import { batchKey, rebuild, redraw, state } from "./state.js";

const HISTORY_PAGE = 100;
const UNDO_PAGE = 20;
const POLL_MS = 15_000;
const POLL_SOON_MS = 2000;
let latest = 0;

/** @param {number} count @returns {Promise<NonNullable<State["history"]>>} */
async function historyOf(count, account = state.account) {
  /** @type {Batch[]} */
  const batches = [];
  for (;;) {
    const page = await ask(about("history", account, { limit: HISTORY_PAGE, before: batches.at(-1)?.batch }));
    batches.push(...page);
    if (page.length < HISTORY_PAGE || batches.length >= count) return { account, batches, more: page.length === HISTORY_PAGE };
  }
}

/** What History knows of the batches that Undo would take back. The next is always asked for, since it may have changed. */
async function loadUndoable() {
  const next = state.undos.at(-1)?.batches ?? [];
  const wanted = state.undos.flatMap((done) => done.batches).filter((named) => next.includes(named) || !state.batches.has(batchKey(named)));
  for (const [account, own] of Map.groupBy(wanted, (named) => named.account)) {
    const missing = new Set(own.map((named) => named.batch));
    /** @type {Batch[]} */
    let page = [];
    // Mostly it is the very latest.
    for (let limit = 1; missing.size; limit = UNDO_PAGE) {
      page = await ask(about("history", account, { limit, before: page.at(-1)?.batch })).catch(() => []);
      for (const batch of page) if (missing.delete(batch.batch)) state.batches.set(batchKey(batch), batch);
      if (page.length < limit) break;
    }
  }
}

/** @param {boolean} lazily */
async function loadStep(lazily) {
  const { view, selected } = state;
  // The first question can take a minute, and the rest of the page does not wait for it.
  if (view === "questions") loadQuestions();
  if (view === "find" && !lazily) await loadFound();
  if (view === "organise") await loadPlan("organise", lazily);
  if (view === "check" || (view === "sort" && !selected)) await loadPlan("sort", lazily);
}

/** @param {{lazily?: boolean, older?: boolean}} how lazily: only if the status has changed; older: with more history */
export async function refresh({ lazily = false, older = false } = {}) {
  const mine = lazily ? latest : ++latest;
  try {
    /** @type {{accounts: AccountStatus[]}} */
    const { accounts } = await ask("status", undefined, 30);
    if (lazily && !state.trouble && JSON.stringify(accounts) === JSON.stringify(state.accounts)) return await loadStep(true);
    if (!accounts.some((status) => status.account === state.account)) state.account = accounts[0].account;
    const shown = (state.history?.batches.length ?? 0) + Number(older);
    const [findings, folders, rules, history] = await Promise.all([
      ask("findings"),
      ask("folders"),
      ask("rules"),
      state.view === "history" ? historyOf(shown) : undefined,
      loadStep(lazily && !state.trouble),
      loadUndoable(),
    ]);
    if (mine !== latest) return;
    Object.assign(state, { accounts, findings, folders, rules, history, trouble: undefined });
    host.changed();
  } catch (error) {
    if (mine === latest) state.trouble = /** @type {Error} */ (error);
  }
  rebuild();
}

export function keepFresh() {
  let last = Date.now();
  const poll = async () => {
    const isDue = state.trouble || state.auditing || Date.now() - last > POLL_MS;
    if (isDue && !document.hidden && !state.working && !state.editing) {
      await refresh({ lazily: true });
      last = Date.now();
    }
    setTimeout(poll, POLL_SOON_MS);
  };
  setTimeout(poll, POLL_SOON_MS);
  document.addEventListener("visibilitychange", () => document.hidden || state.working || refresh());
  // From a terminal beside the page, where the plan may have been edited.
  addEventListener("focus", () => state.working || refresh({ lazily: true }));
}

export async function audit() {
  const before = new Map(state.accounts?.map((status) => [status.account, status.last_audit]));
  const isOver = () => state.trouble || state.accounts?.every((status) => status.last_audit !== before.get(status.account) || status.problems.length);
  state.auditing = true;
  redraw();
  await ask("audit", {}).catch((error) => (state.trouble = error));
  while (!isOver()) await new Promise((resolve) => setTimeout(resolve, 200));
  state.auditing = false;
  redraw();
}

/** The reading pane's message. Its suggestions stay as they are while it is shown, since keys pick them. @param {Item} item */
export async function openMessage({ account, id, key }) {
  if (state.opened?.key === key) return;
  /** @type {State["opened"]} */
  const opened = (state.opened = { key });
  // A key that is held down passes many rows.
  await new Promise((resolve) => setTimeout(resolve, 30));
  if (state.opened !== opened) return;
  try {
    opened.message = await ask(about("message", account, { id }), undefined, 30);
  } catch (error) {
    opened.error = /** @type {Error} */ (error);
  }
  redraw();
}

/** Asked for again when part of it has been undone. @param {Batch} batch @param {number} shown */
export function openBatch({ account, batch, undoable }, shown) {
  const key = `${account} ${batch} ${undoable}`;
  if (state.openedBatch?.key === key) return state.openedBatch;
  /** @type {NonNullable<State["openedBatch"]>} */
  const opened = (state.openedBatch = { key, shown });
  // A key that is held down passes many rows.
  setTimeout(async () => {
    if (state.openedBatch !== opened) return;
    try {
      opened.mail = await ask(about("history/messages", account, { batch }), undefined, 30);
    } catch (error) {
      opened.error = /** @type {Error} */ (error);
    }
    redraw();
  }, 30);
  return opened;
}
