// The folder picker, the question before a large move, what a rule would cover, and the list of keys.
import { chosenBy, isYes, NOTHING, stepped, YES } from "../../common/choosing.js";
import { foldersMatching, newFolderName, wordsOf } from "../../common/search.js";
import { messages, number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { accountNote, redraw, show, state, statusOf } from "../state.js";
import { commandButton } from "./controls.js";
import { members } from "./reader.js";
import { drawRuleForm } from "./rule.js";

const MOST_FOLDERS = 200;
const KEYS = { "↑ ↓": "keysChoose", "→ ←": "keysUnfold", x: "keysTick", "⇧ ↑ ↓": "keysTickSeveral", a: "keysTickAll", "⏎": "keysRead", Esc: "keysBack", "1 2 3": "keysSuggestion", u: "keysUndo", "h q p c g": "keysSteps", "/": "keysFind", "⇧ O F S G H R E": "keysViews" };

const HEAPS = ["inbox", "time"];

const close = () => show(undefined);
/** @param {string} label */
const closer = (label, autofocus = false) => h("button", { type: "button", autofocus, onClick: close }, label);

/** @param {Picker} picker @returns {{label: string, folder: string, create?: boolean, aside?: string}[]} */
function optionsOf({ account, without, typed, creates, also = [], first, isNaming, isHeap, bins }) {
  const { trash = null, listed = [] } = statusOf(account) ?? {};
  const known = new Map(state.folders.filter((folder) => folder.account === account).map((folder) => [folder.folder, folder]));
  const all = [...new Set([...known.keys(), ...also])].map((label) => ({ label, folder: label, aside: known.get(label)?.closed ? t("closed") : undefined }));
  if (bins && trash && !known.has(trash)) all.push({ label: trash, folder: trash, aside: t("theTrash") });
  const found = foldersMatching(all.filter(({ label }) => label !== without), typed);
  if (isHeap) {
    const isUnfiled = (/** @type {{folder: string}} */ { folder }) => Number(HEAPS.includes(known.get(folder)?.role ?? ""));
    const heaps = (typed ? found : found.toSorted((a, b) => isUnfiled(b) - isUnfiled(a))).slice(0, MOST_FOLDERS);
    return [...(first && !typed ? [{ label: first, folder: "" }] : []), ...heaps.map((heap) => ({ ...heap, aside: messages(known.get(heap.folder)?.messages ?? 0) }))];
  }
  const name = creates && newFolderName([...all, ...listed.map((label) => ({ label }))], typed);
  const made = name ? [{ label: t("createFolder", name), folder: name, create: true }] : [];
  return isNaming ? [...made, ...found.slice(0, MOST_FOLDERS)] : [...found.slice(0, MOST_FOLDERS), ...made];
}

/** @param {Picker} picker */
function drawPicker(picker) {
  const options = optionsOf(picker);
  /** @param {number} at */
  const choose = (at) => {
    close();
    picker.choose(options[at].folder, Boolean(options[at].create));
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
      options.map((option, at) => h("li", { id: `folder-${at}`, role: "option", "aria-selected": at === picker.at, onClick: () => choose(at) }, option.label, option.aside && h("span", { class: "quiet" }, ` ${option.aside}`))),
    ),
    !options.length && h("p", { class: "quiet" }, t(picker.creates && wordsOf(picker.typed).length ? "notFollowed" : "noFolderMatches")),
    h("div", { class: "row" }, closer(t("cancel")), picker.at === NOTHING && h("span", { class: "quiet" }, t("pickerHelp"))),
  ];
}

/** @param {Confirmation} confirmation */
function sayYes({ confirm }) {
  if (!confirm) return;
  close();
  confirm();
}

/** Cancel has the focus, so that Enter pressed once too often moves nothing. @param {Confirmation} confirmation @param {Command | undefined} check */
function drawConfirmation(confirmation, check) {
  const { title, label, lines, note, confirm } = confirmation;
  const each = lines.map(({ text, count }) => h("li", {}, text, count && h("span", { class: "quiet" }, ` ${messages(count)}`)));
  return [
    h("h2", { id: "dialog-title", "aria-live": "polite" }, title),
    h("div", { class: "scrolls", tabIndex: 0 }, h("ul", { class: "routes" }, each)),
    note && h("p", { class: "evidence" }, note),
    h("div", { class: "row" }, commandButton({ id: "confirm", key: YES, label, primary: true, run: confirm && (() => sayYes(confirmation)) }), check && commandButton(check), closer(t("cancel"), true)),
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

/** @param {Dialog} dialog @param {Command | undefined} check */
function contentOf(dialog, check) {
  if (dialog.kind === "picker") return drawPicker(dialog);
  if (dialog.kind === "confirmation") return drawConfirmation(dialog, check);
  if (dialog.kind === "rule") return drawRuleForm(dialog);
  return dialog.kind === "cover" ? drawCovers(dialog) : drawKeys();
}

/** @param {Dialog} dialog @param {Command[]} commands the page's */
export function drawDialog(dialog, commands) {
  const step = dialog.kind === "confirmation" && dialog.offersCheck ? commands.find((command) => command.id === "step-check") : undefined;
  const check = step && { ...step, id: "check-first", label: t("checkFirst"), run: () => (close(), step.run?.()) };
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (dialog.kind === "confirmation" && isYes(event)) sayYes(dialog);
    else if (check && event.key === check.key && !(event.ctrlKey || event.metaKey || event.altKey)) check.run();
  };
  return h("dialog", { key: dialog.kind, "aria-labelledby": "dialog-title", onCancel: close, onKeyDown }, contentOf(dialog, check));
}
