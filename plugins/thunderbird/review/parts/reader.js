// The reading pane. All of a message is drawn as text, so nothing in it can load or run.
import { byline, day, explain, moment, number, percent, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { accountNote, state } from "../state.js";
import { commandButton } from "./controls.js";

const MOST_MEMBERS = 100;
// The daemon keeps 32,000 characters, less any spaces at the end.
const CUT_FROM = 31_990;

/** @param {Mail[]} mail @param {number} total */
export const members = (mail, total = mail.length) =>
  h(
    "ul",
    { class: "members" },
    mail.slice(0, MOST_MEMBERS).map((member) => h("li", { dir: "auto" }, member.subject || t("noSubject"), h("span", { class: "quiet" }, ` ${byline(member)}`))),
    total > Math.min(mail.length, MOST_MEMBERS) && h("li", { class: "quiet" }, t("andMore", number(total - Math.min(mail.length, MOST_MEMBERS)))),
  );

/** A ref for what a card shows: each new message is read from the top. @param {Element | null} element */
export const fromTheTop = (element) => element?.closest("#card")?.scrollTo(0, 0);

/** @param {string} text */
export const bodyText = (text) => h("div", { id: "text", dir: "auto" }, text.replace(/\n\s*\n\s*\n/g, "\n\n").trim() || h("i", {}, t("noText")));

/** @param {Item} item @param {Opened | undefined} message */
function evidence(item, message) {
  const grounds = item.evidence ?? message?.suggestions.find((suggestion) => suggestion.folder === item.to);
  const chance = item.confidence ? ` (${percent(item.confidence)})` : "";
  const verdict = item.to ? t("belongsIn", item.to) + chance : item.evidence ? t("fitsNone") + chance : item.stays && t("staysBecause", item.stays);
  const proposal = state.findings?.proposals.find((proposed) => proposed.account === item.account && proposed.messages.some(({ id }) => id === item.id));
  if (!verdict) return false;
  return h(
    "div",
    { class: "evidence" },
    h("p", {}, h("b", {}, verdict)),
    grounds?.reason && h("p", {}, grounds.reason),
    Boolean(grounds?.phrases.length) && h("p", { class: "quiet" }, t("phrases", grounds?.phrases.join(", ") ?? "")),
    h("ul", { class: "quiet" }, grounds?.examples.map((example) => h("li", {}, t("likeThis", example.subject || t("noSubject"), example.folder, day(example.date))))),
    proposal && state.view === "findings" && h("p", {}, t("hasProposal", proposal.name)),
  );
}

/** @param {Passage} step */
export const byWhom = ({ actor, rule }) => (rule ? t("byRule", rule) : t(`by_${actor}`));

/** How it came to be where it is. @param {Found} found */
function way({ arrived, moves }) {
  const steps = [...(arrived ? [arrived] : []), ...moves].map((step) =>
    h("li", {}, t(`way_${step.kind}${step.kind === "removed" && step.target ? "_into" : ""}`, step.source ?? "", step.target ?? ""), h("span", { class: "quiet" }, ` ${[moment(step.at), byWhom(step), step.undone && t("isUndone")].filter(Boolean).join(" · ")}`)),
  );
  return h("div", { id: "way", class: "evidence" }, steps.length ? h("ul", {}, steps) : h("p", {}, t("neverMoved")));
}

/** A finding or a plan has its own figure, which answers another question. Two would seem to disagree. @param {Item} item @param {Command[]} commands @param {Opened | undefined} message */
function suggestions(item, commands, message) {
  const hasVerdict = Boolean(item.to || item.evidence);
  const heading = commands.find((command) => command.heading)?.heading;
  const buttons = commands.flatMap((command) => {
    const { suggestion } = command;
    const chance = suggestion && (suggestion.sure ? t("sure", percent(suggestion.confidence)) : percent(suggestion.confidence));
    return chance ? [commandButton(command, !hasVerdict && h("span", { class: "quiet" }, chance))] : [];
  });
  const leaves = !hasVerdict && message?.suggestions.every((suggestion) => suggestion.confidence < message.leave) && state.view === "sort";
  return [
    h("div", { class: "row offers" }, buttons.length > 0 && h("span", { class: "quiet" }, heading), buttons),
    leaves && h("p", { class: "quiet" }, t("leaveIt", percent(message?.leave ?? 0))),
  ];
}

/** @param {Item} item @param {Command[]} commands */
export function drawMessage(item, commands) {
  const { message, error } = state.opened?.key === item.key ? state.opened : {};
  const others = commands.filter((command) => command.inPane && !command.suggestion && command.run);
  return [
    h("h2", { dir: "auto" }, item.subject || t("noSubject")),
    h("p", { class: "quiet" }, [item.from, day(item.date), item.folder && t("isIn", accountNote(item.account) + item.folder)].filter(Boolean).join(" · ")),
    item.found && way(item.found),
    evidence(item, message),
    suggestions(item, commands, message),
    others.length > 0 && h("div", { class: "row lesser" }, others.map((command) => commandButton(command))),
    error && h("p", { class: "notice" }, explain(error)),
    message && [
      message.to.length > 0 && h("p", { class: "quiet recipients" }, t("toWhom", message.to.slice(0, 10).join(", ") + (message.to.length > 10 ? ", …" : ""))),
      message.attachments.length > 0 && h("p", { class: "quiet" }, t("attachments", message.attachments.join(", "))),
      message.problem && h("p", { class: "notice" }, t("readInPart", message.problem)),
      bodyText(message.text),
      message.text.length >= CUT_FROM && h("p", { class: "notice" }, t("textIsCut")),
    ],
  ];
}
