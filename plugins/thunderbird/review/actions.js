// What changes mail or answers. Actions take turns, and each reports what the daemon has confirmed, and no more.
import { BridgeError } from "../common/bridge.js";
import { explain, messages, t } from "../common/text.js";
import { ask, host } from "./host.js";
import { refresh, STATUS_SECONDS } from "./load.js";
import { inTurn } from "./queue.js";
import { accountNote, keyOf, rebuild, redraw, remember, state, takesChanges } from "./state.js";

export const MOVE_SECONDS = 7200;
const PROGRESS_MS = 500;
let waiting = 0;

/** What one action has come to. */
export class Outcome {
  /** @type {Undoable} */
  undo = { batches: [], filed: [] };
  /** @type {Set<string>} */
  accounts = new Set();
  /** @type {string[]} */
  problems = [];
  /** @type {Moved[]} */
  moved = [];
  count = 0;

  /** @param {string} account @param {{batch: number | null}[]} rows */
  addBatch(account, rows) {
    const batch = rows.find((row) => row.batch)?.batch;
    if (batch) this.undo.batches.push({ account, batch });
  }

  /** @param {Moved[]} rows */
  addMoves(rows) {
    for (const row of rows) {
      const key = keyOf(row.account, row.source, row.id);
      if (row.problem) {
        this.problems.push(accountNote(row.account) + t(row.unconfirmed ? "notConfirmed" : "notMoved", row.subject, row.problem));
        state.failures.set(key, t(row.unconfirmed ? "rowNotConfirmed" : "rowNotMoved"));
      } else {
        this.moved.push(row);
        state.selected?.answered.add(key).delete(keyOf(row.account, row.target, row.id));
        state.failures.delete(key);
      }
    }
    this.count = this.moved.length;
  }

  /** One account's failure must not lose the undo of another's moves. @param {string} account @param {Item[]} items @param {() => Promise<unknown>} step */
  async attempt(account, items, step) {
    this.accounts.add(account);
    try {
      await step();
    } catch (error) {
      const isUnknown = error instanceof BridgeError && error.status === 0;
      this.problems.push(accountNote(account) + (isUnknown ? t("outcomeUnknown") : explain(error)));
      for (const { key } of items) state.failures.set(key, t(isUnknown ? "rowNotConfirmed" : "rowFailed"));
    }
  }
}

/** @param {string} doing @param {Item[]} items @param {(outcome: Outcome) => Promise<string>} action says what it did */
export function perform(doing, items, action, canBeUndone = true) {
  if (!waiting++) state.result = { texts: [], problems: [] };
  state.toGather = undefined;
  for (const { key } of items) state.pending.add(key);
  state.working ??= { text: doing };
  const outcome = new Outcome();
  const undo = (state.latest = Object.assign(outcome.undo, { isUnderWay: true }));
  // At once, so that an undo which is asked for meanwhile is for this action, also if it then fails.
  if (canBeUndone) state.undos.push(undo);
  redraw();
  return inTurn(async () => {
    const working = (state.working = { text: doing });
    const watch = setInterval(() => showProgress(working), PROGRESS_MS);
    redraw();
    const said = await action(outcome).catch((error) => (outcome.problems.push(explain(error)), ""));
    clearInterval(watch);
    const text = said && accountNote(...outcome.accounts) + said;
    undo.isUnderWay = false;
    remember();
    await refresh();
    state.undos = state.undos.filter((done) => done.isUnderWay || done.batches.length || done.filed.length || done.edit);
    for (const { key } of items) {
      state.pending.delete(key);
      if (!state.failures.has(key)) state.lists.findings.ticks.delete(key);
    }
    const { texts, problems } = state.result;
    state.result = { texts: [...texts, text].filter(Boolean), problems: [...new Set([...problems, ...outcome.problems])] };
    if (!--waiting) state.working = undefined;
    rebuild();
  });
}

/** @param {Working} working */
async function showProgress(working) {
  const [meter] = await ask("moves/progress", undefined, STATUS_SECONDS).then(
    (meters) => ((state.trouble = undefined), meters),
    (error) => (state.working === working && error.status === 0 && (state.trouble = error), []),
  );
  Object.assign(working, { done: meter?.done, total: meter?.total });
  redraw();
}

