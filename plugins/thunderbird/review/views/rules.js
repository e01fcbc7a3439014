// The answers that cover a sender, or a pair of folders.
import { t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { dropRule } from "../actions.js";
import { cursor } from "../selection.js";
import { accountNote, state } from "../state.js";

/** @param {Rule} rule @returns {Row} */
function row(rule) {
  const { account, kind, folder, what } = rule;
  const [title, line] = [kind === "pair" ? `${folder} ↔ ${what}` : what, accountNote(account) + t(`rule_${kind}`, what, folder)];
  const pane = () => [h("h2", {}, title), h("p", { class: "evidence" }, line), h("p", { class: "quiet" }, t("ruleHelp"))];
  return { key: [account, kind, folder, what].join("\n"), title, line, items: [], rule, pane };
}

function commands() {
  const rule = cursor()?.row.rule;
  return [{ id: "drop-rule", key: "d", label: t("dropRule"), primary: true, run: rule && !state.working ? () => dropRule(rule) : undefined }];
}

/** @type {View} */
export const rules = { title: "tabRules", rows: () => state.rules?.toReversed().map(row) ?? [], commands, empty: () => t("noRules"), count: () => state.rules?.length };
