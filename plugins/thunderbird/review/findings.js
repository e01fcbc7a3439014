// The findings, one card for each thread or mishap, and the advice on folders.
import { button, h } from "../common/dom.js";
import { byline, day, percent, t } from "../common/text.js";

/** @typedef {import("./review.js").Page} Page */

/** @param {Page} page @param {Finding[]} findings */
function moveSuggested({ actions, perform }, findings) {
  const items = findings.flatMap((one) => (one.suggested && actions.canMove(one.account) ? [{ ...one, to: one.suggested }] : []));
  if (items.length) perform(() => actions.move(items));
}

/** @param {Page} page @param {Finding[]} thread @param {ServerFolder[]} folders */
function details({ actions, perform }, thread, folders) {
  const [lead] = thread;
  const select = h("select", { ariaLabel: t("otherFolder") });
  const elsewhere = () => perform(() => actions.move(thread.map((one) => ({ ...one, to: select.value }))));
  // Filled only when opened: hundreds of folders for each of hundreds of findings would be slow.
  const ontoggle = () => {
    const others = folders.filter((one) => one.account === lead.account && one.folder !== lead.folder);
    select.replaceChildren(...others.map(({ folder }) => h("option", { value: folder }, folder)));
  };
  return h(
    "details",
    { ontoggle },
    h("summary", {}, t("why")),
    ...lead.examples.map((one) => h("p", { className: "quiet" }, `${day(one.date)} · ${one.subject} · ${one.folder}`)),
    lead.phrases.length > 0 && h("p", { className: "quiet" }, t("phrases", lead.phrases.join(", "))),
    h(
      "div",
      { className: "row" },
      button(t("keepSender"), () => perform(() => actions.keep(thread, "sender"))),
      lead.suggested && button(t("keepPair"), () => perform(() => actions.keep(thread, "pair"))),
    ),
    actions.canMove(lead.account) && h("div", { className: "row" }, select, button(t("moveElsewhere"), elsewhere)),
  );
}

/** @param {Page} page @param {Finding[]} thread @param {ServerFolder[]} folders */
function aboutThread(page, thread, folders) {
  const [lead] = thread;
  const notes = [byline(lead), page.actions.accounts.length > 1 && lead.account, thread.length > 1 && t("moreInThread", thread.length - 1)];
  return h(
    "div",
    { className: "grow" },
    h("b", {}, lead.subject || t("noSubject")),
    h("p", { className: "quiet" }, notes.filter(Boolean).join(" · ")),
    h(
      "p",
      {},
      `${lead.folder} → `,
      lead.suggested ? h("span", { className: "target" }, lead.suggested) : h("i", {}, t("fitsNoFolder")),
      h("span", { className: "quiet" }, ` · ${t("sure", percent(lead.confidence))}`),
    ),
    h("p", { className: "quiet" }, lead.reason),
    details(page, thread, folders),
  );
}

/** @param {Finding[]} members @param {Mishap} mishap */
function aboutMany(members, mishap) {
  const list = h("div", { className: "quiet members" });
  const ontoggle = () => list.replaceChildren(...members.map((one) => h("p", {}, `${one.subject || t("noSubject")} · ${byline(one)}`)));
  return h(
    "div",
    { className: "grow" },
    h("b", {}, `${mishap.headline} ${mishap.question}`),
    h("p", { className: "quiet" }, members[0].reason),
    h("details", { ontoggle }, h("summary", {}, t("showMessages", members.length)), list),
  );
}

