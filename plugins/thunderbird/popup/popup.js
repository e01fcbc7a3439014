import { byId, h, translatePage } from "../common/dom.js";
import { destinations } from "../common/folders.js";
import { allOf, shownIn } from "../common/messages.js";
import { showError } from "../common/notice.js";
import { t } from "../common/text.js";
import { matching, suggested } from "./choices.js";

/** @typedef {import("./choices.js").Choice} Choice */

const search = byId("search", HTMLInputElement);
const notice = byId("notice", HTMLElement);
const list = byId("choices", HTMLElement);
// A choice from the context menu is for the popup that opens right after it.
const CHOSEN_MS = 5000;

/** @returns {Promise<Header[]>} */
async function chosenMessages() {
  const { chosen } = await messenger.storage.session.get("chosen");
  await messenger.storage.session.remove("chosen");
  if (chosen && Date.now() - chosen.at < CHOSEN_MS) return Promise.all(chosen.ids.map((/** @type {number} */ id) => messenger.messages.get(id)));
  const [tab] = await messenger.tabs.query({ active: true, currentWindow: true });
  if (tab.type === "mail") return allOf(await messenger.mailTabs.getSelectedMessages(tab.id));
  return shownIn(tab.id ?? -1).catch(() => []);
}

/** @param {Choice | undefined} choice */
async function file(choice) {
  if (!choice || document.body.inert) return;
  document.body.inert = true;
  const failure = await messenger.runtime.sendMessage(choice.request);
  document.body.inert = false;
  if (failure?.error) notice.replaceChildren(failure.error);
  else window.close();
}

/** @param {Choice} choice @param {number} at @param {boolean} selected */
const item = (choice, at, selected) =>
  h(
    "li",
    { id: `choice-${at}`, role: "option", ariaSelected: String(selected), onclick: () => file(choice) },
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
  let selected = 0;
  const choices = () => (search.value ? matching(messages, accountId, folders, search.value) : (suggestions ?? []));

  function render() {
    list.replaceChildren(...choices().map((choice, at) => item(choice, at, at === selected)));
    if (!list.children.length && (search.value || !suggestions)) {
      list.append(h("p", { className: "quiet" }, t(search.value ? "noFolderMatches" : "asking")));
    }
    search.setAttribute("aria-activedescendant", `choice-${selected}`);
    byId("keys", HTMLElement).hidden = Boolean(search.value) || !suggestions?.length;
  }

  search.oninput = () => {
    selected = 0;
    render();
  };
  search.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // A digit pressed before the suggestions are there must neither file nor start a search.
    const numbered = !search.value && /^[0-4]$/.test(event.key);
    if (step) selected = Math.max(0, Math.min(choices().length - 1, selected + step));
    else if (numbered) file(choices().find((one) => one.key === event.key));
    else if (event.key === "Enter") file(choices()[selected]);
    else return;
    event.preventDefault();
    render();
  };
  render();
  try {
    const { choices, note } = await suggested(messages, accountId);
    suggestions = choices;
    notice.replaceChildren(note);
  } catch (error) {
    suggestions = [];
    showError(notice, error);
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