/** @param {Outcome} outcome */
export function whatMoved({ moved, undo: { filed } }) {
  const [count, folders] = [moved.length + filed.length, [...new Set([...moved.map((row) => row.target), ...filed.map((item) => item.to)])]];
  if (!count) return "";
  return folders.length === 1 ? t("movedTo", messages(count), folders[0]) : t("movedToSeveral", messages(count), folders.length);
}

/** @param {Outcome} outcome @param {Addressed[]} items of one account */
export async function fileByClient(outcome, items) {
  const { moved, problems } = (await host.file?.(items)) ?? { moved: [], problems: [] };
  for (const { key } of moved) {
    state.justFiled.set(key, Date.now());
    state.selected?.answered.add(key);
  }
  outcome.problems.push(...problems);
  return moved;
}

/**
 * The daemon moves on the server, so that it is one batch, also in folders that the mail client has never opened.
 * @param {Addressed[]} items @param {{create?: boolean, unseen?: boolean}} how
 */
export function move(items, how = {}) {
  for (const { key } of items) state.failures.delete(key);
  perform(t("moving", messages(items.length)), items, async (outcome) => {
    for (const [account, own] of Map.groupBy(items, (item) => item.account)) {
      await outcome.attempt(account, own, async () => {
        if (!takesChanges(account)) return outcome.undo.filed.push(...(await fileByClient(outcome, own)));
        const alike = [...Map.groupBy(own, (item) => `${item.folder}\n${item.to}`).values()];
        const groups = alike.map((group) => ({ source: group[0].folder || null, to: group[0].to, ids: group.map((item) => item.id) }));
        const rows = await ask("moves", { account, groups, ...how }, MOVE_SECONDS);
        outcome.addMoves(rows);
        outcome.addBatch(account, rows);
      });
    }
    return whatMoved(outcome);
  });
}

/** A plan whose mail the page has counted, and not listed. @param {{account: string, plan: string | number | null, revision?: number}} counted @param {string} doing */
export function applyCounted({ account, plan, revision }, doing) {
  perform(doing, [], async (outcome) => {
    await outcome.attempt(account, [], async () => {
      const rows = await ask("organise/apply", { account, plan, revision }, MOVE_SECONDS);
      outcome.addMoves(rows);
      outcome.addBatch(account, rows);
    });
    return whatMoved(outcome);
  });
}

/** @param {Item[]} items @param {Answer["kind"]} kind */
export function keep(items, kind = "message") {
  for (const { key } of items) state.failures.delete(key);
  perform(t("answering"), items, async (outcome) => {
    const before = state.findings;
    for (const [account, own] of Map.groupBy(items, (item) => item.account)) {
      await outcome.attempt(account, own, async () => {
        const rules = await ask("answers", { account, ids: own.map((item) => item.id), keep: kind });
        for (const { key } of own) state.selected?.answered.add(key);
        outcome.addBatch(account, rules);
        const kept = new Set(rules.map((/** @type {Answer} */ rule) => rule.what));
        outcome.count += kind === "message" ? own.filter((item) => kept.has(item.id)).length : rules.length;
      });
    }
    if (!outcome.count) return "";
    if (kind !== "message") return t("rulesMade", outcome.count);
    const [gone, others] = [outcome.problems.length ? 0 : items.length - outcome.count, await goneBesides(before, items)];
    return [t("keptThere", messages(outcome.count)), gone && t("deletedSince", messages(gone)), others && t("othersWentToo", others)].filter(Boolean).join(" ");
  });
}

/** How many other findings an answer has settled. @param {Findings | undefined} before @param {Item[]} items */
async function goneBesides(before, items) {
  /** @type {Findings | undefined} */
  const after = await ask("findings").catch(() => before);
  const known = new Set([...items, ...(after?.findings ?? [])].map(({ account, id }) => `${account} ${id}`));
  return before?.findings.filter(({ account, id }) => !known.has(`${account} ${id}`)).length ?? 0;
}
