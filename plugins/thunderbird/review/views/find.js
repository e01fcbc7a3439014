// Finding mail: where it is now, how it came there, and gathering it.
import { author, explain, messages, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { pickCommand, pickFolder } from "../commands.js";
import { accountChoice } from "../parts/controls.js";
import { byWhom } from "../parts/reader.js";
import { canShowMore, find as search, showMore } from "../search.js";
import { keyOf, state, takesChanges } from "../state.js";
import { askToGather } from "../telling.js";
import { messageRow, whyEmpty } from "./rows.js";

/** @param {Found} found @returns {Row} */
function row(found) {
  const [{ account, id, folders }, folder, last] = [found, found.folder ?? "", found.moves.at(-1)];
  const shown = messageRow({ ...found, folder, key: keyOf(account, folder, id), found });
  return { ...shown, key: `${account}\n${id}`, line: `${author(found)} · `, target: folders.join(", ") || t("deleted"), badge: last ? byWhom(last) : "" };
}

function tools() {
  const { typed, likeWhat } = state.search;
  /** @param {keyof Sought} name */
  const onInput = (name) => (/** @type {{currentTarget: {value: string}}} */ { currentTarget }) => (typed[name] = currentTarget.value);
  /** @param {"words" | "from" | "after" | "before"} name */
  const field = (name) => h("input", { id: `find-${name}`, type: "text", value: typed[name] ?? "", placeholder: t(`find_${name}`), "aria-label": t(`find_${name}`), autocomplete: "off", onInput: onInput(name) });
  const folders = state.folders.filter(({ account }) => account === state.account).map(({ folder }) => h("option", { key: folder, value: folder }, folder));
  const onSubmit = (/** @type {Event} */ event) => (event.preventDefault(), search(typed));
  return h(
    "form",
    { id: "find-form", role: "search", onSubmit },
    h("div", { class: "row" }, accountChoice(() => search({ ...typed, folder: "", like: "" })), field("words"), h("button", { id: "find-now", class: "primary" }, t("tabFind"))),
    h("div", { class: "filters" }, field("from"), h("select", { id: "find-folder", "aria-label": t("folder"), value: typed.folder ?? "", onChange: onInput("folder") }, h("option", { value: "" }, t("inAnyFolder")), folders), field("after"), field("before")),
    typed.like && h("button", { id: "find-like", type: "button", onClick: () => search({ ...typed, like: "" }) }, h("span", { dir: "auto" }, t("likeWhat", likeWhat ?? "")), "✕"),
  );
}

/** @returns {Command[]} */
function commands() {
  const [{ account }, { sent, found }] = [state, state.search];
  const choose = (/** @type {string} */ into, /** @type {boolean} */ create) => askToGather(account, "find/plan", { ...sent, into, create });
  const gather = () => pickFolder({ title: t("gatherInto"), account, without: sent?.folder ?? "", creates: true, choose });
  return [
    { id: "gather", key: "g", label: t("gatherAll"), primary: true, run: found?.messages.length && takesChanges(account) ? gather : undefined },
    pickCommand(),
    ...(canShowMore() ? [{ id: "find-more", key: "r", label: t("findMore"), run: showMore }] : []),
  ];
}

function empty() {
  const { sent, error } = state.search;
  return error ? explain(error) : sent ? whyEmpty(t("nothingFound"), state.account) : t("findHelp");
}

function note() {
  const { messages: mail = [], more } = state.search.found ?? {};
  return t(more ? "foundMore" : "found", messages(mail.length));
}

/** @type {View} */
export const find = {
  title: "tabFind",
  rows: () => state.search.found?.messages.map(row) ?? [],
  commands,
  tools,
  note,
  empty,
  making: () => (state.search.sent && !state.search.found && !state.search.error ? { text: t("asking") } : undefined),
  enter: () => setTimeout(() => /** @type {HTMLInputElement | null} */ (document.getElementById("find-words"))?.select()),
};
