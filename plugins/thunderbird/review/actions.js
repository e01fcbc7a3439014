// What the page's buttons do. Each action says what it did, and how to take it back.
import { call } from "../common/bridge.js";
import { t } from "../common/text.js";

/** @typedef {{text: string, problems?: string[], undo?: () => Promise<unknown>}} Done */

export class Actions {
  /** @type {AccountStatus[]} */
  accounts = [];
  /** Moved by Thunderbird, which the daemon sees only after its next sync. @type {Map<string, number>} */
  #filed = new Map();

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /** @param {string} path @param {object} [body] */
  async ask(path, body) {
    return call(await this.host.pairing(), path, body);
  }

  /** @param {{id: string}} mail */
  isJustFiled = (mail) => Date.now() - (this.#filed.get(mail.id) ?? 0) < 20_000;

  /** @param {string} account */
  isReadOnly = (account) => this.accounts.some((one) => one.account === account && !one.movable);

  /** @param {string} account */
  canMove = (account) => Boolean(this.host.file) || !this.isReadOnly(account);

  /** @param {Finding[]} findings @param {"message" | "sender" | "pair"} keep @returns {Promise<Done>} */
  async keep(findings, keep = "message") {
    /** @param {boolean} forget */
    const send = async (forget) => {
      for (const [account, ids] of idsByAccount(findings)) await this.ask("answers", { account, ids, keep, forget });
    };
    await send(false);
    return { text: counted("kept", findings.length), undo: () => send(true) };
  }

  /**
   * The daemon moves on the server, which works for folders that the mail client has never opened.
   * @param {(Placed & {to: string})[]} items
   * @returns {Promise<Done>}
   */
  async move(items, { create = false, byClient = false } = {}) {
    /** @type {Map<string, typeof items>} */
    const groups = new Map();
    /** @param {string} account */
    const clientMoves = (account) => Boolean(this.host.file) && (byClient || this.isReadOnly(account));
    for (const item of items) {
      const key = (clientMoves(item.account) ? [item.account] : [item.account, item.folder, item.to]).join("\n");
      groups.set(key, [...(groups.get(key) ?? []), item]);
    }
    /** @type {{account: string, batch: number}[]} */
    const batches = [];
    const problems = [];
    let moved = 0;
    for (const group of groups.values()) {
      const { account, folder, to } = group[0];
      try {
        if (this.host.file && clientMoves(account)) {
          const filed = await this.host.file(group);
          for (const item of filed.moved) this.#filed.set(item.id, Date.now());
          moved += filed.moved.length;
          problems.push(...filed.problems);
          continue;
        }
        /** @type {Moved[]} */
        const results = await this.ask("moves", { account, source: folder || null, to, create, ids: group.map((item) => item.id) });
        const batch = results.find((one) => one.batch)?.batch;
        if (batch) batches.push({ account, batch });
        moved += results.filter((one) => one.batch).length;
        problems.push(...problemsIn(results));
      } catch (error) {
        // What was moved before it must stay undoable.
        problems.push(error instanceof Error ? error.message : String(error));
      }
    }
    const undo = async () => {
      const failures = [];
      for (; batches.length; batches.pop()) failures.push(...problemsIn(await this.ask("undo", batches.at(-1))));
      if (failures.length) throw new Error(failures.join("\n"));
    };
    const hint = moved && !batches.length ? ` ${t("undoInThunderbird")}` : "";
    return { text: counted("moved", moved) + hint, problems, undo: batches.length ? undo : undefined };
  }
}

/** @param {Moved[]} results */
const problemsIn = (results) => results.flatMap((one) => (one.problem ? [t(one.unconfirmed ? "notConfirmed" : "notMoved", one.subject, one.problem)] : []));

/** @param {"moved" | "kept"} verb @param {number} count */
const counted = (verb, count) => (count === 1 ? t(`${verb}One`) : t(`${verb}Many`, count));

/** @param {Finding[]} findings */
function idsByAccount(findings) {
  /** @type {Map<string, string[]>} */
  const ids = new Map();
  for (const { account, id } of findings) ids.set(account, [...(ids.get(account) ?? []), id]);
  return ids;
}
