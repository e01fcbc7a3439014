// The findings: a row for each mishap, thread or single message.
import { messages, number, percent, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { keepCommand, moveCommand, pickCommand, ruleCommand } from "../commands.js";
import { audit } from "../load.js";
import { members } from "../parts/reader.js";
import { cursor, ticked } from "../selection.js";
import { accountNote, keyOf, state } from "../state.js";
import { messageRow, whyEmpty } from "./rows.js";

// What Thunderbird has moved, the daemon sees only at its next sync.
const SEEN_WITHIN_MS = 20_000;

function threads() {
  const items = (state.findings?.findings ?? [])
    .map((finding) => ({ ...finding, key: keyOf(finding.account, finding.folder, finding.id), to: finding.suggested ?? undefined, evidence: finding }))
    .filter((item) => Date.now() - (state.justFiled.get(item.key) ?? 0) > SEEN_WITHIN_MS);
  return Map.groupBy(items, (item) => `finding\n${keyOf(item.account, item.folder, item.finding)}`);
}

/** @returns {Row[]} */
function rows() {
  return [...threads()].map(([key, items]) => {
    const lead = items.find((item) => item.id === item.finding) ?? items[0];
    const shared = {
      key,
      items: [lead, ...items.filter((item) => item !== lead)],
      children: items.length > 1 ? () => items.map(messageRow) : undefined,
      line: `${accountNote(lead.account)}${lead.folder}${lead.to ? "" : ` → ${t("fitsNoFolder")}`}`,
      target: lead.to,
    };
    const { mishap } = lead;
    if (!mishap) {
      const badge = [items.length > 1 && messages(items.length), percent(lead.confidence)].filter(Boolean).join(" · ");
      return { ...messageRow(lead), ...shared, badge };
    }
    const pane = () => [h("h2", {}, mishap.headline), h("p", { class: "evidence" }, h("b", {}, mishap.question), ` ${lead.reason}`), members(items)];
    return { ...shared, title: mishap.headline, badge: messages(items.length), alarming: Boolean(lead.cause), pane };
  });
}

function commands() {
  const whole = !ticked().length && !cursor()?.row.message ? cursor()?.row.items[0]?.evidence : undefined;
  /** @param {string} single @param {string} several */
  const counted = (single, several) => (/** @type {number} */ count) => (count > 1 || ticked().length ? t(several, number(count)) : t(single));
  return [
    moveCommand(counted("move", whole?.cause ? "putBack" : "moveCount")),
    pickCommand(),
    keepCommand(whole ? () => t(whole.cause ? "meantIt" : "leaveThese") : counted("keepHere", "keepCount")),
    ...(whole ? [] : [ruleCommand("sender"), ruleCommand("pair")]),
    { id: "audit", key: "r", label: t(state.auditing ? "auditing" : "auditNow"), inTools: true, run: state.auditing ? undefined : audit },
  ];
}

function empty() {
  const accounts = state.accounts ?? [];
  if (accounts.some((status) => status.needs_folders)) return t("needsFolders");
  const obstacle = accounts.some((status) => !status.last_audit) ? t("notAuditedYet") : accounts.find((status) => status.obstacle)?.obstacle;
  return whyEmpty(obstacle ?? t("nothingToReview"));
}

/** @type {View} */
export const findings = { title: "tabFindings", rows, commands, empty, count: () => state.accounts?.reduce((sum, status) => sum + status.findings, 0) };
