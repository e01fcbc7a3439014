// Translated strings: Thunderbird's own lookup, or the same file fetched in a browser.
export const inThunderbird = "messenger" in globalThis;

/** @type {Record<string, {message: string}>} */
let fetched = {};

export async function loadStrings() {
  if (inThunderbird) return;
  for (const language of ["en", navigator.language.split("-")[0]]) {
    const response = await fetch(`../_locales/${language}/messages.json`);
    if (response.ok) fetched = { ...fetched, ...(await response.json()) };
  }
}

/** @param {string} key @param {(string | number)[]} values */
export function t(key, ...values) {
  if (inThunderbird) return messenger.i18n.getMessage(key, values.map(String));
  return fetched[key].message.replace(/\$(\d)/g, (_, at) => String(values[at - 1]));
}

/** Never 100%, which no model has earned. @param {number} share */
export const percent = (share) => Math.min(share, 0.99).toLocaleString(undefined, { style: "percent" });

/** @param {string | null} date */
export const day = (date) => (date ? new Date(date).toLocaleDateString(undefined, { dateStyle: "medium" }) : "");

/** @param {Mail} mail */
export const byline = (mail) => [mail.from.replace(/ <[^<]*>$/, ""), day(mail.date)].filter(Boolean).join(" · ");

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));
