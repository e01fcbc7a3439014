// The list. Only the rows in view are drawn, so each has the same height.
import { t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { canTick, goTo, lines, list, tick, tickOf, unfold } from "../selection.js";
import { redraw, state } from "../state.js";

const ROW_REM = 3.5;
const SPARE_ROWS = 8;

const rowHeight = () => ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
const element = () => document.getElementById("list");
export const rowsInView = () => Math.max(1, Math.floor((element()?.clientHeight ?? 0) / rowHeight()));
export const focusList = () => element()?.focus({ preventScroll: true });

/** @param {MouseEvent} event @param {Row} row @param {number} index */
function clicked({ target, shiftKey, ctrlKey, metaKey }, row, index) {
  const part = /** @type {HTMLElement} */ (target).classList;
  const [first, last] = [list().index, index].sort((a, b) => a - b);
  if (shiftKey) tick(lines().slice(first, last + 1).flatMap((line) => line.row.items), true);
  else if (part.contains("tick") || ctrlKey || metaKey) tick(row.items);
  else if (part.contains("fold") && row.children) unfold(row);
  else state.reading = true;
  goTo(index);
}

/** @param {Line} line @param {number} index */
function drawRow({ row, parent, at, of }, index) {
  const [isCursor, isPending] = [index === list().index, row.items.length > 0 && row.items.every((item) => state.pending.has(item.key))];
  const failure = state.failures.size > 0 && row.items.map((item) => state.failures.get(item.key)).find(Boolean);
  const hasTick = row.items.some(canTick);
  const classes = { line: true, mail: row.items.length > 0, cursor: isCursor, child: parent, pending: isPending, alarming: row.alarming };
  return h(
    "div",
    {
      key: row.key,
      id: `row-${index}`,
      role: "treeitem",
      class: Object.entries(classes).flatMap(([name, on]) => (on ? [name] : [])).join(" "),
      style: { top: `${index * ROW_REM}rem`, height: `${ROW_REM}rem` },
      "aria-level": parent ? 2 : 1,
      "aria-posinset": at + 1,
      "aria-setsize": of,
      "aria-expanded": row.children && list().open.has(row.key),
      ...(hasTick ? { "aria-checked": tickOf(row.items) } : { "aria-selected": isCursor }),
      onClick: (event) => clicked(event, row, index),
    },
    row.items.length > 0 && h("span", { class: hasTick ? "tick" : "no-tick", "aria-hidden": true }),
    h(
      "span",
      { class: "words" },
      h("span", {}, h("b", { class: "title", dir: "auto" }, row.title), h("span", { class: "quiet" }, row.aside)),
      h(
        "span",
        {},
        row.target ? h("span", { class: "quiet route" }, h("span", { dir: "auto" }, row.line), h("span", { class: "target" }, ` → ${row.target}`)) : h("span", { class: "quiet", dir: "auto" }, row.line),
        h("span", { class: failure ? "failure" : "quiet" }, isPending ? t("rowPending") : failure || row.badge),
      ),
    ),
    row.items.length > 0 && h("span", { class: "fold", "aria-hidden": true }),
  );
}

/** @param {string} label */
export function drawList(label) {
  const [all, own, height] = [lines(), list(), rowHeight()];
  const visible = element()?.clientHeight || innerHeight;
  // When rows above it come or go, a cursor that is in view stays where it is on the screen.
  const offset = own.drawnAt * height - own.scroll;
  if (!own.follow && own.index !== own.drawnAt && offset > -height && offset < visible) {
    [own.scroll, own.follow] = [Math.max(0, own.index * height - offset), true];
  }
  own.drawnAt = own.index;
  if (own.follow) own.scroll = Math.min(own.index * height, Math.max(own.scroll, (own.index + 1) * height - visible));
  const first = Math.max(0, Math.min(Math.floor(own.scroll / height), all.length - Math.ceil(visible / height)) - SPARE_ROWS);
  const count = Math.min(all.length - first, Math.ceil(visible / height) + 2 * SPARE_ROWS);
  // A screen reader needs the cursor's row, also when it is scrolled away.
  const drawn = [...new Set([...Array.from({ length: count }, (_, at) => first + at), own.index])].sort((a, b) => a - b);
  /** @param {{currentTarget: HTMLElement}} event */
  const onScroll = ({ currentTarget }) => {
    own.scroll = currentTarget.scrollTop;
    redraw();
  };
  return h(
    "div",
    { key: state.view, id: "list", role: "tree", tabIndex: 0, "aria-label": label, "aria-activedescendant": `row-${own.index}`, onScroll },
    h("div", { role: "none", style: { height: `${all.length * ROW_REM}rem` } }, drawn.map((index) => drawRow(all[index], index))),
  );
}

/** @type {HTMLElement | null} */
let known = null;
let hadDialog = false;

/** After drawing. A list that is new to the page gets its old place back. It has the keyboard unless something else does. */
export function placeList() {
  const [now, own] = [element(), list()];
  if (now && (own.follow || now !== known)) now.scrollTop = own.scroll;
  if ((now !== known || hadDialog) && document.activeElement === document.body) focusList();
  [known, hadDialog, own.follow] = [now, Boolean(state.dialog), false];
}
