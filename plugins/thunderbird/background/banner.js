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
  const same = findings.filter((candidate) => mayBe(header, candidate));
  const folders = same.length ? await knownDestinations(accountId, account) : [];
  const here = folders.find((folder) => folder.id === header.folder?.id);
  const id = same.length && (await idOf(header));
  const finding = same.find((candidate) => candidate.id === id && candidate.folder === here?.known);
  return finding && { header, finding, folders };
}

/** @param {Finding} finding */
const nameOf = ({ account, folder, id, suggested }) => JSON.stringify([account, folder, id, suggested]);

/** By the time of a click, the tab may show another message, or an audit have chosen another folder. @param {number} tabId @param {string} name */
async function namedFinding(tabId, name) {
  const shown = await shownFinding(tabId);
  if (!shown || nameOf(shown.finding) !== name) throw new Error(t("bannerIsOld"));
  return shown;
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
    finding: nameOf(finding),
  };
}

/** @param {number} tabId @param {string} name */
export async function moveShown(tabId, name) {
  const { header, finding, folders } = await namedFinding(tabId, name);
  if (finding.suggested) await moveAll([{ ids: [header.id], folderId: folderId(folders, finding.suggested) }]);
}

/** @param {number} tabId @param {string} name */
export async function keepShown(tabId, name) {
  const { finding } = await namedFinding(tabId, name);
  await ask("answers", { account: finding.account, ids: [finding.id] });
}
