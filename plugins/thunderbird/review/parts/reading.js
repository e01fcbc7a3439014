// How far a sync has got.
import { number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";

/** @param {number | null} seconds */
function timeLeft(seconds) {
  if (seconds === null) return "";
  if (seconds < 90) return t("secondsLeft", Math.max(5, 5 * Math.round(seconds / 5)));
  return seconds < 90 * 60 ? t("minutesLeft", Math.round(seconds / 60)) : t("hoursLeft", Math.round(seconds / 3600));
}

/** @param {NonNullable<AccountStatus["reading"]>} reading */
export const readingInWords = ({ done, total, folder, seconds_left }) =>
  [t("readSoFar", number(done), number(total)), folder && t("nowIn", folder), timeLeft(seconds_left)].filter(Boolean).join(" · ");

/** Why nothing can be said yet of an account whose first sync is not through. @param {AccountStatus} status */
export const whyUnread = ({ reading, problems }) => (reading ? `${t("readingMail")} ${readingInWords(reading)}` : t(problems.length ? "cannotRead" : "openingMailbox"));

/** @param {AccountStatus} status */
export function drawReading({ reading }) {
  const label = t(reading ? "readingMail" : "openingMailbox");
  const bar = h("progress", { key: String(!reading), "aria-label": label, ...(reading ? { max: reading.total, value: reading.done } : {}) });
  return h("div", { class: "reading-mail" }, h("h3", {}, label), bar, reading && h("p", { dir: "auto" }, readingInWords(reading)));
}
