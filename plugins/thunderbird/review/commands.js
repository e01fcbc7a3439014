// What can be done with the selection. A command is both a button and a key.
import { chosenBy, isPadding } from "../common/choosing.js";
import { alwaysLabel, originOf } from "../common/rules.js";
import { messages, number, t } from "../common/text.js";
import { keep } from "./actions.js";
import { ask, host } from "./host.js";
import { askToMove } from "./confirm.js";
import { find } from "./search.js";
import { cursor, goOn, isBulk, selectedByTicks, selection, shown } from "./selection.js";
import { accountNote, complain, show, state, takesChanges, turnToAccount } from "./state.js";
import { addRule, composeRule } from "./telling.js";

/** @param {Item} item */
export const canMove = ({ account }) => Boolean(host.file) || takesChanges(account);

/** A label says so when it is about the ticked mail, which may be out of sight. @param {string} label */
const ofSelection = (label) => (selectedByTicks().length ? t("ofTicked", label) : label);

/** @param {Omit<Picker, "kind" | "typed" | "at">} picker */
export const pickFolder = (picker, typed = "") => show({ ...picker, kind: "picker", title: accountNote(picker.account) + picker.title, typed, at: chosenBy(typed) });

/** @param {Item[]} items @param {string} to */
export function moveTo(items, to, create = false) {
  const elsewhere = items.filter((item) => item.folder !== to && canMove(item));
  if (elsewhere.length) askToMove(elsewhere.map((item) => ({ ...item, to })), { create });
}

/** Each to the folder that is shown for it. @param {(count: number) => string} label @returns {Command} */
export function moveCommand(label) {
  const items = selection().flatMap((item) => (item.to && canMove(item) ? [{ ...item, to: item.to }] : []));
  const run = () => askToMove(items);
  return { id: "move", key: "m", label: ofSelection(label(items.length)), isBulk: isBulk(), primary: true, run: items.length ? run : undefined };
}

/** @returns {Command} */
export function pickCommand() {
  const items = selection().filter(canMove);
  const run = () => {
    const [{ account, folder }] = items;
    if (items.some((item) => item.account !== account)) return complain(t("oneAccountAtATime"));
    const without = items.every((item) => item.folder === folder) ? folder : "";
    const title = selectedByTicks().length ? t("moveTickedTo", number(items.length)) : t("moveToTitle", messages(items.length));
    pickFolder({ title, account, without, creates: takesChanges(account), bins: takesChanges(account), choose: (to, create) => moveTo(items, to, create) });
  };
  return { id: "pick", key: "v", label: t("moveTo"), run: items.length ? run : undefined };
}

/** @param {(count: number) => string} label @returns {Command} */
export function keepCommand(label) {
  const items = selection();
  const run = () => {
    keep(items);
    goOn();
  };
  return { id: "keep", key: "k", label: ofSelection(label(items.length)), isBulk: isBulk(), run: items.length ? run : undefined };
}

/** It first shows what the rule would cover. @param {"sender" | "pair"} kind @returns {Command} */
export function ruleCommand(kind) {
  const { items: all, areTicked } = shown();
  const message = cursor()?.row.message;
  const items = all.filter((item) => (areTicked || item.key === message?.key) && (kind === "pair" ? item.to : item.from));
  const run = async () => {
    const byAccount = [...Map.groupBy(items, (item) => item.account)];
    const asked = byAccount.map(([account, own]) => ask("answers/cover", { account, ids: own.map((item) => item.id), keep: kind }));
    await Promise.all(asked).then((covers) => show({ kind: "cover", covers: covers.flat(), confirm: () => keep(items, kind) }), complain);
  };
  const [key, name] = kind === "pair" ? ["p", "keepPair"] : ["e", "keepSender"];
  const label = areTicked ? t(`${name}Ticked`, number(items.length)) : t(name);
  return { id: `keep-${kind}`, key, label, inPane: true, run: items.length ? run : undefined };
}

/** @param {string} account @param {string | undefined} path */
export const isOpenTopic = (account, path) => state.folders.some((known) => known.account === account && known.folder === path && known.role === "topic" && !known.closed);

/** The folder is the one that the page shows for it, or else the one where it is filed, or else the best. @param {Item} item @param {Opened} message @returns {Command[]} */
function tellingCommands({ account, id, subject, folder, to, evidence }, message) {
  const origin = originOf(message.from, message.list_id);
  // A stray fits no folder, least of all its own.
  const into = (evidence ? [to] : [to, folder, message.suggestions.at(0)?.folder]).find((path) => isOpenTopic(account, path));
  const findLike = () => (turnToAccount(account), find({ like: id }, subject || t("noSubject")));
  return [
    ...(origin && into ? [{ id: "always", key: "w", label: alwaysLabel(origin, into), run: () => addRule(account, { ...origin, into }) }] : []),
    { id: "other-rule", label: t(origin && into ? "anotherRule" : "newRule"), run: () => composeRule(account, { ...origin, into }) },
    { id: "find-alike", key: "l", label: t("findAlike"), run: findLike },
  ].map((command) => ({ ...command, inPane: true }));
}

/** For the message in the reading pane. @returns {Command[]} */
export function messageCommands() {
  const item = cursor()?.row.message;
  if (!item) return [];
  const message = state.opened?.key === item.key ? state.opened.message : undefined;
  const suggestions = message?.suggestions ?? [];
  const { items: all, areTicked } = shown();
  const items = all.filter((other) => other.account === item.account && canMove(other));
  const several = areTicked ? t("moveTickedTo", number(items.length)) : t("moveToTitle", messages(items.length));
  const heading = items.length > 1 ? several : t("moveItTo");
  /** @type {Command[]} */
  const commands = suggestions
    .filter((suggestion) => suggestion.folder !== item.folder && suggestion.confidence >= 0.01 && (suggestion.folder === item.to || !isPadding(suggestion)))
    .slice(0, 3)
    .map((suggestion, at) => {
      const run = items.length ? () => moveTo(items, suggestion.folder) : undefined;
      return { id: `suggestion-${at + 1}`, key: String(at + 1), label: suggestion.folder, inPane: true, isBulk: areTicked, suggestion, heading, run };
    });
  if (host.open && item.folder) commands.push({ id: "open", key: "o", label: t("open"), inPane: true, run: () => host.open?.(item).catch(complain) });
  return message ? [...commands, ...tellingCommands(item, message)] : commands;
}
