// Bringing the state up to date. What cannot be fetched stays as it was, and the page says why.
import { about } from "../common/bridge.js";
import { explain } from "../common/text.js";
import { loadQuestions } from "./answers.js";
import { ask, host } from "./host.js";
import { loadPlan } from "./plans.js";
import { loadFound } from "./search.js";
import { beginSetup, loadSetup } from "./setup.js";
import { batchKey, rebuild, redraw, state, statusOf, turnToAccount } from "./state.js";

const HISTORY_PAGE = 100;
const UNDO_PAGE = 20;
const POLL_MS = 15_000;
const POLL_SOON_MS = 2000;
const POLL_READING_MS = 700;
export const STATUS_SECONDS = 10;
let latest = 0;
let loadedFor = "";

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

/** @param {boolean} lazily @param {AccountStatus[]} accounts */
async function loadStep(lazily, accounts) {
  const { view, selected } = state;
  if (view !== "find" && !accounts.find((status) => status.account === state.account)?.last_sync) return;
  // The first question can take a minute, and the rest of the page does not wait for it.
  if (view === "questions") loadQuestions();
  if (view === "find" && !lazily) await loadFound();
  if (view === "organise") await loadPlan("organise", lazily);
  if (view === "check" || (view === "sort" && !selected)) await loadPlan("sort", lazily);
}

/** Without what changes all through a sync. @param {AccountStatus[] | undefined} accounts */
const gist = (accounts) => JSON.stringify(accounts?.map((status) => (status.last_sync && !status.reading ? status : [status.account, status.last_sync, status.problems])));

/** @param {boolean} hasNews @param {AccountStatus[]} accounts */
async function loadSheet(hasNews, accounts) {
  const { view, homes } = state;
  const isWaiting = !homes || homes.some((home) => !home.worklist || home.counting);
  if (view === "home" && (hasNews || isWaiting)) state.homes = await ask("home", undefined, 30);
  if (view === "settings" || (view === "home" && hasNews)) state.settings = await ask("settings", undefined, 30);
  if (view !== "setup") return;
  await loadSetup();
  if (state.setup.step?.stage !== "none" || state.setup.isSending || state.view !== "setup") return;
  // It has been ended elsewhere, or not begun.
  if (accounts.length) state.view = "home";
  else await beginSetup();
}

/** What was said of a daemon that was away, or of a mailbox as it no longer is. @param {AccountStatus | undefined} before */
function dropOutdated(before) {
  const [now, { trouble, result }] = [statusOf(), state];
  if (trouble) {
    result.problems = result.problems.filter((problem) => problem !== explain(trouble));
    if (state.opened?.error) state.opened = undefined;
    if (state.openedBatch?.error) state.openedBatch = undefined;
  }
  const hasChanged = before?.account === now?.account && (before?.messages !== now?.messages || before?.problems.length !== now?.problems.length);
  for (const tab of [state.sort, state.organise]) {
    if (tab.error ? trouble || hasChanged : hasChanged && tab.plan?.messages === 0) Object.assign(tab, { isOpening: !tab.making, error: undefined });
  }
}

/** @param {{lazily?: boolean, older?: boolean}} how lazily: only if the status has changed; older: with more history */
export async function refresh({ lazily = false, older = false } = {}) {
  const mine = lazily ? latest : ++latest;
  try {
    /** @type {DaemonStatus} */
    const { accounts, ...daemon } = await ask("status", undefined, STATUS_SECONDS);
    if (mine !== latest && lazily) return;
    const [before, hasNews] = [statusOf(), !lazily || Boolean(state.trouble) || gist(accounts) !== loadedFor];
    if (!accounts.length) state.view = "setup";
    state.account ||= accounts[0]?.account ?? "";
    if (accounts.length && !accounts.some((status) => status.account === state.account)) turnToAccount(accounts[0].account);
    // The first drawing waits for the rest, which it would else show as empty.
    if (mine === latest && (state.accounts || !accounts.length)) Object.assign(state, { accounts, daemon });
    dropOutdated(before);
    if (!hasNews) {
      await Promise.all([loadSheet(false, accounts), loadStep(true, accounts)]);
      return redraw();
    }
    const shown = (state.history?.batches.length ?? 0) + Number(older);
    const [findings, folders, rules, history] = await Promise.all([
      ask("findings"),
      ask("folders"),
      ask("rules"),
      state.view === "history" ? historyOf(shown) : undefined,
      loadStep(lazily && !state.trouble, accounts),
      loadUndoable(),
      loadSheet(true, accounts),
    ]);
    if (mine !== latest) return;
    Object.assign(state, { accounts, daemon, findings, folders, rules, history, trouble: undefined });
    loadedFor = gist(accounts);
    host.changed();
  } catch (error) {
    if (mine === latest) state.trouble = /** @type {Error} */ (error);
  }
  rebuild();
}

export function keepFresh() {
  let last = Date.now();
  const isReading = () => state.accounts?.some((status) => status.reading || !(status.last_sync || status.problems.length));
  const poll = async () => {
    const isWatched = ["home", "settings", "setup"].includes(state.view) || state.daemon?.connecting.length;
    const isDue = state.trouble || state.auditing || isWatched || isReading() || Date.now() - last > POLL_MS;
    if (isDue && !document.hidden && !state.working && !state.editing) {
      await refresh({ lazily: true });
      last = Date.now();
    }
    setTimeout(poll, isReading() ? POLL_READING_MS : POLL_SOON_MS);
  };
  setTimeout(poll, POLL_READING_MS);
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
