// The form for a new rule.
import { t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { accountNote, redraw, show, state } from "../state.js";

/** @type {["from" | "to" | "list" | "subject", string][]} */
const CONDITIONS = [["from", "addressHint"], ["to", "addressHint"], ["list", "listHint"], ["subject", "wordsHint"]];
// No folder has this path.
const LEAVE = "/";

/** @param {RuleDialog} dialog */
export function drawRuleForm({ account, rule, confirm }) {
  const given = Object.fromEntries(CONDITIONS.flatMap(([name]) => (rule[name]?.trim() ? [[name, rule[name]]] : [])));
  const isWhole = Object.keys(given).length > 0 && Boolean(rule.into || rule.leave);
  /** @param {NewRule} changes */
  const set = (changes) => (Object.assign(rule, changes), redraw());
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    if (!isWhole) return;
    show(undefined);
    confirm({ ...given, ...(rule.leave ? { leave: true } : { into: rule.into }) });
  };
  const fields = CONDITIONS.map(([name, hint]) => {
    const onInput = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget }) => set({ [name]: currentTarget.value });
    return h("label", {}, t(`condition_${name}`), h("input", { id: `rule-${name}`, type: "text", value: rule[name] ?? "", placeholder: t(hint), autocomplete: "off", onInput }));
  });
  const folders = state.folders.filter((folder) => folder.account === account && !folder.closed && folder.role !== "inbox");
  const onChange = (/** @type {{currentTarget: HTMLSelectElement}} */ { currentTarget: { value } }) => set({ leave: value === LEAVE, into: value === LEAVE ? null : value });
  const options = [["", t("chooseFolder")], [LEAVE, t("leaveAlone")], ...folders.map(({ folder }) => [folder, folder])];
  return [
    h("h2", { id: "dialog-title" }, accountNote(account) + t("newRuleTitle")),
    h(
      "form",
      { id: "rule-form", onSubmit },
      fields,
      h("label", {}, t("goesInto"), h("select", { id: "rule-into", value: rule.leave ? LEAVE : (rule.into ?? ""), onChange }, options.map(([value, text]) => h("option", { value }, text)))),
      h("p", { class: "quiet" }, t("newRuleHelp")),
      h("div", { class: "row" }, h("button", { id: "confirm", class: "primary", "aria-disabled": !isWhole }, t("makeRule")), h("button", { type: "button", onClick: () => show(undefined) }, t("cancel"))),
    ),
  ];
}
