// The rule that one click makes of a message.
import { t } from "./text.js";

/** A list's mail is known by its list. @param {string} author @param {string} [list] @returns {NewRule | undefined} */
export function originOf(author, list) {
  const from = (/<([^<>]+)>\s*$/.exec(author)?.[1] ?? author).toLowerCase();
  return list ? { list } : from.includes("@") ? { from } : undefined;
}

/** @param {NewRule} origin @param {string} folder */
export const alwaysLabel = ({ from, list }, folder) => t(list ? "alwaysFileList" : "alwaysFile", list ?? from ?? "", folder);
