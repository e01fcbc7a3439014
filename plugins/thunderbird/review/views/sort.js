// A plan to sort one folder, or the messages selected in Thunderbird: a row for each target and band.
import { explain, messages, number, percent, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { keepCommand, moveCommand, pickCommand } from "../commands.js";
import { accountChoice, choice, folderChoice } from "../parts/controls.js";
import { members } from "../parts/reader.js";
import { planSort } from "../plans.js";
import { allItems, list, tick, ticked } from "../selection.js";
import { state } from "../state.js";
import { messageRow, stillThere, unreadNote, whyEmpty } from "./rows.js";

const BANDS = ["sure", "likely", "noIdea", "stays"];

/** @param {Item} item */
const bandOf = (item) => (item.stays ? "stays" : item.to ? (item.sure ? "sure" : "likely") : "noIdea");

/** @returns {Row[]} */
function rows() {
  const all = state.sort.plan?.items ?? [];
  // By the whole plan, so that rows keep their order while they empty.
  const groups = [...Map.groupBy(all, (one) => `${bandOf(one)}\n${one.to ?? ""}`)];
  groups.sort(([, a], [, b]) => BANDS.indexOf(bandOf(a[0])) - BANDS.indexOf(bandOf(b[0])) || b.length - a.length);
  return groups.flatMap(([key, planned]) => {
    const [items, [{ to }], band] = [stillThere(planned), planned, bandOf(planned[0])];
    const title = to ?? t(`${band}Band`);
    const pane = () => [h("h2", {}, title), h("p", { class: "evidence" }, t(`${band}Means`)), members(items)];
    const line = items[0]?.subject;
    return items.length ? [{ key, title, aside: to && t(`${band}Band`), line, badge: messages(items.length), items, children: () => items.map(messageRow), pane }] : [];
  });
}

/** @param {number | null} bar */
const reaching = (bar) => allItems().filter((one) => one.to && (bar === null ? one.sure : (one.confidence ?? 0) >= bar));

function tickToTheBar() {
  list().ticks.clear();
  tick(reaching(state.sort.bar), true);
}

function tools() {
  const { sort } = state;
  const bars = (sort.plan?.bars ?? []).map(({ bar, wrong }) => {
    const which = bar === null ? t("theSureOnes") : t("fromBar", percent(bar));
    const risk = wrong === null ? "" : `, ${t("aboutWrong", percent(Math.max(wrong, 0.01)))}`;
    return /** @type {[string, string]} */ ([String(bar ?? ""), `${which} (${number(reaching(bar).length)}${risk})`]);
  });
  /** @param {string} value */
  const setBar = (value) => {
    sort.bar = value ? Number(value) : null;
    tickToTheBar();
  };
  return [
    accountChoice(() => Object.assign(sort, { folder: "" }) && planSort()),
    folderChoice(t("theInbox"), sort.folder, (folder) => Object.assign(sort, { folder }) && planSort()),
    allItems().length > 0 && bars.length > 0 && choice("bar", t("bar"), bars, String(sort.bar ?? ""), setBar),
  ];
}

function commands() {
  /** @param {string} one @param {string} several */
  const counted = (one, several) => (/** @type {number} */ count) => (count > 1 || ticked().length ? t(several, number(count)) : t(one));
  const [{ bar, making }, count] = [state.sort, reaching(state.sort.bar).length];
  return [
    // Nobody reads each message of a group, so its move is no evidence.
    moveCommand(counted("move", "moveCount"), (items) => ({ unseen: items.length > 1 })),
    pickCommand(),
    keepCommand(counted("leave", "leaveCount")),
    { id: "tick-bar", key: "s", label: count ? t(bar === null ? "tickSure" : "tickThese", number(count)) : t(making ? "tickSureLater" : "noneToTick"), inTools: true, run: count ? tickToTheBar : undefined },
    { id: "plan", key: "r", label: t("sortAgain"), inTools: true, run: making ? undefined : planSort },
  ];
}

function empty() {
  const { error, plan } = state.sort;
  if (error) return explain(error);
  return plan?.obstacle || whyEmpty(t(plan?.items.length ? "allSorted" : "isEmpty", plan?.title ?? ""), state.account);
}

/** @type {View} */
export const sort = {
  title: "tabSort",
  key: "S",
  rows,
  commands,
  tools,
  empty,
  making: () => state.sort.making,
  note: () => state.sort.plan && [t("leftIn", state.sort.plan.title, messages(allItems().length)), unreadNote(), state.sort.plan.obstacle].join(" "),
  enter: () => state.sort.plan ?? state.sort.making ?? planSort(),
};
