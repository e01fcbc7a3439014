// Handing the messages that are selected in Thunderbird to the review page, which plans where each goes.
import { about } from "./bridge.js";
import { knownDestinations } from "./folders.js";
import { idOf, messageId } from "./messages.js";
import { ask, settings } from "./settings.js";

const AT_ONCE = 50;

/** @param {number[]} ids */
export const handOver = (ids) => messenger.storage.session.set({ toSort: ids });

/** @param {string} account @param {string} folder @param {Header[]} headers @param {() => Promise<unknown>} sync @returns {Promise<Unfiled[]>} */
async function ranked(account, folder, headers, sync) {
  /** @type {Unfiled[]} */
  const found = await ask("suggest/mirrored", { account, folder, message_ids: headers.map(messageId) });
  const known = new Set(found.map((mail) => mail.message_id));
  // Those that are new, or have no Message-ID of their own, go by their content.
  const others = headers.filter((header) => !known.has(messageId(header)));
  if (!others.length) return found;
  await sync();
  const ids = [];
  for (const header of others) ids.push(await idOf(header));
  return [...found, ...(await ask("suggest/mirrored", { account, folder, ids }))];
}

/** @param {number[]} ids @returns {Promise<Chosen>} */
async function chosenOf(ids) {
  const asked = await Promise.allSettled(ids.map((id) => messenger.messages.get(id)));
  const headers = asked.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const accountId = headers[0]?.folder?.accountId ?? "";
  const account = (await settings()).accounts[accountId];
  /** @type {Promise<unknown> | undefined} */
  let synced;
  const sync = () => (synced ??= ask(about("sync", account, { wait: "true" }), {}, 600));
  /** @type {Chosen["lookUp"]} */
  async function lookUp(progress) {
    /** @type {Map<string, Unfiled>} */
    const found = new Map();
    const byFolder = Map.groupBy(headers, (header) => header.folder?.id);
    let done = 0;
    for (const { id, known } of await knownDestinations(accountId, account)) {
      for (const waiting = byFolder.get(id) ?? []; known && waiting.length; ) {
        const some = waiting.splice(0, AT_ONCE);
        for (const mail of await ranked(account, known, some, sync)) found.set(`${known}\n${mail.id}`, mail);
        progress((done += some.length));
      }
    }
    return [...found.values()];
  }
  return { account, count: ids.length, lookUp };
}

/** @param {(chosen: Chosen) => unknown} take */
export async function watchChosen(take) {
  const look = async () => {
    const { toSort } = await messenger.storage.session.get("toSort");
    if (!toSort) return;
    await messenger.storage.session.remove("toSort");
    take(await chosenOf(toSort));
  };
  messenger.storage.onChanged.addListener((changes) => changes.toSort?.newValue && look());
  await look();
}
