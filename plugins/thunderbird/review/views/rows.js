// What several views make their rows of.
import { author, day, number, percent, t } from "../../common/text.js";
import { ticked } from "../selection.js";
import { state } from "../state.js";

export function unreadNote() {
  const unread = ticked().filter((item) => item.unread).length;
  return unread ? t("unreadTicked", number(unread)) : "";
}

/** @param {Item} item @returns {Row} */
export const messageRow = (item) => ({
  key: item.key,
  title: item.subject || t("noSubject"),
  aside: day(item.date),
  line: [author(item), item.stays].filter(Boolean).join(" · "),
  badge: item.to && item.confidence ? percent(item.confidence) : "",
  items: [item],
  message: item,
});

/** @param {Item[]} items */
export const stillThere = (items) => items.filter((one) => !state.gone.has(one.key));

/** An empty list says nothing about a mailbox that could not be read. @param {string} otherwise @param {string} [account] */
export function whyEmpty(otherwise, account) {
  const accounts = state.accounts?.filter((one) => !account || one.account === account) ?? [];
  if (accounts.some((one) => !one.last_sync)) return t("notReadYet");
  return state.trouble || accounts.some((one) => one.problems.length) ? t("emptyButStale") : otherwise;
}
