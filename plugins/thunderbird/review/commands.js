// What can be done with the selection. A command is both a button and a key.
import { explain, messages, t } from "../common/text.js";
import { keep, move } from "./actions.js";
import { ask, host } from "./host.js";
import { cursor, goOn, selection, ticked } from "./selection.js";
import { redraw, state, takesChanges } from "./state.js";

/** @param {Item} item */
export const canMove = ({ account }) => Boolean(host.file) || takesChanges(account);

/** @param {unknown} error */
export function complain(error) {
  state.result = { text: "", problems: [explain(error)] };
  redraw();
}

/** @param {Dialog | undefined} dialog */
export function show(dialog) {
  state.dialog = dialog;
  redraw();
}

/** @param {Item[]} items @param {string} to */
export function moveTo(items, to, create = false) {
  const elsewhere = items.filter((one) => one.folder !== to && canMove(one));
  if (elsewhere.length) move(elsewhere.map((one) => ({ ...one, to })), { create });
  goOn();
}

/**
 * Each to the folder that is shown for it.
 * @param {(count: number) => string} label @param {(items: Item[]) => Parameters<typeof move>[1]} [how] @returns {Command}
 */
export function moveCommand(label, how) {
  const items = selection().flatMap((one) => (one.to && canMove(one) ? [{ ...one, to: one.to }] : []));
  const run = () => {
    move(items, how?.(items));
    goOn();
  };
  return { id: "move", key: "m", label: label(items.length), primary: true, run: items.length ? run : undefined };
}

/** @returns {Command} */
export function pickCommand() {
  const items = selection().filter(canMove);
  const run = () => {
    const [{ account, folder }] = items;
    if (items.some((one) => one.account !== account)) return complain(t("oneAccountAtATime"));
    const without = items.every((one) => one.folder === folder) ? folder : "";
    const title = t("moveToTitle", messages(items.length));
    show({ kind: "picker", title, account, without, typed: "", at: 0, creates: takesChanges(account), choose: (to, create) => moveTo(items, to, create) });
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
  return { id: "keep", key: "k", label: label(items.length), run: items.length ? run : undefined };
}

/** It first shows what the rule would cover. @param {"sender" | "pair"} kind @returns {Command} */
export function ruleCommand(kind) {
  const shown = ticked().length ? ticked() : selection().slice(0, 1);
  const items = kind === "pair" ? shown.filter((one) => one.to) : shown;
  const run = async () => {
    const byAccount = [...Map.groupBy(items, (one) => one.account)];
    const asked = byAccount.map(([account, own]) => ask("answers/cover", { account, ids: own.map((one) => one.id), keep: kind }));
    await Promise.all(asked).then((covers) => show({ kind: "cover", covers: covers.flat(), confirm: () => keep(items, kind) }), complain);
  };
  const [key, label] = kind === "pair" ? ["p", t("keepPair")] : ["e", t("keepSender")];
  return { id: `keep-${kind}`, key, label, inPane: true, run: items.length ? run : undefined };
}

/** For the message in the reading pane. @returns {Command[]} */
export function messageCommands() {
  const item = cursor()?.row.message;
  if (!item) return [];
  const suggestions = state.opened?.key === item.key ? (state.opened.message?.suggestions ?? []) : [];
  const items = selection().filter((one) => one.account === item.account && canMove(one));
  /** @type {Command[]} */
  const commands = suggestions
    .filter((one) => one.folder !== item.folder && one.confidence >= 0.01)
    .slice(0, 3)
    .map((suggestion, at) => {
      const run = items.length ? () => moveTo(items, suggestion.folder) : undefined;
      return { id: `suggestion-${at + 1}`, key: String(at + 1), label: suggestion.folder, inPane: true, suggestion, run };
    });
  if (host.open && item.folder) commands.push({ id: "open", key: "o", label: t("open"), inPane: true, run: () => host.open?.(item).catch(complain) });
  return commands;
}
