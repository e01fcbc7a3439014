// Thunderbird's folders, and which of mailaudit's each is.
import { about } from "./bridge.js";
import { ask, settings } from "./settings.js";

/** On a server with the INBOX. prefix, Thunderbird shows every folder there. @param {{path: string}[]} folders */
const areUnderInbox = (folders) => folders.filter((folder) => folder.path.startsWith("/INBOX/")).length > folders.length / 2;

/** Thunderbird writes INBOX, however the server spells it. @param {string} path */
const withCapitalInbox = (path) => path.replace(/^inbox(?=\/|$)/i, "INBOX");

/** Proton Bridge makes folders only under Folders, which like Labels holds no mail itself. @param {string} accountId */
async function protonRoot(accountId) {
  const containers = await messenger.folders.query({ accountId, isRoot: false, canAddMessages: false });
  return containers.some(({ path }) => path === "/Labels") ? containers.find(({ path }) => path === "/Folders") : undefined;
}

/** With the parents that it lacks. Returns its id. @param {string} accountId @param {string} path */
export async function createFolder(accountId, path) {
  const [[root], all] = await Promise.all([true, false].map((isRoot) => messenger.folders.query({ accountId, isRoot })));
  const proton = await protonRoot(accountId);
  let parent = proton ?? ((areUnderInbox(all) && all.find((folder) => folder.path === "/INBOX")) || root);
  for (const name of (proton ? path.replace(/^Folders\//, "") : path).split("/")) {
    const children = await messenger.folders.getSubFolders(parent.id ?? "", false);
    parent = children.find((child) => child.name === name) ?? (await messenger.folders.create(parent.id ?? "", name));
  }
  return parent.id ?? "";
}

/**
 * The folders that can take mail, labelled with their full paths.
 * @param {string} accountId
 * @returns {Promise<(Destination & {path: string})[]>}
 */
export async function destinations(accountId) {
  const [all, open] = await Promise.all([
    messenger.folders.query({ accountId, isRoot: false }),
    messenger.folders.query({ accountId, isRoot: false, canAddMessages: true, isVirtual: false }),
  ]);
  const names = new Map(all.map((folder) => [folder.path, folder.name]));
  const underInbox = areUnderInbox(all);
  return open.map(({ id = "", path }) => {
    const levels = path.split("/").slice(1);
    const labels = levels.map((level, at) => names.get(`/${levels.slice(0, at + 1).join("/")}`) ?? level);
    return { id, path, label: labels.slice(underInbox && path.startsWith("/INBOX/") ? 1 : 0).join("/") };
  });
}

/**
 * Thunderbird may keep the server's prefix or hide a leading directory, and may or may not decode names.
 * The reading that explains the most folders is the account's.
 * @param {(Destination & {path: string})[]} folders @param {ServerFolder[]} known
 */
export function matched(folders, known) {
  const byPath = new Map(folders.map((folder) => [folder.path, folder]));
  const tops = new Set(known.filter((server) => server.folder.includes("/")).map((server) => server.encoded.split("/")[0]));
  /** @type {((path: string) => string)[]} */
  const readings = [
    (path) => `/${path}`,
    (path) => `/INBOX/${path}`,
    ...[...tops].map((top) => (/** @type {string} */ path) => (path.startsWith(`${top}/`) ? path.slice(top.length) : "")),
  ];
  const matches = readings.map((read) => {
    const paths = new Map();
    for (const { folder, encoded } of known) {
      const spellings = [encoded, folder].flatMap((path) => [path, withCapitalInbox(path)]);
      const inbox = withCapitalInbox(folder) === "INBOX" ? byPath.get("/INBOX") : undefined;
      const found = inbox ?? spellings.map((path) => byPath.get(read(path))).find(Boolean);
      if (found) paths.set(found.id, folder);
    }
    return paths;
  });
  const best = matches.reduce((a, b) => (b.size > a.size ? b : a));
  return folders.map((folder) => ({ ...folder, known: best.get(folder.id) }));
}

/** @param {string} accountId @param {string} account mailaudit's name for it */
export async function knownDestinations(accountId, account) {
  const [folders, known] = await Promise.all([destinations(accountId), ask(about("folders", account), undefined, 10)]);
  return matched(folders, known);
}

/** @param {string} account mailaudit's name for it @returns {Promise<Destination[]>} */
export async function destinationsOf(account) {
  const { accounts } = await settings();
  const accountId = Object.keys(accounts).find((id) => accounts[id] === account);
  return accountId ? knownDestinations(accountId, account) : [];
}
