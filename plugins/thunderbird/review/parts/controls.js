// Buttons and choices.
import { t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { rebuild, state, turnToAccount } from "../state.js";

/** It keeps the focus when it has nothing to do, which a disabled button would not. @param {Command} command @param {Drawn} [more] */
export const commandButton = ({ id, key, label, primary, isCurrent, run }, more) =>
  h(
    "button",
    { key: id, id, type: "button", class: primary ? "primary" : undefined, "aria-current": isCurrent ? "step" : undefined, "aria-disabled": !run, "aria-keyshortcuts": key, onClick: () => run?.() },
    key && h("kbd", { "aria-hidden": true }, key),
    h("span", {}, label),
    more,
  );

/** @param {string} id @param {string} label @param {[string, string][]} options @param {string} value @param {(value: string) => unknown} choose */
export function choice(id, label, options, value, choose) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onChange = ({ currentTarget }) => {
    choose(currentTarget.value);
    rebuild();
  };
  return h("select", { key: id, id, "aria-label": label, value, onChange }, options.map(([value, text]) => h("option", { key: value, value }, text)));
}

/** @param {() => unknown} changed */
export function accountChoice(changed) {
  const names = state.accounts?.map((status) => status.account) ?? [];
  /** @param {string} account */
  const choose = (account) => {
    turnToAccount(account);
    changed();
  };
  return names.length > 1 && choice("account", t("account"), names.map((name) => [name, name]), state.account, choose);
}

/** @param {Working} working */
export const progress = ({ text, done, total }) =>
  h("span", { class: "row working" }, h("progress", { key: String(!total), "aria-label": text, ...(total ? { max: total, value: done } : {}) }), text);
