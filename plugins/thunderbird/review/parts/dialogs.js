// The folder picker, the question before a large move, what a rule would cover, and the list of keys.
import { chosenBy, isYes, NOTHING, stepped, YES } from "../../common/choosing.js";
import { foldersMatching, newFolderName } from "../../common/search.js";
import { messages, number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { accountNote, redraw, show, state } from "../state.js";
import { commandButton } from "./controls.js";
import { members } from "./reader.js";

const MOST_FOLDERS = 200;
const KEYS = { "↑ ↓": "keysChoose", "→ ←": "keysUnfold", x: "keysTick", "⇧ ↑ ↓": "keysTickSeveral", a: "keysTickAll", "⏎": "keysRead", Esc: "keysBack", "1 2 3": "keysSuggestion", u: "keysUndo", "⇧ F S O H R": "keysViews" };

const close = () => show(undefined);
/** @param {string} label */
const closer = (label, autofocus = false) => h("button", { type: "button", autofocus, onClick: close }, label);

/** @param {Picker} picker */
function drawPicker(picker) {
  const all = state.folders.filter((folder) => folder.account === picker.account).map((folder) => ({ label: folder.folder }));
  const found = foldersMatching(all.filter((folder) => folder.label !== picker.without), picker.typed).slice(0, MOST_FOLDERS);
  const name = picker.creates && newFolderName(all, picker.typed);
  const options = [...found.map(({ label }) => ({ label, folder: label, create: false })), ...(name ? [{ label: t("createFolder", name), folder: name, create: true }] : [])];
  /** @param {number} at */
  const choose = (at) => {
    close();
    picker.choose(options[at].folder, options[at].create);
  };
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) picker.at = stepped(picker.at, step, options.length);
    else if (event.key === "Enter" && options[picker.at] && !event.isComposing) choose(picker.at);
    else return;
    event.preventDefault();
    document.getElementById(`folder-${picker.at}`)?.scrollIntoView({ block: "nearest" });
    redraw();
  };
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => show({ ...picker, typed: currentTarget.value, at: chosenBy(currentTarget.value) });
  const [label, active] = [t(picker.creates ? "searchOrCreate" : "searchFolders"), options[picker.at] ? `folder-${picker.at}` : undefined];
  const combobox = { role: /** @type {const} */ ("combobox"), "aria-controls": "folders", "aria-expanded": true, "aria-activedescendant": active };
  return [
    h("h2", { id: "dialog-title" }, picker.title),
    h("input", { ...combobox, id: "search", type: "text", value: picker.typed, placeholder: label, "aria-label": label, autocomplete: "off", onInput, onKeyDown }),
    h(
      "ul",
      { id: "folders", role: "listbox", tabIndex: 0, "aria-label": t("folder") },
      options.map((option, at) => h("li", { id: `folder-${at}`, role: "option", "aria-selected": at === picker.at, onClick: () => choose(at) }, option.label)),
    ),
    !options.length && h("p", { class: "quiet" }, t("noFolderMatches")),
    h("div", { class: "row" }, closer(t("cancel")), picker.at === NOTHING && h("span", { class: "quiet" }, t("pickerHelp"))),
  ];
}

/** @param {Question} question */
function sayYes({ confirm }) {
  if (!confirm) return;
  close();
  confirm();
}

/** Cancel has the focus, so that Enter pressed once too often moves nothing. @param {Question} question */
function drawQuestion(question) {
  const { title, label, lines, confirm } = question;
  const each = lines.map(({ text, count }) => h("li", {}, text, count && h("span", { class: "quiet" }, ` ${messages(count)}`)));
  return [
    h("h2", { id: "dialog-title", "aria-live": "polite" }, title),
    h("div", { class: "scrolls", tabIndex: 0 }, h("ul", { class: "routes" }, each)),
    h("div", { class: "row" }, commandButton({ id: "confirm", key: YES, label, primary: true, run: confirm && (() => sayYes(question)) }), closer(t("cancel"), true)),
  ];
}

/** @param {CoverDialog} dialog */
function drawCovers({ covers, confirm }) {
  const onClick = () => {
    close();
    confirm();
  };
  const each = covers.map(({ rule, messages: count, findings }) => [
    h("h3", {}, accountNote(rule.account) + t(`rule_${rule.kind}`, rule.what, rule.folder)),
    h("p", {}, t("ruleCovers", messages(count), number(findings.length))),
    members(findings),
  ]);
  return [
    h("h2", { id: "dialog-title" }, t("ruleTitle")),
    h("div", { class: "scrolls", tabIndex: 0 }, each),
    h("div", { class: "row" }, h("button", { id: "confirm", type: "button", class: "primary", autofocus: true, onClick }, t("makeRule")), closer(t("cancel"))),
  ];
}

const drawKeys = () => [
  h("h2", { id: "dialog-title" }, t("keys")),
  h("p", {}, t("keysHelp")),
  h("dl", {}, Object.entries(KEYS).map(([keys, what]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, t(what))])),
  h("div", { class: "row" }, closer(t("close"))),
];

/** @param {Dialog} dialog */
function contentOf(dialog) {
  if (dialog.kind === "picker") return drawPicker(dialog);
  if (dialog.kind === "question") return drawQuestion(dialog);
  return dialog.kind === "cover" ? drawCovers(dialog) : drawKeys();
}

/** @param {Dialog} dialog */
export function drawDialog(dialog) {
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (dialog.kind === "question" && isYes(event)) sayYes(dialog);
  };
  return h("dialog", { key: dialog.kind, "aria-labelledby": "dialog-title", onCancel: close, onKeyDown }, contentOf(dialog));
}
