// Making a rule of the message, for the folder that is chosen, and then gathering what it matches.
import { about } from "../common/bridge.js";
import { knownDestinations } from "../common/folders.js";
import { originOf } from "../common/rules.js";
import { ask, settings } from "../common/settings.js";
import { messages as counted, t } from "../common/text.js";

const SYNC_SECONDS = 30;

/** What all of these messages are known by, if mailaudit has their account. @param {Header[]} messages @param {string} accountId */
export async function sharedOrigin(messages, accountId) {
  const authors = new Set(messages.map(({ author }) => originOf(author)?.from));
  if (authors.size > 1 || !(await settings()).accounts[accountId]) return undefined;
  const { headers } = await messenger.messages.getFull(messages[0].id);
  const list = headers?.["list-id"]?.[0] ?? "";
  return originOf(messages[0].author, (/<([^<>]+)>/.exec(list)?.[1] ?? list).trim().toLowerCase());
}

/** @param {NewRule} origin @param {string} accountId @param {string} folderId @returns {Promise<{text: string, gather?: import("./choices.js").Choice}>} */
export async function makeRule(origin, accountId, folderId) {
  const account = (await settings()).accounts[accountId];
  // The message, or the folder, may be newer than the last sync.
  await ask(about("sync", account, { wait: "true" }), {}, SYNC_SECONDS).catch(() => {});
  const folder = (await knownDestinations(accountId, account)).find(({ id }) => id === folderId);
  /** @type {ChangedRule} */
  const made = await ask("rules", { account, ...origin, into: folder?.known ?? folder?.label });
  const text = [t(made.batch ? "ruleMade" : "ruleExists", made.rule ?? "", made.text), t("ruleMatches", counted(made.matches)), made.problem].filter(Boolean).join(" ");
  if (!made.to_gather || made.problem) return { text };
  /** @type {Plan} */
  const { plan, revision, proposals: [group], origins } = await ask("rules/gather", { account, rule: made.rule });
  const reason = origins.filter(({ stays }) => !stays).map(({ folder, messages }) => t("countFrom", counted(messages), folder)).join(", ");
  return { text, gather: group && { label: t("moveThere", counted(group.count), group.name), reason, request: { type: "apply", account, plan, revision } } };
}
