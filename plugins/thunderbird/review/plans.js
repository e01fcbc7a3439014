// Asking the daemon for a plan to sort or to organise. Nothing moves.
import { about } from "../common/bridge.js";
import { t } from "../common/text.js";
import { ask } from "./host.js";
import { keyOf, rebuild, redraw, state, turnToAccount } from "./state.js";

const PAGE = 5000;
const PLAN_SECONDS = 1800;
const LIKELY_FROM = 0.5;

/** @param {string} path @param {string} account @param {Record<string, string | number>} query */
async function allPages(path, account, query) {
  const rows = [];
  for (;;) {
    /** @type {any[]} */
    const page = await ask(about(path, account, { ...query, offset: rows.length, limit: PAGE }));
    rows.push(...page);
    if (page.length < PAGE) return rows;
  }
}

/**
 * Of two that are asked for, the later one counts.
 * @template Plan
 * @param {"sort" | "organise"} view @param {(making: Working) => Promise<Plan>} make
 */
async function replacePlan(view, make) {
  const making = { text: t("planning") };
  Object.assign(state[view], { making, plan: undefined, error: undefined });
  state.lists[view].ticks.clear();
  rebuild();
  const [outcome] = await Promise.allSettled([make(making)]);
  if (state[view].making !== making) return;
  const made = outcome.status === "fulfilled" ? { plan: outcome.value } : { error: outcome.reason };
  Object.assign(state[view], { making: undefined, ...made });
  for (const { key } of state[view].plan?.items ?? []) state.gone.delete(key);
  rebuild();
}

export function planSort() {
  const { account, sort } = state;
  return replacePlan("sort", async () => {
    /** @type {Plan} */
    const summary = await ask("sort", { account, folder: sort.folder || null }, PLAN_SECONDS);
    /** @type {Entry[]} */
    const rows = await allPages("sort", account, { plan: summary.plan });
    const items = rows.map((one) => {
      const to = one.stays || one.band === "no_idea" ? undefined : (one.suggested ?? undefined);
      return { ...one, key: keyOf(account, one.folder, one.id), to };
    });
    return { title: summary.folder, obstacle: summary.obstacle, bars: summary.bars, items };
  });
}

/** For the messages that are selected in the mail client. The sure ones start ticked. @param {Chosen} chosen */
export async function planChosen({ account, count, lookUp }) {
  Object.assign(state, { view: "sort", reading: false });
  turnToAccount(account);
  await replacePlan("sort", async (making) => {
    const found = await lookUp((done) => {
      Object.assign(making, { done, total: count });
      redraw();
    });
    const items = found.map(({ suggestion: { folder, confidence, sure }, ...one }) => {
      const stays = folder === one.folder ? t("alreadyBest") : null;
      const to = !stays && confidence >= LIKELY_FROM ? folder : undefined;
      return { ...one, account, key: keyOf(account, one.folder, one.id), to, confidence, sure: sure && !stays, stays };
    });
    const obstacle = count > items.length ? t("notKnown", count - items.length) : "";
    return { title: t("selectedMessages"), obstacle, bars: [], items };
  });
  for (const one of state.sort.plan?.items ?? []) if (one.sure) state.lists.sort.ticks.add(one.key);
  redraw();
}

/** @param {"organise" | "split"} job */
export function planFolders(job) {
  const { account, organise } = state;
  return replacePlan("organise", async () => {
    /** @type {Plan} */
    const { plan, proposals, messages } = await ask(job, { account, folder: organise.folder || null }, PLAN_SECONDS);
    const folders = [];
    for (const { number, name, why } of proposals) {
      const members = await allPages("organise/messages", account, { plan, proposal: number });
      const items = members.map((one) => ({ ...one, account, key: keyOf(account, one.folder, one.id) }));
      folders.push({ key: `${plan} ${number}`, name, why, items });
    }
    return { folders, looked: messages, items: folders.flatMap((one) => one.items) };
  });
}
