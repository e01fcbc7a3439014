// The work behind the banner on a message that is a finding.
import { about } from "../common/bridge.js";
import { knownDestinations } from "../common/folders.js";
import { folderId, idOf, mayBe, moveAll, shownIn } from "../common/messages.js";
import { ask, settings } from "../common/settings.js";
import { t } from "../common/text.js";

/** @param {number} tabId */
async function shownFinding(tabId) {
  const [header] = await shownIn(tabId);
  const accountId = header?.folder?.accountId ?? "";
  const account = (await settings()).accounts[accountId];
  if (!account) return undefined;
  /** @type {Findings} */
  const { findings } = await ask(about("findings", account), undefined, 10);
  const same = findings.filter((one) => mayBe(header, one));
  const folders = same.length ? await knownDestinations(accountId, account) : [];
  const here = folders.find((folder) => folder.id === header.folder?.id);
  const id = same.length && (await idOf(header));
  const finding = same.find((one) => one.id === id && one.folder === here?.known);
  return finding && { header, finding, folders };
}

/** @param {number} tabId */
export async function bannerFor(tabId) {
  const { finding } = (await shownFinding(tabId)) ?? {};
  if (!finding) return {};
  // It takes one answer for all its messages.
  if (finding.mishap) return { text: finding.mishap.headline, reason: finding.reason, review: t("review") };
  return {
    text: finding.suggested ? t("bannerMisfiled", finding.suggested) : t("bannerStray"),
    reason: finding.reason,
    move: finding.suggested && t("move"),
    keep: t("keepHere"),
    kept: t("kept"),
  };
}

/** @param {number} tabId */
export async function moveShown(tabId) {
  const shown = await shownFinding(tabId);
  if (shown?.finding.suggested) await moveAll([{ ids: [shown.header.id], folderId: folderId(shown.folders, shown.finding.suggested) }]);
}

/** @param {number} tabId */
export async function keepShown(tabId) {
  const { finding } = (await shownFinding(tabId)) ?? {};
  if (finding) await ask("answers", { account: finding.account, ids: [finding.id] });
}
