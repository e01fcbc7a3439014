// Changing the daemon's settings, and connecting Thunderbird.
import { BridgeError } from "../common/bridge.js";
import { explain, t } from "../common/text.js";
import { ask, host } from "./host.js";
import { refresh } from "./load.js";
import { inTurn } from "./queue.js";
import { complain, redraw, state } from "./state.js";

/** The page then shows what is in force, whatever was asked for. @param {string} path @param {object} body @param {string} said */
export function change(path, body, said = t("saved")) {
  state.editing++;
  state.latest = undefined;
  state.result = { texts: [], problems: [] };
  redraw();
  return inTurn(async () => {
    const problem = await ask(path, body, 30).then(() => "", explain);
    await refresh();
    state.result = problem ? { texts: [], problems: [problem] } : { texts: [said], problems: [] };
    state.editing--;
    redraw();
    return !problem;
  });
}

/** @param {string} code @param {boolean} allow */
export const confirmConnection = (code, allow) => change("connections/confirm", { code, allow }, t(allow ? "didConnect" : "didRefuse"));

export async function saveAddon() {
  try {
    const response = await fetch("/api/v1/addon", { headers: { Authorization: `Bearer ${(await host.pairing())?.token}` } });
    if (!response.ok) throw new BridgeError(t("linkUsedUp"), response.status);
    const href = URL.createObjectURL(new Blob([await response.arrayBuffer()], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: "mailaudit.xpi" }).click();
  } catch (error) {
    complain(error instanceof BridgeError ? error : t("daemonDown"));
  }
}
