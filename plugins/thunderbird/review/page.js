// Draws the whole page from the state.
import { BridgeError } from "../common/bridge.js";
import { explain, messages, number, t } from "../common/text.js";
import { h, render } from "../vendor/preact.js";
import { openMessage } from "./load.js";
import { commandButton, progress } from "./parts/controls.js";
import { drawDialog } from "./parts/dialogs.js";
import { drawList, focusList, placeList } from "./parts/list.js";
import { drawMessage } from "./parts/reader.js";
import { whyUnread } from "./parts/reading.js";
import { notePlace } from "./places.js";
import { allItems, canTick, cursor, lines, tick, ticked, tickOf } from "./selection.js";
import { confirmConnection } from "./settings.js";
import { beginSetup } from "./setup.js";
import { redraw, show, state, statusOf } from "./state.js";
import { commands, enterTab, TABS, view } from "./views/index.js";
import { drawSteps, hasSteps, isStep } from "./views/sort/steps.js";

const MOST_PROBLEMS = 3;
const MOST_RESULTS = 3;

function header() {
  const tabs = TABS.map(({ name, title, key, count }) => {
    const [current, total] = [name === (isStep() ? "sort" : state.view) ? /** @type {const} */ ("page") : undefined, count?.()];
    const properties = { id: `tab-${name}`, "aria-current": current, "aria-keyshortcuts": `Shift+${key}`, onClick: () => enterTab(name) };
    return h("button", properties, t(title), Boolean(total) && h("span", { class: "count" }, number(total ?? 0)));
  });
  return h("header", {}, h("h1", {}, "mailaudit"), state.accounts?.length !== 0 && [h("nav", {}, tabs), commandButton({ id: "keys", key: "?", label: t("keys"), run: () => show({ kind: "keys" }) })]);
}

function troubles() {
  const { trouble, accounts = [] } = state;
  const options = trouble instanceof BridgeError && trouble.needsOptions && h("button", { onClick: () => messenger.runtime.openOptionsPage() }, t("openOptions"));
  const told = trouble
    ? [h("p", {}, explain(trouble), accounts.length > 0 && ` ${t("shownIsOld")}`, options)]
    : [state.daemon?.settings_problem && h("p", {}, state.daemon.settings_problem), state.view !== "setup" && accounts.map(problemsOf), state.daemon?.connecting.map(requestToConnect)];
  return h("div", { id: "notice", class: "notice", role: "alert" }, told);
}

/** @param {AccountStatus} status */
function problemsOf({ account, problems, sign_in_as }) {
  const signIn = sign_in_as !== null && h("button", { type: "button", onClick: () => beginSetup({ account: sign_in_as }) }, t("signInAgain"));
  return problems.filter((problem) => problem !== state.daemon?.settings_problem).map((problem, at) => h("p", {}, `${account}: ${problem}`, at === 0 && signIn));
}

/** It never takes the focus, so no key that was meant for something else answers it. @param {string} code */
const requestToConnect = (code) =>
  h(
    "p",
    { key: code, class: "connecting" },
    `${t("asksToConnect")} `,
    h("b", {}, code),
    h("button", { type: "button", class: "primary", onClick: () => confirmConnection(code, true) }, t("connect")),
    h("button", { type: "button", onClick: () => confirmConnection(code, false) }, t("refuse")),
  );

/** Right beside the buttons, which never scroll away. @param {Command[]} all */
function result(all) {
  const [{ texts, problems }, { working }] = [state.result, state];
  const text = [texts.length > MOST_RESULTS && t("earlierResults", number(texts.length - MOST_RESULTS)), ...texts.slice(-MOST_RESULTS)].filter(Boolean).join(" ");
  const shown = [...problems.slice(0, MOST_PROBLEMS), ...(problems.length > MOST_PROBLEMS ? [t("andMore", number(problems.length - MOST_PROBLEMS))] : [])];
  return [
    h("div", { id: "result", class: "row" }, h("span", { id: "result-text", role: "status" }, working ? progress(working) : text), all.filter((command) => command.inResult).map((command) => commandButton(command))),
    h("div", { id: "problems", class: "notice", role: "alert" }, shown.map((problem) => h("p", {}, problem))),
  ];
}

