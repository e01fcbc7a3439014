// What several views make their rows of.
import { author, day, percent, t } from "../../common/text.js";
import { whyUnread } from "../parts/reading.js";
import { accountNote, state } from "../state.js";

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

/** An empty list says nothing about a mailbox that could not be read. @param {string} otherwise @param {string} [account] */
export function whyEmpty(otherwise, account) {
  const accounts = state.accounts?.filter((status) => !account || status.account === account) ?? [];
  const unread = accounts.find((status) => !status.last_sync);
  if (unread) return accountNote(unread.account) + whyUnread(unread);
  return state.trouble || accounts.some((status) => status.problems.length) ? t("emptyButStale") : otherwise;
}
