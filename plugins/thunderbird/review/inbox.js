// The inbox's mail, grouped by the folder that mailaudit is sure of.
import { about } from "../common/bridge.js";
import { button, h } from "../common/dom.js";
import { byline, percent, t } from "../common/text.js";

/** @param {import("./review.js").Page} page */
export async function inboxView({ actions, perform, complain }) {
  /** @type {(Unfiled & {account: string, to: string})[]} */
  const mail = [];
  for (const { account } of actions.accounts.filter((one) => actions.canMove(one.account))) {
    /** @type {Unfiled[]} */
    const unfiled = (await actions.ask(about("inbox", account)).catch(complain)) ?? [];
    mail.push(...unfiled.filter((one) => !actions.isJustFiled(one)).map((one) => ({ ...one, account, to: one.suggestion.folder })));
  }
  const rows = mail
    .filter((one) => one.suggestion.sure)
    .map((one) => ({ one, heading: actions.accounts.length > 1 ? `${one.account}: ${one.to}` : one.to, tick: h("input", { type: "checkbox", checked: true }) }));
  const ticked = () => rows.filter(({ tick }) => tick.checked).map(({ one }) => one);
  const file = button("", () => perform(() => actions.move(ticked(), { byClient: true })), "primary file-ticked");
  const update = () => Object.assign(file, { textContent: t("fileTicked", ticked().length), disabled: !ticked().length });

  /** @param {string} heading */
  function group(heading) {
    const members = rows.filter((row) => row.heading === heading);
    const all = h("input", { type: "checkbox", checked: true });
    all.onchange = () => members.forEach(({ tick }) => (tick.checked = all.checked));
    const items = members.map(({ one, tick }) => {
      const note = h("span", { className: "quiet", title: one.suggestion.reason ?? "" }, `${byline(one)} · ${percent(one.suggestion.confidence)}`);
      return h("li", {}, h("label", {}, tick, h("span", { className: "grow" }, one.subject || t("noSubject")), note));
    });
    const title = h("label", {}, all, h("h2", { className: "target" }, heading));
    return h("section", { className: "card group", onchange: update }, title, h("ul", {}, ...items));
  }

  update();
  const left = h("p", { className: "quiet" }, mail.length > rows.length && t("leftInInbox", mail.length - rows.length));
  if (!rows.length) return [h("p", { className: "empty" }, t("nothingSure")), left];
  return [h("div", { className: "row" }, file, left), ...[...new Set(rows.map((row) => row.heading))].sort().map(group)];
}
