import "../common/once.js";
import { chosenBy, isLarge, isYes, NOTHING, stepped, YES } from "../common/choosing.js";
import { byId, h, translatePage } from "../common/dom.js";
import { destinations } from "../common/folders.js";
import { allOf, shownIn } from "../common/messages.js";
import { showError } from "../common/notice.js";
import { alwaysLabel } from "../common/rules.js";
import { messages as counted, t } from "../common/text.js";
import { matching, recent, suggested } from "./choices.js";
import { makeRule, sharedOrigin } from "./rule.js";

/** @typedef {import("./choices.js").Choice} Choice */

const search = byId("search", HTMLInputElement);
const notice = byId("notice", HTMLElement);
const list = byId("choices", HTMLElement);
const always = byId("always", HTMLButtonElement);
// A choice from the context menu is for the popup that opens right after it.
const CHOSEN_MS = 5000;
let isFiling = false;

/** @returns {Promise<Header[]>} */
async function chosenMessages() {
  const { chosen } = await messenger.storage.session.get("chosen");
  await messenger.storage.session.remove("chosen");
  if (chosen && Date.now() - chosen.at < CHOSEN_MS) return Promise.all(chosen.ids.map((/** @type {number} */ id) => messenger.messages.get(id)));
  const [tab] = await messenger.tabs.query({ active: true, currentWindow: true });
  if (tab.type === "mail") return allOf(await messenger.mailTabs.getSelectedMessages(tab.id));
  return shownIn(tab.id ?? -1).catch(() => []);
}

/** Once the popup has closed, a digit that is still held would tag the next message in Thunderbird. */
const keyReleased = () => new Promise((resolve) => addEventListener("keyup", resolve, { once: true }));

/** @param {Choice} choice @param {boolean} byKey */
async function file(choice, byKey) {
  if (isFiling) return;
  isFiling = true;
  if (byKey) await keyReleased();
  document.body.inert = true;
  const failure = await messenger.runtime.sendMessage(choice.request);
  isFiling = false;
  document.body.inert = false;
  if (failure?.error) notice.replaceChildren(failure.error);
  else window.close();
}

/** @param {Choice} choice @param {number} at @param {boolean} selected @param {() => unknown} onclick */
const item = (choice, at, selected, onclick) =>
  h(
    "li",
    { id: `choice-${at}`, role: "option", ariaSelected: String(selected), onclick },
    choice.key && h("kbd", {}, choice.key),
    h("b", {}, choice.label),
    choice.chance && h("span", {}, choice.chance),
    choice.reason && h("span", { className: "quiet" }, choice.reason),
  );

/** @param {Header[]} messages @param {string} accountId */
async function offer(messages, accountId) {
  const folders = await destinations(accountId);
  /** @type {Choice[] | undefined} undefined until the daemon has answered or failed */
  let suggestions;
  let selected = NOTHING;
  /** @type {Choice | undefined} the answer to the question before a large move */
  let yes;
  /** @type {NewRule | undefined} what a rule would know these messages by */
  let origin;
  const choices = () => (yes ? [yes] : search.value ? matching(messages, accountId, folders, search.value) : (suggestions ?? []));

  /** @param {Choice | undefined} choice */
  function take(choice, byKey = false) {
    if (!choice) return;
    const { moves, request } = choice;
    if (!moves || !isLarge(moves.count)) return file(choice, byKey);
    yes = { key: YES, label: t("moveThere", counted(moves.count), moves.to), request };
    selected = NOTHING;
    notice.replaceChildren(t("askMove", counted(moves.count)));
    render();
  }

  /** A rule is for the folder that is chosen, or else for the best one. */
  const ruleTarget = () => (choices()[selected] ?? choices().find((choice) => choice.moves))?.moves;

  async function tell() {
    const folderId = ruleTarget()?.folderId;
    if (!origin || !folderId || isFiling) return;
    isFiling = true;
    notice.replaceChildren(t("makingRule"));
    try {
      const { text, gather } = await makeRule(origin, accountId, folderId);
      [origin, yes, selected] = [undefined, gather && { ...gather, key: YES }, NOTHING];
      notice.replaceChildren(text);
    } catch (error) {
      showError(notice, error);
    }
    isFiling = false;
    render();
    search.focus();
  }

  function render() {
    const target = ruleTarget();
    always.hidden = !origin || !target?.folderId;
    always.replaceChildren(h("kbd", {}, "⇧⏎"), origin && target ? alwaysLabel(origin, target.to) : "");
    list.replaceChildren(...choices().map((choice, at) => item(choice, at, at === selected, () => take(choice))));
    if (!list.children.length && (search.value || !suggestions)) {
      list.append(h("p", { className: "quiet" }, t(search.value ? "noFolderMatches" : "asking")));
    }
    search.setAttribute("aria-activedescendant", choices()[selected] ? `choice-${selected}` : "");
    byId("keys", HTMLElement).hidden = Boolean(search.value || yes) || !suggestions?.length;
  }

  search.oninput = () => {
    if (yes) notice.replaceChildren();
    [selected, yes] = [chosenBy(search.value), undefined];
    render();
  };
  search.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // A digit pressed before the suggestions are there must neither file nor start a search.
    const numbered = !search.value && /^[0-7]$/.test(event.key);
    if (step) selected = stepped(selected, step, choices().length);
    else if (yes && isYes(event)) take(yes, true);
    else if (numbered) take(choices().find((choice) => choice.key === event.key), true);
    else if (event.key === "Enter" && event.shiftKey) tell();
    else if (event.key === "Enter" && !event.isComposing) take(choices()[selected], true);
    else return;
    event.preventDefault();
    render();
  };
  always.onclick = tell;
  sharedOrigin(messages, accountId).then((shared) => ((origin = shared), render()), () => {});
  render();
  try {
    const { choices, note } = await suggested(messages, accountId);
    suggestions = [...choices, ...(await recent(messages, folders, choices))];
    if (!yes) notice.replaceChildren(note);
  } catch (error) {
    suggestions = await recent(messages, folders, []);
    if (!yes) showError(notice, error);
  }
  render();
}

translatePage();
search.placeholder = search.ariaLabel = t("searchOrCreate");
search.focus();
const messages = await chosenMessages();
const accountId = messages[0]?.folder?.accountId;
if (messages.length > 1) Object.assign(byId("count", HTMLElement), { hidden: false, textContent: t("severalMessages", messages.length) });
if (accountId) offer(messages, accountId);
else notice.append(t("noMessage"));
