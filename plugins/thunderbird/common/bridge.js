// The daemon's API.
import { inThunderbird, t } from "./text.js";

export class BridgeError extends Error {
  /** @param {string} message @param {boolean} needsOptions whether the remedy is on the options page */
  constructor(message, needsOptions = false) {
    super(message);
    this.needsOptions = needsOptions;
  }
}

/**
 * A POST if there is a body.
 * @param {Pairing | undefined} pairing @param {string} path @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function call(pairing, path, body, seconds = 120) {
  const unpaired = new BridgeError(t(inThunderbird ? "notPaired" : "linkUsedUp"), inThunderbird);
  if (!pairing) throw unpaired;
  const raw = body instanceof Blob;
  const origin = inThunderbird ? `http://127.0.0.1:${pairing.port}` : "";
  const response = await fetch(`${origin}/api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${pairing.token}`, "Content-Type": raw ? "message/rfc822" : "application/json" },
    body: raw ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(1000 * seconds),
  }).catch(() => {
    throw new BridgeError(t("daemonDown"));
  });
  if (response.status === 401) throw unpaired;
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new BridgeError(answer.detail ?? t("daemonDown"));
  return answer;
}

/** @param {string} path @param {string} account */
export const about = (path, account) => `${path}?account=${encodeURIComponent(account)}`;
