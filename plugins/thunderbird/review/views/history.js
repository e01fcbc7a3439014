// Who changed what, batch by batch.
import { moment, number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { refresh } from "../load.js";
import { accountChoice } from "../parts/controls.js";
import { members } from "../parts/reader.js";
import { askToUndoBatch } from "../questions.js";
import { cursor } from "../selection.js";
import { accountNote, hasSeveralAccounts, state } from "../state.js";
import { titleOf } from "../undo.js";
import { whyEmpty } from "./rows.js";

const REVERSIBLE = ["moved", "put_back", "kept", "forgot"];

/** @param {Batch} batch */
function standing({ kind, count, undoable, unconfirmed }) {
  if (unconfirmed) return t("countNotConfirmed", number(unconfirmed));
  if (!REVERSIBLE.includes(kind) || undoable === count) return "";
  return undoable ? t("countInForce", number(undoable)) : t("noLongerInForce");
}

/** @param {Batch} batch @returns {Row} */
function row(batch) {
  const [title, line] = [titleOf(batch), t(`by_${batch.actor}`)];
  const pane = () => [
    h("h2", {}, accountNote(batch.account) + title),
    h("p", { class: "evidence" }, [line, moment(batch.at), standing(batch)].filter(Boolean).join(" · ")),
    batch.targets.length > 3 && h("p", {}, batch.targets.join(", ")),
    members(batch.examples, batch.examples.length && batch.count),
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
  key: "H",
  rows: () => (state.history?.account === state.account ? state.history.batches.map(row) : []),
  commands,
  tools: () => [accountChoice(refresh)],
  making: () => (state.history?.account === state.account || state.trouble ? undefined : { text: t("asking") }),
  empty: () => whyEmpty(t("noHistory"), state.account),
};