/** @param {Page} page @param {Finding[]} thread @param {ServerFolder[]} folders */
function card(page, thread, folders) {
  const { actions, perform, complain } = page;
  const [lead] = thread;
  const tick = h("input", { type: "checkbox", ariaLabel: lead.mishap?.headline ?? lead.subject });
  /** @type {Record<string, () => unknown>} */
  const keys = {
    x: () => tick.click(),
    m: () => moveSuggested(page, thread),
    k: () => perform(() => actions.keep(thread)),
    o: () => actions.host.open?.(lead).catch(complain),
    ArrowDown: () => /** @type {HTMLElement | null} */ (element.nextElementSibling)?.focus(),
    ArrowUp: () => /** @type {HTMLElement | null} */ (element.previousElementSibling)?.focus(),
  };
  const { mishap } = lead;
  /** @type {HTMLElement} */
  const element = h(
    "li",
    { className: `card finding${lead.cause ? " mishap" : ""}`, tabIndex: 0 },
    tick,
    mishap ? aboutMany(thread, mishap) : aboutThread(page, thread, folders),
    h(
      "div",
      { className: "row" },
      lead.suggested && actions.canMove(lead.account) && button(mishap ? t("yesAll", thread.length) : t("move"), keys.m, "primary move"),
      button(t(lead.cause ? "meantIt" : mishap ? "leaveThese" : "keepHere"), keys.k, "keep"),
      actions.host.open && button(t("open"), keys.o, "open"),
    ),
  );
  element.onkeydown = (event) => {
    // A key held down must not answer the next finding too.
    const meant = !(event.ctrlKey || event.metaKey || event.altKey) && (!event.repeat || event.key.startsWith("Arrow"));
    if (!meant || !Object.hasOwn(keys, event.key) || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    keys[event.key]();
  };
  return { element, tick, thread };
}

/** @param {Page} page @param {Proposal} proposal */
function proposalCard({ actions, perform }, { account, name, messages }) {
  const input = h("input", { type: "text", value: name, ariaLabel: t("folderName") });
  const fill = () => actions.move(messages.map((one) => ({ ...one, account, folder: "", to: input.value.trim() || name })), { create: true });
  return h(
    "section",
    { className: "card proposal" },
    h("h2", {}, t("proposal", messages.length)),
    h("ul", { className: "quiet" }, ...messages.map((one) => h("li", {}, `${day(one.date)} · ${one.subject}`))),
    actions.isReadOnly(account) ? h("p", { className: "target" }, name) : h("p", { className: "row" }, input, button(t("createAndFill"), () => perform(fill))),
  );
}

/** @param {Page} page @param {ReturnType<typeof card>[]} cards */
function tools(page, cards) {
  const ticked = () => cards.flatMap(({ tick, thread }) => (tick.checked ? thread : []));
  const all = h("input", { type: "checkbox", id: "select-all" });
  const move = button(t("moveSelected"), () => moveSuggested(page, ticked()), "move-selected");
  const keep = button(t("keepSelected"), () => page.perform(() => page.actions.keep(ticked())), "keep-selected");
  const update = () => {
    move.disabled = !ticked().some((one) => one.suggested && page.actions.canMove(one.account));
    keep.disabled = !ticked().length;
  };
  all.onchange = () => {
    for (const { tick } of cards) tick.checked = all.checked;
    update();
  };
  for (const { tick } of cards) tick.onchange = update;
  update();
  const keys = h("span", { className: "quiet grow" }, t(page.actions.host.open ? "reviewKeys" : "browserKeys"));
  return h("div", { className: "row tools" }, h("label", {}, all, ` ${t("selectAll")}`), move, keep, keys);
}

/** @param {Page} page */
export async function findingsView(page) {
  const { actions } = page;
  /** @type {[Findings, ServerFolder[]]} */
  const [{ findings, proposals, twins }, folders] = await Promise.all([actions.ask("findings"), actions.ask("folders")]);
  /** @type {Map<string, Finding[]>} */
  const threads = new Map();
  for (const one of findings.filter((one) => !actions.isJustFiled(one))) {
    const key = `${one.account}\n${one.finding}\n${one.folder}`;
    const others = threads.get(key) ?? [];
    threads.set(key, one.id === one.finding ? [one, ...others] : [...others, one]);
  }
  const cards = [...threads.values()].map((thread) => card(page, thread, folders));
  const why = actions.accounts.find((one) => one.obstacle)?.obstacle;
  const empty = actions.accounts.some((one) => !one.last_audit) ? t("notAuditedYet") : (why ?? t("nothingToReview"));
  return [
    cards.length ? tools(page, cards) : h("p", { className: "empty" }, empty),
    h("ul", {}, ...cards.map(({ element }) => element)),
    ...proposals.map((proposal) => proposalCard(page, proposal)),
    ...twins.map(({ folders }) => h("p", { className: "card" }, t("twins", ...folders))),
  ];
}
