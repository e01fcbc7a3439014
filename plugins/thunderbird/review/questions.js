// Every move starts here, so that a large one first says how many messages go where, and asks.
import { isLarge } from "../common/choosing.js";
import { messages, someFolders, t } from "../common/text.js";
import { merge, move, MOVE_SECONDS } from "./actions.js";
import { ask } from "./host.js";
import { goOn } from "./selection.js";
import { accountNote, complain, redraw, show, state } from "./state.js";
import { undo, undoBatch } from "./undo.js";

/** @param {Addressed[]} items */
function routes(items) {
  return [...Map.groupBy(items, ({ account, to }) => `${account}\n${to}`).values()].map((group) => {
    const [{ account, to }, sources] = [group[0], [...new Set(group.map((item) => item.folder))]];
    return { text: `${accountNote(account)}${someFolders(sources)} → ${to}`, count: group.length };
  });
}

/** @param {"Move" | "PutBack"} verb @param {number} count @param {Question["lines"]} lines @param {() => void} confirm @returns {Question} */
const question = (verb, count, lines, confirm) => ({ kind: "question", title: t(`ask${verb}`, messages(count)), label: t(`do${verb}`, messages(count)), lines, confirm });

/** @param {Addressed[]} items @param {Parameters<typeof move>[1]} [how] */
export function askToMove(items, how) {
  const confirm = () => {
    move(items, how);
    goOn();
  };
  if (isLarge(items.length)) show(question("Move", items.length, routes(items), confirm));
  else confirm();
}

/** It always asks, since the page has not shown that mail. @param {string} account @param {string} folder @param {string} into */
export async function askToMerge(account, folder, into) {
  /** @type {Question} */
  const dialog = { kind: "question", title: t("counting", folder), label: t("move"), lines: [] };
  show(dialog);
  try {
    /** @type {Moved[]} */
    const { length: count } = await ask("merge", { account, folder, into, dry_run: true }, MOVE_SECONDS);
    const lines = [{ text: `${accountNote(account)}${folder} → ${into}`, count }];
    Object.assign(dialog, count ? question("Move", count, lines, () => merge(account, folder, into)) : { title: t("isEmpty", folder) });
    redraw();
  } catch (error) {
    if (state.dialog !== dialog) return;
    show(undefined);
    complain(error);
  }
}

/** What has only just been done is taken back without a question. @param {Undoable} done */
export function askToUndo(done) {
  if (isLarge(done.moved) && done !== state.latest) show(question("PutBack", done.moved, [{ text: done.text }], () => undo(done)));
  else undo(done);
}

/** @param {Batch} batch @param {string} title */
export function askToUndoBatch(batch, title) {
  const count = ["moved", "put_back"].includes(batch.kind) ? batch.undoable : 0;
  if (isLarge(count)) show(question("PutBack", count, [{ text: accountNote(batch.account) + title }], () => undoBatch(batch)));
  else undoBatch(batch);
}
