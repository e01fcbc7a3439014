// Who changed what, batch by batch.
import { byline, explain, moment, number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { openBatch, refresh } from "../load.js";
import { accountChoice } from "../parts/controls.js";
import { askToUndoBatch } from "../confirm.js";
import { cursor } from "../selection.js";
import { accountNote, hasSeveralAccounts, redraw, state } from "../state.js";
import { isIntoTheTrash, titleOf } from "../undo.js";
import { whyEmpty } from "./rows.js";

const REVERSIBLE = ["moved", "put_back", "kept", "forgot", "folder_renamed", "folder_closed", "folder_opened", "rule_made", "rule_dropped"];
const SHOWN_AT_FIRST = 100;
const SHOWN_MORE = 1000;

/** @param {Batch} batch */
function standing(batch) {
  const { kind, count, undoable, unconfirmed } = batch;
  if (isIntoTheTrash(batch) && undoable < count) return undoable ? t("countStillThere", number(undoable)) : t("noLongerThere");
  if (unconfirmed) return t("countNotConfirmed", number(unconfirmed));
  if (!REVERSIBLE.includes(kind) || undoable === count) return "";
  return undoable ? t("countInForce", number(undoable)) : t("noLongerInForce");
}

/** @param {MailEvent} event */
function member(event) {
  const route = [event.source, event.target].filter(Boolean).join(" → ");
  const about = [byline(event), route, event.rule && t("byRule", event.rule), event.undone && t("isUndone")].filter(Boolean).join(" · ");
  return h("li", { dir: "auto" }, event.subject || t("noSubject"), h("span", { class: "quiet" }, ` ${about}`));
}

/** @param {Batch} batch */
function messagesOf(batch) {
  const opened = openBatch(batch, SHOWN_AT_FIRST);
  const { mail = [], shown, error } = opened;
  const showMore = () => {
    opened.shown += SHOWN_MORE;
    redraw();
  };
  return [
    error && h("p", { class: "notice" }, explain(error)),
    h("ul", { class: "members" }, mail.slice(0, shown).map(member)),
    mail.length > shown && h("button", { id: "more-members", onClick: showMore }, t("showMore", number(Math.min(SHOWN_MORE, mail.length - shown)))),
  ];
}

/** The rules, senders or messages that it is about. @param {Batch} batch */
function whatAbout({ account, rules, about, kind, examples }) {
  const ruled = rules.map((rule) => [t("byRule", rule), state.rules?.find((own) => own.account === account && own.rule === rule)?.text].filter(Boolean).join(": "));
  const subjects = ["kept", "forgot"].includes(kind) && !about.length ? examples.map((mail) => mail.subject) : [];
  return [...ruled, ...about, ...subjects].filter(Boolean).slice(0, 3);
}

/** @param {Batch} batch @returns {Row} */
function row(batch) {
  const [title, line] = [titleOf(batch), [...whatAbout(batch), t(`by_${batch.actor}`)].join(" · ")];
  const pane = () => [
    h("h2", {}, accountNote(batch.account) + title),
    h("p", { class: "evidence" }, [line, moment(batch.at), standing(batch)].filter(Boolean).join(" · ")),
    batch.targets.length > 3 && h("p", {}, batch.targets.join(", ")),
    messagesOf(batch),
  ];
  return { key: `${batch.account} ${batch.batch}`, title, aside: moment(batch.at), line, badge: standing(batch), items: [], batch, pane };
}

function commands() {
  const { batch, title = "" } = cursor()?.row ?? {};
  const label = batch && hasSeveralAccounts() ? t("undoThisIn", batch.account) : t("undoThis");
  return [
    { id: "undo-batch", key: "u", label, primary: true, run: batch?.undoable && !state.working ? () => askToUndoBatch(batch, title) : undefined },
    { id: "older", key: "r", label: t("showOlder"), inTools: true, run: state.history?.more ? () => refresh({ older: true }) : undefined },
  ];
}

/** @type {View} */
export const history = {
  title: "tabHistory",
  rows: () => (state.history?.account === state.account ? state.history.batches.map(row) : []),
  commands,
  tools: () => [accountChoice(refresh)],
  making: () => (state.history?.account === state.account || state.trouble ? undefined : { text: t("asking") }),
  empty: () => whyEmpty(t("noHistory"), state.account),
};
