// Proposed folders, and folders that could be merged.
import { explain, messages, number, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { moveCommand, pickCommand, pickFolder } from "../commands.js";
import { accountChoice, folderChoice } from "../parts/controls.js";
import { members } from "../parts/reader.js";
import { planFolders } from "../plans.js";
import { askToMerge } from "../questions.js";
import { cursor, isBulk, selection, tick, ticked } from "../selection.js";
import { keyOf, rebuild, redraw, state, takesChanges } from "../state.js";
import { messageRow, stillThere, unreadNote, whyEmpty } from "./rows.js";

/** @param {string} path */
const isAFolder = (path) => state.folders.some((one) => one.account === state.account && one.folder.toLowerCase() === path.toLowerCase());

/** @param {ProposedFolder} proposed @returns {Row[]} */
function proposalRows({ key, name, why, items: proposed }) {
  const typed = state.names.get(key) ?? name;
  const to = typed.trim() || name;
  const items = stillThere(proposed).map((one) => ({ ...one, to }));
  const exists = isAFolder(to);
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => {
    state.names.set(key, currentTarget.value);
    rebuild();
  };
  const pane = () => [
    h("h2", {}, t(exists ? "moreFor" : "newFolder", to)),
    h("label", { class: "row" }, t("folderName"), h("input", { id: "name", class: "grow", type: "text", value: typed, autocomplete: "off", onInput })),
    h("p", { class: "evidence" }, why),
    h("p", { class: "quiet" }, t("proposalHelp")),
    members(items),
  ];
  const row = { key, title: to, aside: exists ? "" : t("new"), line: why, badge: messages(items.length), items, children: () => items.map(messageRow), pane };
  return items.length ? [row] : [];
}

/** The audit's advice on strays. @returns {ProposedFolder[]} */
function forStrays() {
  const { proposals = [], findings = [] } = state.findings ?? {};
  const folders = new Map(findings.map((one) => [`${one.account} ${one.id}`, one.folder]));
  return proposals
    .filter(({ account }) => account === state.account)
    .map(({ account, name, phrases, messages }) => {
      const placed = messages.map((one) => ({ ...one, account, folder: folders.get(`${account} ${one.id}`) ?? "" }));
      const items = placed.map((one) => ({ ...one, key: keyOf(account, one.folder, one.id) }));
      return { key: `strays ${account} ${name}`, name, why: t("straysAbout", phrases.slice(0, 4).join(", ")), items };
    });
}

/** @param {Twins} twins @returns {Row} */
function twinsRow({ folders }) {
  const pane = () => [h("h2", {}, folders.join(" · ")), h("p", { class: "evidence" }, t("twins", ...folders)), h("p", { class: "quiet" }, t("mergeHelp"))];
  return { key: `twins ${folders.join("\n")}`, title: folders.join(" · "), line: t("twinsLine"), items: [], twins: folders, pane };
}

const advice = () => ({ proposals: forStrays(), twins: state.findings?.twins.filter(({ account }) => account === state.account) ?? [] });

function rows() {
  const { proposals, twins } = advice();
  return [...[...(state.organise.plan?.folders ?? []), ...proposals].flatMap(proposalRows), ...twins.map(twinsRow)];
}

function drop() {
  const items = selection();
  tick(items, false);
  for (const { key } of items) state.gone.add(key);
  rebuild();
}

/** @returns {Command[]} */
function commands() {
  const [{ account, organise }, row] = [state, cursor()?.row];
  const [{ folder, making }, writable] = [organise, takesChanges(account)];
  const pickTwin = () => pickFolder({ title: t("mergeTitle", folder), account, without: folder, creates: false, choose: (into) => askToMerge(account, folder, into) });
  /** @type {Command[]} */
  const tools = [
    { id: "plan", key: "r", label: t("proposeFolders"), inTools: true, run: making ? undefined : () => planFolders("organise") },
    { id: "split", label: t("split"), inTools: true, run: folder && !making ? () => planFolders("split") : undefined },
    { id: "merge", label: t("mergeInto"), inTools: true, run: folder && writable ? pickTwin : undefined },
  ];
  if (row?.twins && !selection().length) {
    const both = [row.twins, row.twins.toReversed()];
    return [...both.map(([from, into], at) => ({ id: `merge-${at + 1}`, key: String(at + 1), label: t("mergeOne", from, into), run: writable ? () => askToMerge(account, from, into) : undefined })), ...tools];
  }
  const allExist = [...new Set(selection().map((one) => one.to ?? ""))].every(isAFolder);
  const fill = moveCommand((count) => (count ? t(allExist ? "moveCount" : "createAndMove", number(count)) : t("move")), () => ({ create: true, settled: true }));
  const rename = () => {
    state.reading = true;
    redraw();
    setTimeout(() => /** @type {HTMLInputElement | null} */ (document.getElementById("name"))?.select());
  };
  return [
    { ...fill, run: writable ? fill.run : undefined },
    { id: "rename", key: "n", label: t("rename"), run: row?.children ? rename : undefined },
    pickCommand(),
    { id: "drop", key: "k", label: ticked().length ? t("dropTicked", number(ticked().length)) : t("drop"), isBulk: isBulk(), run: selection().length ? drop : undefined },
    ...tools,
  ];
}

function tools() {
  const { organise } = state;
  return [
    accountChoice(() => Object.assign(organise, { folder: "", plan: undefined, making: undefined, error: undefined })),
    folderChoice(t("inboxAndArchives"), organise.folder, (folder) => Object.assign(organise, { folder })),
  ];
}

function empty() {
  const { error, plan } = state.organise;
  if (error) return explain(error);
  return plan ? whyEmpty(t(plan.items.length ? "noProposalLeft" : "noProposals", messages(plan.looked)), state.account) : t("organiseHelp");
}

/** @type {View} */
export const organise = {
  title: "tabOrganise",
  key: "O",
  rows,
  commands,
  tools,
  empty,
  making: () => state.organise.making,
  note: () => (state.organise.error ? explain(state.organise.error) : unreadNote() || undefined),
  count: () => Object.values(advice()).flat().length,
};
