// Bringing the state up to date. What cannot be fetched stays as it was, and the page says why.
import { about } from "../common/bridge.js";
import { ask, host } from "./host.js";
import { rebuild, redraw, state } from "./state.js";

const HISTORY_PAGE = 100;
const POLL_MS = 15_000;
const POLL_SOON_MS = 2000;
let latest = 0;
const first = Promise.withResolvers();
/** Whichever refresh is the first to succeed. */
export const loaded = first.promise;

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

/** @param {{lazily?: boolean, older?: boolean}} how lazily: only if the status has changed; older: with more history */
export async function refresh({ lazily = false, older = false } = {}) {
  const mine = lazily ? latest : ++latest;
  try {
    /** @type {{accounts: AccountStatus[]}} */
    const { accounts } = await ask("status", undefined, 30);
    if (lazily && !state.trouble && JSON.stringify(accounts) === JSON.stringify(state.accounts)) return;
    if (!accounts.some((one) => one.account === state.account)) state.account = accounts[0].account;
    const shown = (state.history?.batches.length ?? 0) + Number(older);
    const [findings, folders, rules, history] = await Promise.all([
      ask("findings"),
      ask("folders"),
      ask("answers"),
      state.view === "history" ? historyOf(shown) : undefined,
    ]);
    if (mine !== latest) return;
    Object.assign(state, { accounts, findings, folders, rules, history, trouble: undefined });
    host.changed();
    first.resolve(undefined);
  } catch (error) {
    if (mine === latest) state.trouble = /** @type {Error} */ (error);
  }
  rebuild();
}

export function keepFresh() {
  let last = Date.now();
  const poll = async () => {
    const isDue = state.trouble || state.auditing || Date.now() - last > POLL_MS;
    if (isDue && !document.hidden && !state.working) {
      await refresh({ lazily: true });
      last = Date.now();
    }
    setTimeout(poll, POLL_SOON_MS);
  };
  setTimeout(poll, POLL_SOON_MS);
  document.addEventListener("visibilitychange", () => document.hidden || state.working || refresh());
}

export async function audit() {
  const before = new Map(state.accounts?.map((one) => [one.account, one.last_audit]));
  const isOver = () => state.trouble || state.accounts?.every((one) => one.last_audit !== before.get(one.account) || one.problems.length);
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
