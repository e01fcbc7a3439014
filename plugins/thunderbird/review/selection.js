// The rows of the current view, the cursor among them, and what an action applies to.
import { tickInPlan } from "./edits.js";
import { rebuild, redraw, state } from "./state.js";

/** @type {() => Row[]} */
let source = () => [];
let built = { revision: -1, view: "", lines: /** @type {Line[]} */ ([]), items: /** @type {Item[]} */ ([]) };

/** @param {() => Row[]} rows */
export function rowsFrom(rows) {
  source = rows;
}

export const list = () => state.lists[state.view];

function current() {
  if (built.revision === state.revision && built.view === state.view) return built;
  const [rows, own] = [source(), list()];
  /** @type {Line[]} */
  const lines = rows.flatMap((row, at) => {
    const children = own.open.has(row.key) ? (row.children?.() ?? []) : [];
    return [{ row, at, of: rows.length }, ...children.map((child, at) => ({ row: child, parent: row, at, of: children.length }))];
  });
  // The cursor stays on its row, or if that is gone, in its place.
  const found = lines.findIndex(({ row }) => row.key === own.cursor);
  own.index = found >= 0 ? found : Math.max(0, Math.min(own.index, lines.length - 1));
  own.cursor = lines[own.index]?.row.key ?? own.cursor;
  return (built = { revision: state.revision, view: state.view, lines, items: rows.flatMap((row) => row.items) });
}

export const lines = () => current().lines;
export const allItems = () => current().items;
/** @returns {Line | undefined} */
export const cursor = () => lines()[list().index];

/** @param {Item} item */
const isIdle = (item) => !state.pending.has(item.key);

/** Among the findings a tick selects. Elsewhere it belongs to the plan. */
const ticksSelect = () => state.view === "findings";

/** @param {Item} item */
export const canTick = (item) => ticksSelect() || item.ticked !== undefined;

/** @param {Item} item */
const isTicked = (item) => (ticksSelect() ? list().ticks.has(item.key) : item.ticked);

export const ticked = () => allItems().filter((item) => isTicked(item) && isIdle(item));

export const selectedByTicks = () => (ticksSelect() ? ticked() : []);

/** The ticked findings, or else the row under the cursor. */
export function selection() {
  const chosen = selectedByTicks();
  return chosen.length ? chosen : (cursor()?.row.items.filter(isIdle) ?? []);
}

/** What the reading pane acts on: the row that it shows. Other rows count only if they are ticked together with it. */
export function shown() {
  const [row, chosen] = [cursor()?.row, selectedByTicks()];
  const isAmongTicked = chosen.some((item) => item.key === row?.message?.key);
  return { items: isAmongTicked ? chosen : (row?.items.filter(isIdle) ?? []), areTicked: isAmongTicked && chosen.length > 1 };
}

/** Whether the selection is more than one finding or message. */
export const isBulk = () => selectedByTicks().length > 1 || (state.view !== "findings" && !cursor()?.row.message);

/** @param {Item[]} items @returns {"true" | "false" | "mixed"} */
export function tickOf(items) {
  const count = items.filter(isTicked).length;
  return count ? (count === items.filter(canTick).length ? "true" : "mixed") : "false";
}

/** @param {Item[]} items */
export function tick(items, on = tickOf(items) !== "true") {
  if (!ticksSelect()) return tickInPlan(items, on);
  for (const { key } of items) list().ticks[on ? "add" : "delete"](key);
  redraw();
}

/** @param {number} index */
export function goTo(index) {
  const own = list();
  own.index = Math.max(0, Math.min(index, lines().length - 1));
  own.cursor = cursor()?.row.key ?? "";
  own.follow = true;
  redraw();
}

/** Past the rows that an action has just taken, so that the next key need not wait for the server. */
export function goOn() {
  const isLeft = (/** @type {Line} */ { row }) => row.items.some(isIdle);
  const [all, { index }] = [lines(), list()];
  const next = all.findIndex((line, at) => at >= index && isLeft(line));
  const wanted = next >= 0 ? next : all.findLastIndex(isLeft);
  if (wanted >= 0) goTo(wanted);
}

/** @param {Row} row */
export function unfold(row, open = !list().open.has(row.key)) {
  if (row.children) list().open[open ? "add" : "delete"](row.key);
  rebuild();
}
