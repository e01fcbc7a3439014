// The stored plan of proposed folders, and the audit's advice: folders for strays, and folders that could be merged.
import { explain, messages, number, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { keepCommand, moveTo, pickCommand, pickFolder } from "../../commands.js";
import { drop, rename, tickInPlan } from "../../edits.js";
import { members } from "../../parts/reader.js";
import { askToMerge, askToPlan } from "../../confirm.js";
import { cursor, selection } from "../../selection.js";
import { keyOf, redraw, state, takesChanges } from "../../state.js";
import { applyCommands, makingOf, planNote } from "./planning.js";
import { messageRow, whyEmpty } from "../rows.js";

/** The name is stored when the field is left. @param {string} key @param {Group} group */
function nameField(key, { number, name }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => (state.typing = { key, text: currentTarget.value });
  const onBlur = () => {
    const { typing } = state;
    state.typing = undefined;
    if (typing?.key === key && state.organise.plan && key === keyOfGroup(state.organise.plan, number)) rename(number, typing.text);
  };
  const value = state.typing?.key === key ? state.typing.text : name;
  return h("label", { class: "row" }, t("folderName"), h("input", { id: "name", class: "grow", type: "text", value, autocomplete: "off", onInput, onBlur }));
}

/** @param {Plan} plan @param {number} number */
const keyOfGroup = (plan, number) => `${plan.plan} ${number}`;

/** @param {ShownPlan} plan @returns {Row[]} */
function proposalRows(plan) {
  const byGroup = Map.groupBy(plan.items, (item) => item.proposal);
  return plan.proposals.map((group) => {
    const [key, items, { name, why, exists }] = [keyOfGroup(plan, group.number), byGroup.get(group.number) ?? [], group];
    const pane = () => [
      h("h2", {}, t(exists ? "moreFor" : "newFolder", name)),
      nameField(key, group),
      h("p", { class: "evidence" }, why),
      h("p", { class: "quiet" }, t("proposalHelp")),
      members(items),
    ];
    return { key, title: name, aside: exists ? "" : t("new"), line: why, badge: messages(items.length), items, children: () => items.map(messageRow), pane, group };
  });
}

/** @returns {Row[]} */
function strayRows() {
  const { proposals = [], findings = [] } = state.findings ?? {};
  const folders = new Map(findings.filter(({ account }) => account === state.account).map(({ id, folder }) => [id, folder]));
  return proposals
    .filter(({ account }) => account === state.account)
    .map(({ account, name, phrases, messages: strays }) => {
      const placed = strays.map((mail) => ({ ...mail, account, folder: folders.get(mail.id) ?? "" }));
      const items = placed.map((mail) => ({ ...mail, key: keyOf(account, mail.folder, mail.id) }));
      const why = t("straysAbout", phrases.slice(0, 4).join(", "));
      const pane = () => [h("h2", {}, t("newFolder", name)), h("p", { class: "evidence" }, why), h("p", { class: "quiet" }, t("straysHelp")), members(items)];
      return { key: `strays ${account} ${name}`, title: name, aside: t("notInPlan"), line: why, badge: messages(items.length), items, children: () => items.map(messageRow), pane, strays: name };
    });
}

/** @param {Twins} twins @returns {Row} */
function twinsRow({ folders }) {
  const pane = () => [h("h2", {}, folders.join(" · ")), h("p", { class: "evidence" }, t("twins", ...folders)), h("p", { class: "quiet" }, t("mergeHelp"))];
  return { key: `twins ${folders.join("\n")}`, title: folders.join(" · "), line: t("twinsLine"), items: [], twins: folders, pane };
}

export const adviceRows = () => [...strayRows(), ...(state.findings?.twins.filter(({ account }) => account === state.account) ?? []).map(twinsRow)];

function rows() {
  const { plan, making } = state.organise;
  return [...(plan && !making ? proposalRows(plan) : []), ...adviceRows()];
}

/** The picker starts with the proposed name, which can be changed there. @param {string} name @returns {Command[]} */
function strayCommands(name) {
  const [{ account }, items] = [state, selection()];
  const run = () => pickFolder({ title: t("moveToTitle", messages(items.length)), account, without: "", creates: true, choose: (to, create) => moveTo(items, to, create) }, name);
  return [
    { id: "move-row", key: "f", label: t("createAndMove", number(items.length)), run: items.length && takesChanges(account) ? run : undefined },
    pickCommand(),
    keepCommand((count) => t("leaveCount", number(count))),
  ];
}

/** @param {string[]} twins @returns {Command[]} */
function twinsCommands(twins) {
  const { account } = state;
  return [twins, twins.toReversed()].map(([from, into], at) => {
    const run = takesChanges(account) ? () => askToMerge(account, from, into) : undefined;
    return { id: `merge-${at + 1}`, key: String(at + 1), label: t("mergeOne", from, into), run };
  });
}

/** @returns {Command[]} */
function proposalCommands() {
  const [{ plan }, { group, message } = {}] = [state.organise, cursor()?.row];
  const startRenaming = () => {
    state.reading = true;
    redraw();
    queueMicrotask(() => /** @type {HTMLInputElement | null} */ (document.getElementById("name"))?.select());
  };
  const dropRow = plan && group ? () => drop(plan, group) : message?.ticked ? () => tickInPlan([message], false, 1) : undefined;
  return [
    { id: "rename", key: "n", label: t("rename"), run: group && startRenaming },
    pickCommand(),
    { id: "drop", key: "k", label: t("drop"), isBulk: !message, run: selection().length ? dropRow : undefined },
  ];
}

/** @returns {Command[]} */
function commands() {
  const [{ account, organise, heap: folder }, row] = [state, cursor()?.row];
  const [{ making }, writable] = [organise, takesChanges(account)];
  const pickTwin = () => pickFolder({ title: t("mergeTitle", folder), account, without: folder, creates: false, choose: (into) => askToMerge(account, folder, into) });
  // The mail client makes no folders for a plan.
  const [applyAll, applyRow] = applyCommands("organise").map((command) => (writable ? command : { ...command, run: undefined }));
  return [
    applyAll,
    ...(row?.twins ? twinsCommands(row.twins) : row?.strays ? strayCommands(row.strays) : [applyRow, ...proposalCommands()]),
    { id: "plan", key: "r", label: t("proposeFolders"), inTools: true, run: making ? undefined : () => askToPlan("organise", "organise") },
    { id: "split", label: t("split"), inTools: true, run: folder && !making ? () => askToPlan("organise", "split") : undefined },
    { id: "merge", label: t("mergeInto"), inTools: true, run: folder && writable ? pickTwin : undefined },
  ];
}

function empty() {
  const { error, plan } = state.organise;
  if (error) return explain(error);
  return plan ? whyEmpty(t(plan.edited || plan.batch ? "noProposalLeft" : "noProposals", messages(plan.messages)), state.account) : t("noPlanWaits");
}

/** @type {View} */
export const organise = {
  title: "stepFolders",
  rows,
  commands,
  empty,
  enter: () => (state.organise.isOpening = !state.organise.making),
  making: () => makingOf("organise"),
  note: () => planNote("organise"),
};
