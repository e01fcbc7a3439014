// Telling mailaudit what to do: rules, closed folders, and gathering mail in one folder.
import { messages, t } from "../common/text.js";
import { applyCounted, MOVE_SECONDS, perform } from "./actions.js";
import { ask } from "./host.js";
import { accountNote, complain, redraw, show, state } from "./state.js";

/** @param {string} account @param {string} route @param {object} body @param {(rule: ChangedRule) => string} say */
function change(account, route, body, say) {
  perform(t("answering"), [], async (outcome) => {
    let said = "";
    await outcome.attempt(account, [], async () => {
      /** @type {ChangedRule} */
      const rule = await ask(route, { account, ...body });
      outcome.addBatch(account, [rule]);
      said = say(rule);
    });
    return said;
  });
}

/** @param {string} account @param {NewRule} rule */
export function addRule(account, rule) {
  change(account, "rules", rule, (made) => {
    state.toGather = made.to_gather ? made : undefined;
    return [t(made.batch ? "ruleMade" : "ruleExists", made.rule ?? "", made.text), t("ruleMatches", messages(made.matches)), made.problem].filter(Boolean).join(" ");
  });
}

/** @param {Rule} rule */
export const dropRule = ({ account, rule, does, folder }) => change(account, "rules/drop", { rule }, () => (does === "close" ? t("folderOpened", folder ?? "") : t("ruleDropped")));

/** @param {string} account @param {string} folder */
export const closeFolder = (account, folder) => change(account, "folders/close", { folder }, (closed) => t(closed.batch ? "folderClosed" : "folderWasClosed", folder));

/** It always asks, and then moves exactly what it has counted. @param {string} account @param {string} route @param {object} body */
export async function askToGather(account, route, body) {
  /** @type {Confirmation} */
  const dialog = { kind: "confirmation", title: t("planning"), label: t("move"), lines: [] };
  show(dialog);
  try {
    /** @type {Plan} */
    const plan = await ask(route, { account, ...body }, MOVE_SECONDS);
    const [group] = plan.proposals;
    const lines = plan.origins.map(({ folder, stays, messages: count }) => ({ text: stays ? t("willStay", folder || t("severalFolders"), stays) : `${accountNote(account)}${folder} → ${group.name}`, count }));
    const confirm = () => applyCounted(plan, t("moving", messages(group.count)));
    Object.assign(dialog, { lines }, group?.count ? { title: t("askMove", messages(group.count)), label: t("doMove", messages(group.count)), confirm } : { title: t("nothingToGather") });
    redraw();
  } catch (error) {
    if (state.dialog !== dialog) return;
    show(undefined);
    complain(error);
  }
}

/** @param {Rule} rule */
export const gatherByRule = ({ account, rule }) => askToGather(account, "rules/gather", { rule });

/** @param {string} account @param {NewRule} rule what the form starts with */
export const composeRule = (account, rule) => show({ kind: "rule", account, rule, confirm: (composed) => addRule(account, composed) });
