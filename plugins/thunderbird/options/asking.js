// Asking the daemon for a token. The owner confirms on its page, which shows the same code.
import { t } from "../common/text.js";

const AGAIN_MS = 700;
let latest = 0;

/** @param {number} port @param {string} path @param {object} body */
async function post(port, path, body) {
  const asked = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal: AbortSignal.timeout(10_000) };
  const response = await fetch(`http://127.0.0.1:${port}/connect${path}`, asked).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (!response?.ok || !answer) throw new Error(answer?.detail ?? t("daemonDown"));
  return answer;
}

export const stopAsking = () => void latest++;

/** Undefined if it was stopped, or begun again. @param {number} port @param {(code: string) => unknown} showCode @returns {Promise<Pairing | undefined>} */
export async function askForToken(port, showCode) {
  const mine = ++latest;
  for (let secret = ""; mine === latest; await new Promise((resolve) => setTimeout(resolve, AGAIN_MS))) {
    const { verdict, token } = secret ? await post(port, "/collect", { secret }) : { verdict: "forgotten", token: "" };
    if (verdict === "allowed") return { port, token };
    if (verdict === "refused") throw new Error(t("wasRefused"));
    if (verdict === "forgotten") {
      const asked = await post(port, "", {});
      secret = asked.secret;
      if (mine === latest) showCode(asked.code);
    }
  }
  return undefined;
}
