// Taking back an action of this page, or a batch of the history. Which one is settled when it is asked for.
import { BridgeError } from "../common/bridge.js";
import { messages, someFolders, t } from "../common/text.js";
import { fileByClient, MOVE_SECONDS, perform } from "./actions.js";
import { sendEdit } from "./edits.js";
import { ask } from "./host.js";
import { accountNote, batchKey, keyOf, redraw, remember, state } from "./state.js";

/** The latest action that is not being taken back already. */
export const nextToUndo = () => state.undos.findLast((done) => !state.undoing.has(done));

/** @param {Batch} batch */
export const isIntoTheTrash = ({ kind, sources, targets }) => ["removed", "folder_removed"].includes(kind) && sources.length > 0 && targets.length > 0;

/** @param {Batch} batch */
export const titleOf = (batch) => t(`did_${batch.kind}${isIntoTheTrash(batch) ? "_into" : ""}`, messages(batch.count), someFolders(batch.sources), someFolders(batch.targets), batch.rules.join(", "));

/** @param {Batch} batch */
export const movesIn = (batch) => (["moved", "put_back", "removed"].includes(batch.kind) ? batch.undoable : 0);

/** In History's words, with the number of messages that would go back. @param {Undoable} done */
export function describe({ batches, filed, edit }) {
  const known = batches.flatMap((named) => state.batches.get(batchKey(named)) ?? []);
  const texts = known.map((batch) => accountNote(batch.account) + titleOf(batch));
  for (const [account, own] of Map.groupBy(filed, (item) => item.account)) {
    const [sources, targets] = [own.map((item) => item.folder), own.map((item) => item.to)].map((folders) => someFolders([...new Set(folders)]));
    texts.push(accountNote(account) + t("did_moved", messages(own.length), sources, targets));
  }
  return { text: edit?.text ?? texts.join("; "), moved: known.reduce((sum, batch) => sum + movesIn(batch), filed.length) };
}

/** The daemon finds nothing of the batch to undo. @param {unknown} error */
const isOver = (error) => error instanceof BridgeError && error.status === 400;

/** Whether another try could bring back what this one has not. @param {NamedBatch} batch @param {Moved[]} moved */
async function isWorthAnotherTry(batch, moved) {
  if (!moved.some((message) => message.problem)) return false;
  if (moved.some((message) => message.unconfirmed)) return true;
  return ask("undo", { ...batch, dry_run: true }, MOVE_SECONDS).then(
    (/** @type {Moved[]} */ planned) => planned.some((message) => !message.problem),
    (error) => !isOver(error),
  );
}

/** @param {NamedBatch} over */
function strike(over) {
  for (const done of state.undos) done.batches = done.batches.filter((named) => batchKey(named) !== batchKey(over));
}

/** @param {import("./actions.js").Outcome} outcome @param {Pick<Undoable, "batches" | "filed" | "edit">} done what is taken back is struck from it */
async function takeBack(outcome, done) {
  let others = 0;
  const { edit } = done;
  if (edit) {
    await outcome.attempt(edit.account, [], async () => {
      await sendEdit(edit);
      done.edit = undefined;
      others++;
    });
  }
  for (const batch of done.batches) {
    await outcome.attempt(batch.account, [], async () => {
      /** @type {(Moved | Answer)[]} */
      const rows = await ask("undo", batch, MOVE_SECONDS).catch((error) => {
        if (isOver(error)) strike(batch);
        throw error;
      });
      const [moved, rules] = [rows.filter((row) => "target" in row), rows.filter((row) => "what" in row)];
      outcome.addMoves(moved);
      for (const rule of rules) state.selected?.answered.delete(keyOf(rule.account, rule.folder, rule.what));
      // Without any row, a rule or an empty folder was taken back.
      others += rows.length ? rules.length : 1;
      if (!(await isWorthAnotherTry(batch, moved))) strike(batch);
    });
  }
  for (const [account, own] of Map.groupBy(done.filed, (item) => item.account)) {
    await outcome.attempt(account, [], async () => {
      const filed = await fileByClient(outcome, own.map((item) => ({ ...item, folder: item.to, to: item.folder })));
      const back = new Set(filed.map((item) => item.key));
      for (const key of back) for (const hidden of [state.selected?.answered, state.justFiled]) hidden?.delete(key);
      done.filed = done.filed.filter((item) => !back.has(item.key));
      outcome.count += back.size;
    });
  }
  if (outcome.problems.length) return outcome.count ? t("undonePartly", messages(outcome.count)) : t("notUndone");
  return outcome.count ? t("undoneMoves", messages(outcome.count)) : t(others ? "undone" : "nothingToUndo");
}

/** @param {Undoable} done it may still be under way */
export function undo(done) {
  state.undoing.add(done);
  perform(t("undoing"), [], async (outcome) => {
    const text = await takeBack(outcome, done);
    done.hasResisted = outcome.problems.length > 0;
    return text;
  }, false).then(() => {
    state.undoing.delete(done);
    redraw();
  });
}

/** @param {NamedBatch} named */
export function undoBatch({ account, batch }) {
  perform(t("undoing"), [], (outcome) => takeBack(outcome, { batches: [{ account, batch }], filed: [] }), false);
}

/** So that Undo reaches the actions before it. @param {Undoable} done */
export function skip(done) {
  state.undos = state.undos.filter((other) => other !== done);
  state.result = { texts: [t("undoSkipped")], problems: [] };
  remember();
  redraw();
}
