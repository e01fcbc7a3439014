import { byId, translatePage } from "../common/dom.js";
import { showError } from "../common/notice.js";
import { loadStrings, t } from "../common/text.js";
import { Actions } from "./actions.js";
import { findingsView } from "./findings.js";
import { findHost } from "./host.js";
import { inboxView } from "./inbox.js";

/** @typedef {import("./actions.js").Done} Done */
/** @typedef {{actions: Actions, perform: (action: () => Promise<Done>) => void, complain: (error: unknown) => void}} Page */

const VIEWS = { findings: findingsView, inbox: inboxView };
const POLL_MS = 1500;

await loadStrings();
translatePage();
const actions = new Actions(await findHost());
const view = byId("view", HTMLElement);
const notice = byId("notice", HTMLElement);
const undoButton = byId("undo", HTMLButtonElement);
const auditButton = byId("audit", HTMLButtonElement);
/** @type {(() => Promise<unknown>)[]} */
const undos = [];
/** @type {keyof typeof VIEWS} */
let current = "findings";
let renders = 0;

/** @param {unknown} error */
const complain = (error) => showError(notice, error);

async function render() {
  const mine = ++renders;
  for (const name of Object.keys(VIEWS)) byId(`tab-${name}`, HTMLElement).ariaCurrent = name === current ? "page" : null;
  try {
    actions.accounts = (await actions.ask("status")).accounts;
    notice.replaceChildren(actions.accounts.flatMap((one) => one.problems.map((problem) => `${one.account}: ${problem}`)).join("\n"));
    const content = await VIEWS[current]({ actions, perform, complain });
    if (mine !== renders) return;
    // The keyboard stays at the same place in the list.
    const cards = () => [...view.querySelectorAll("li[tabindex]")];
    const place = Math.max(0, cards().findIndex((card) => card.contains(document.activeElement)));
    view.replaceChildren(...content);
    /** @type {HTMLElement | undefined} */ (cards()[place] ?? cards().at(-1))?.focus({ preventScroll: true });
    actions.host.changed();
  } catch (error) {
    view.replaceChildren();
    complain(error);
  }
}

/** One action at a time. @param {() => Promise<Done>} action */
async function perform(action) {
  if (view.ariaBusy === "true") return;
  view.ariaBusy = "true";
  /** @type {Done} */
  const done = await action().catch((error) => ({ text: "", problems: [error.message] }));
  if (done.undo) undos.push(done.undo);
  await render();
  if (done.problems?.length) notice.replaceChildren(done.problems.join("\n"));
  byId("done", HTMLElement).hidden = !done.text;
  byId("done-text", HTMLElement).textContent = done.text;
  undoButton.hidden = !undos.length || !(done.undo || action === undoLast);
  view.ariaBusy = "false";
}

async function undoLast() {
  await undos.pop()?.();
  return { text: t("undone") };
}

async function audit() {
  /** @returns {Promise<AccountStatus[]>} */
  const accounts = async () => (await actions.ask("status")).accounts;
  const before = await accounts();
  await actions.ask("audit", {});
  /** @param {AccountStatus} one @param {number} at */
  const isOver = (one, at) => one.last_audit !== before[at].last_audit || one.problems.length > 0;
  do await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  while (!(await accounts()).every(isOver));
  await render();
}

for (const name of /** @type {(keyof typeof VIEWS)[]} */ (Object.keys(VIEWS))) {
  byId(`tab-${name}`, HTMLElement).onclick = () => {
    current = name;
    byId("done", HTMLElement).hidden = undoButton.hidden;
    render();
  };
}
undoButton.onclick = () => perform(undoLast);
auditButton.onclick = async () => {
  Object.assign(auditButton, { disabled: true, textContent: t("auditing") });
  await audit().catch(complain);
  Object.assign(auditButton, { disabled: false, textContent: t("auditNow") });
};
document.onkeydown = ({ key, target, repeat, ctrlKey, metaKey }) => {
  const typing = target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "text");
  if (key === "u" && !(typing || repeat || ctrlKey || metaKey || undoButton.hidden) && undos.length) perform(undoLast);
};
// Coming back to the page shows what has changed, unless that would lose ticks.
document.onvisibilitychange = () => {
  if (!document.hidden && view.ariaBusy !== "true" && !view.querySelector("input:checked")) render();
};
render();