/** @param {Command[]} all */
function listPane(all) {
  const [items, chosen, making] = [allItems().filter(canTick), ticked().length, view().making?.()];
  const everything = tickOf(items);
  const tickAll = h("input", { id: "tick-all", type: "checkbox", checked: everything === "true", indeterminate: everything === "mixed", onChange: () => tick(items) });
  const note = lines().length > 0 && view().note?.();
  const nothing = () => (state.accounts ? view().empty() : state.trouble ? "" : t("asking"));
  return h(
    "section",
    { id: "rows", "aria-label": t(view().title) },
    h(
      "div",
      { class: "row tools" },
      state.accounts && view().tools?.(),
      all.filter((command) => command.inTools).map((command) => commandButton(command)),
      items.length > 0 && h("label", { class: "ticks" }, tickAll, chosen ? t("tickedOf", number(chosen), messages(allItems().length)) : t("tickAll", messages(items.length))),
    ),
    making && h("p", { class: "empty", role: "status" }, progress(making)),
    !making && view().banner?.(),
    note && h("p", { id: "note", class: "quiet" }, note),
    lines().length ? drawList(t(view().title)) : !making && h("p", { id: "empty", class: "empty" }, nothing()),
  );
}

/** @param {Command[]} all */
function readingPane(all) {
  const row = cursor()?.row;
  const back = () => {
    state.reading = false;
    redraw();
    setTimeout(focusList);
  };
  if (row?.message) openMessage(row.message);
  return h(
    "article",
    { key: row?.key, id: "reader", tabIndex: row ? 0 : undefined, "aria-label": t("readingPane") },
    h("button", { id: "back", onClick: back }, t("backToList")),
    row?.message ? drawMessage(row.message, all) : row?.pane?.(),
  );
}

/** One thing at a time, in place of the list and the reading pane. @param {Card} card */
const drawCard = ({ head, main, side }) =>
  h(
    "div",
    { key: "card", id: "card" },
    h("section", { "aria-label": t(view().title), "aria-busy": state.editing > 0 }, head, main),
    side && h("section", { class: "side" }, side),
  );

export function drawPage() {
  const all = commands();
  const buttons = all.filter((command) => !(command.inPane || command.inTools || command.inSteps || command.inResult)).map((command) => commandButton(command));
  const [status, { sheet, title }] = [statusOf(), view()];
  // Before that, nothing can be said of its folders.
  const unread = hasSteps() && status && !status.last_sync && { main: h("p", { id: "empty", class: "empty" }, whyUnread(status)) };
  const card = unread || view().card?.(all);
  const panes = () => (card ? drawCard(card) : h("div", { key: "panes", id: "panes" }, listPane(all), readingPane(all)));
  const page = [
    header(),
    h(
      "main",
      { class: state.reading && cursor() ? "reading" : undefined, "data-working": Boolean(state.working || state.editing) },
      troubles(),
      state.accounts && hasSteps() && drawSteps(all),
      h("div", { id: "actions", class: "row" }, h("div", { class: "row", role: "group", "aria-label": t("actions") }, buttons), result(all)),
      sheet ? h("div", { key: state.view, id: "sheet", role: "region", tabIndex: 0, "aria-label": t(title) }, state.accounts ? sheet() : !state.trouble && h("p", { class: "empty" }, t("asking"))) : panes(),
    ),
    state.dialog && drawDialog(state.dialog, all),
  ];
  render(page, document.body);
  const dialog = document.querySelector("dialog");
  if (dialog && !dialog.open) {
    dialog.showModal();
    // So that typing replaces a name that is offered.
    dialog.querySelector("input")?.select();
  }
  placeList();
  notePlace();
}
