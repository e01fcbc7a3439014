// The daemon's API.
import { inThunderbird, plainly, t } from "./text.js";

export class BridgeError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came, so that what was asked for may have been done
   * @param {boolean} needsOptions whether the remedy is on the options page
   */
  constructor(message, status = 0, needsOptions = false) {
    super(message);
    this.status = status;
    this.needsOptions = needsOptions;
  }
}

/** Where the daemon's own sentences stand. Text from mail is left as it is. */
const SENTENCES = ["obstacle", "problem", "problems", "settings_problem", "advice"];

/** @param {string} key @param {unknown} value */
function withoutMarks(key, value) {
  if (!SENTENCES.includes(key)) return value;
  return typeof value === "string" ? plainly(value) : Array.isArray(value) ? value.map(plainly) : value;
}

/**
 * A POST if there is a body.
 * @param {Pairing | undefined} pairing @param {string} path @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function call(pairing, path, body, seconds = 120) {
  const unpaired = new BridgeError(t(inThunderbird ? "notPaired" : "linkUsedUp"), 401, inThunderbird);
  if (!pairing) throw unpaired;
  const raw = body instanceof Blob;
  const origin = inThunderbird ? `http://127.0.0.1:${pairing.port}` : "";
  const response = await fetch(`${origin}/api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${pairing.token}`, "Content-Type": raw ? "message/rfc822" : "application/json" },
    body: raw ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(1000 * seconds),
  }).catch((error) => {
    throw new BridgeError(error.name === "TimeoutError" ? t("daemonStuck", seconds) : t("daemonDown"));
  });
  if (response.status === 401) throw unpaired;
  const answer = await response.text().then((text) => JSON.parse(text, text.includes("`") ? withoutMarks : undefined)).catch(() => {
    throw new BridgeError(t("daemonDown"));
  });
  if (!response.ok) throw new BridgeError(response.status === 502 ? t("serverFailed", answer.detail) : answer.detail, response.status);
  return answer;
}

/** @param {string} path @param {string} account @param {Record<string, string | number | undefined>} query */
export function about(path, account, query = {}) {
  const given = Object.entries({ account, ...query }).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return `${path}?${new URLSearchParams(given)}`;
}
