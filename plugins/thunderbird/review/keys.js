// The keyboard.
import { focusList, rowsInView } from "./parts/list.js";
import { allItems, cursor, goTo, lines, list, selectedByTicks, tick, unfold } from "./selection.js";
import { redraw, show, state } from "./state.js";
import { commands, enterTab, TABS, view } from "./views/index.js";

const DOUBLE_MS = 500;
/** @type {{key: string, at: number, isBulk?: boolean} | undefined} */
let lastCommand;

/** Whatever the user does between two presses makes the second a new one. */
export const forgetKey = () => (lastCommand = undefined);

/** A key may answer one finding after another at any speed. Where more is at stake, a quick second press is a slip. @param {Command} command @param {KeyboardEvent} event */
function runOnce({ run, isBulk }, { key, timeStamp: at }) {
  if (lastCommand && at - lastCommand.at < DOUBLE_MS && (isBulk || lastCommand.isBulk)) return;
  lastCommand = { key, at, isBulk };
  run?.();
}

/** @param {boolean} reading */
function turnTo(reading) {
  state.reading = reading;
  redraw();
  queueMicrotask(() => (reading ? document.getElementById("reader")?.focus() : focusList()));
}

/** @param {number} index @param {boolean} ticking */
function walkTo(index, ticking) {
  const [first, last] = [list().index, Math.max(0, index)].sort((a, b) => a - b);
  if (ticking) tick(lines().slice(first, last + 1).flatMap(({ row }) => row.items), true);
  goTo(index);
  focusList();
}

/** @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function inTheList({ key, shiftKey }) {
  const [{ index }, line] = [list(), cursor()];
  const wanted = { ArrowDown: index + 1, ArrowUp: index - 1, PageDown: index + rowsInView(), PageUp: index - rowsInView(), Home: 0, End: lines().length - 1 }[key];
  if (wanted !== undefined) return () => walkTo(wanted, shiftKey);
  if (!line) return undefined;
  const { row, parent, at } = line;
  return {
    ArrowRight: () => (list().open.has(row.key) ? goTo(index + 1) : unfold(row, true)),
    ArrowLeft: () => (parent ? goTo(index - at - 1) : unfold(row, false)),
  }[key];
}

/** @param {KeyboardEvent} event @param {Element} target @returns {(() => unknown) | undefined} */
function meaningOf(event, target) {
  const { key, shiftKey, repeat } = event;
  const isTyping = target.matches("input:is([type=text], [type=password], [type=time]), select");
  if (state.view === "setup" || (view().sheet && (isTyping || !/^[\p{L}?/]$/u.test(key)))) return undefined;
  if (key === "Escape" && repeat) return undefined;
  if (key === "Escape" || (key === "Enter" && target.id === "name")) return target.id === "list" ? () => tick(selectedByTicks(), false) : () => turnTo(false);
  if (isTyping) return undefined;
  const walk = target.id !== "reader" && !view().card && inTheList(event);
  // A key that is held down must not answer the next finding too.
  if (walk || repeat) return walk || undefined;
  const items = cursor()?.row.items ?? [];
  if (!view().card && !target.matches("button, input, #reader")) {
    if (key === "Enter") return () => turnTo(true);
    if (key === " ") return () => tick(items);
  }
  const tab = TABS.find((offered) => shiftKey && offered.key === key.toUpperCase());
  if (tab) return () => enterTab(tab.name);
  // Some keyboards need Shift for digits, but a capital letter is no command.
  if (shiftKey && /^\p{L}$/u.test(key)) return undefined;
  const own = { x: () => tick(items), a: () => tick(allItems()), "?": () => show({ kind: "keys" }), "/": () => enterTab("find") }[key.toLowerCase()];
  const command = commands().find((offered) => offered.key === key.toLowerCase());
  return own ?? (command?.run && (() => runOnce(command, event)));
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.key !== lastCommand?.key) forgetKey();
  if (state.dialog || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const meaning = meaningOf(event, target);
  if (!meaning) return;
  event.preventDefault();
  meaning();
}
