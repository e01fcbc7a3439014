import { call } from "./bridge.js";

/** `accounts` has mailaudit's name for each Thunderbird account id; "" for none. */
const DEFAULTS = {
  pairing: /** @type {Pairing | undefined} */ (undefined),
  accounts: /** @type {Record<string, string>} */ ({}),
};

/** @returns {Promise<typeof DEFAULTS>} */
export const settings = async () => ({ ...DEFAULTS, ...(await messenger.storage.local.get()) });

/** @param {Partial<typeof DEFAULTS>} changes */
export const save = (changes) => messenger.storage.local.set(changes);

/** @param {string} path @param {Blob | object} [body] @param {number} [seconds] */
export const ask = async (path, body, seconds) => call((await settings()).pairing, path, body, seconds);
