// The one list: the owner's rules, closed folders and kept senders, and then what mailaudit proposes.
import { explain, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { pickFolder } from "../commands.js";
import { ask } from "../host.js";
import { accountChoice } from "../parts/controls.js";
import { cursor } from "../selection.js";
import { accountNote, rebuild, state } from "../state.js";
import { addRule, closeFolder, composeRule, dropRule, gatherByRule } from "../telling.js";

const PROPOSING_SECONDS = 600;
const FRESH_MS = 600_000;

/** They take a while, and change slowly. */
function proposed() {
  const { account } = state;
  if (!state.accounts) return undefined;
  if (state.proposed?.account === account) return state.proposed;
  /** @type {NonNullable<State["proposed"]>} */
  const asked = (state.proposed = { account, at: Date.now() });
  ask("rules/proposed", { account }, PROPOSING_SECONDS).then((rules) => (asked.rules = rules), (error) => (asked.error = error)).finally(rebuild);
  return asked;
}

/** @param {Rule} proposal */
function isAnswered({ account, does, folder, from, list }) {
  const own = state.rules?.filter((rule) => rule.account === account) ?? [];
  return own.some((rule) => ([rule.does, does].includes("close") ? rule.folder === folder && (rule.order || rule.does === "close") : rule.order && rule.from === from && rule.list === list));
}

/** @param {Rule} rule @returns {Row} */
function row(rule) {
  const { account, text, record, problem } = rule;
  const aside = rule.rule ? t("ruleNumber", rule.rule) : t("proposed");
  const pane = () => [
    h("h2", { dir: "auto" }, accountNote(account) + text),
    problem && h("p", { class: "notice" }, problem),
    h("p", { class: "evidence" }, `${aside}. ${record}`),
    h("p", {}, t(`does_${rule.does}`)),
    rule.year && h("p", {}, t("anyYear")),
    rule.order && h("p", { class: "quiet" }, t("ruleOrder")),
  ];
  return { key: `${account}\n${rule.rule ?? text}`, title: text, aside, line: accountNote(account) + (problem ?? record), alarming: Boolean(problem), items: [], rule, pane };
}

/** @param {Rule} proposal */
const accept = ({ account, does, folder, from, list }) => (does === "close" ? closeFolder(account, folder ?? "") : addRule(account, { from, list, into: folder }));

/** @returns {Command[]} */
function commands() {
  const [rule, { account }] = [cursor()?.row.rule, state];
  const onIt = (/** @type {(rule: Rule) => unknown} */ act) => (rule && !state.working ? () => act(rule) : undefined);
  const close = () => pickFolder({ title: t("closeWhich"), account, without: "INBOX", creates: false, choose: (folder) => closeFolder(account, folder) });
  return [
    rule && !rule.rule
      ? { id: "accept-rule", key: "m", label: t(rule.does === "close" ? "closeIt" : "acceptRule"), primary: true, isBulk: true, run: onIt(accept) }
      : { id: "drop-rule", key: "d", label: t(rule?.does === "close" ? "openAgain" : "dropRule"), primary: true, run: onIt(dropRule) },
    ...(rule?.rule && rule.does === "file" ? [{ id: "gather-rule", key: "g", label: t("gatherItsMail"), run: onIt(gatherByRule) }] : []),
    { id: "new-rule", key: "n", label: t("newRule"), inTools: true, run: () => composeRule(account, {}) },
    { id: "close-folder", key: "c", label: t("closeFolder"), inTools: true, run: close },
  ];
}

function note() {
  const { rules, error } = proposed() ?? {};
  return error ? t("nothingProposed", explain(error)) : rules ? undefined : t("proposing");
}

function enter() {
  Object.assign(state.lists.rules, { cursor: "", index: 0, follow: true });
  if (state.proposed?.error || Date.now() - (state.proposed?.at ?? 0) > FRESH_MS) state.proposed = undefined;
}

/** @type {View} */
export const rules = {
  title: "tabRules",
  rows: () => [...(state.rules ?? []), ...(proposed()?.rules ?? []).filter((proposal) => !isAnswered(proposal))].map(row),
  commands,
  enter,
  note,
  tools: () => [accountChoice(rebuild)],
  empty: () => [t("noRules"), note()].filter(Boolean).join(" "),
  count: () => state.rules?.length,
};
