// Translated strings: Thunderbird's own lookup, or the same file fetched in a browser.
export const inThunderbird = "messenger" in globalThis;

// Making one takes far longer than using it.
const PERCENT = new Intl.NumberFormat(undefined, { style: "percent" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Record<string, {message: string}>} */
const fetched = {};

export async function loadStrings() {
  if (inThunderbird) return;
  for (const language of new Set(["en", navigator.language.split("-")[0]])) {
    const response = await fetch(`../_locales/${language}/messages.json`);
    if (response.ok) Object.assign(fetched, await response.json());
  }
}

/** @param {string} key @param {(string | number)[]} values */
export function t(key, ...values) {
  if (inThunderbird) return messenger.i18n.getMessage(key, values.map(String));
  return fetched[key].message.replace(/\$(\d)/g, (_, at) => String(values[at - 1]));
}

/** Never 100%, which no model has earned. @param {number} share */
export const percent = (share) => PERCENT.format(Math.min(share, 0.99));

/** @param {string | null} date */
export const day = (date) => (date ? DAY.format(new Date(date)) : "");

/** @param {string} date */
export const moment = (date) => MOMENT.format(new Date(date));

/** @param {string} date */
export function ago(date) {
  const minutes = Math.floor((Date.now() - Date.parse(date)) / 60_000);
  if (minutes < 1) return t("justNow");
  const [count, unit] = minutes < 120 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return new Intl.RelativeTimeFormat(t("language")).format(-Math.floor(count), /** @type {Intl.RelativeTimeFormatUnit} */ (unit));
}

/** @param {number} count */
export const number = (count) => count.toLocaleString();

/** @param {number} count */
export const messages = (count) => (count === 1 ? t("oneMessage") : t("severalMessages", number(count)));

/** @param {string[]} folders */
export const someFolders = (folders) => (folders.length <= 3 ? folders.join(", ") : t("manyFolders", folders.length));

/** @param {Mail} mail */
export const author = (mail) => mail.from.replace(/ <[^<]*>$/, "");

/** @param {Mail} mail */
export const byline = (mail) => [author(mail), day(mail.date)].filter(Boolean).join(" · ");

/** The daemon marks commands and settings as for a terminal. @param {string} text */
export const plainly = (text) => text.replace(/`([^`]+)`/g, "“$1”");

/** @param {unknown} error */
export const explain = (error) => plainly(error instanceof Error ? error.message : String(error));
