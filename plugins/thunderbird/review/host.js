// The same page runs in Thunderbird and, served by the bridge, in a browser.
import { call } from "../common/bridge.js";
import { inThunderbird, loadStrings } from "../common/text.js";

/** @returns {Promise<Host>} */
async function thunderbird() {
  const [{ file, open }, { settings }, { watchChosen }] = await Promise.all([
    import("../common/messages.js"),
    import("../common/settings.js"),
    import("../common/chosen.js"),
  ]);
  const changed = () => messenger.runtime.sendMessage({ type: "changed" });
  return { file, open, watchChosen, changed, pairing: async () => (await settings()).pairing };
}

/** @returns {Promise<Host>} */
async function browser() {
  const port = Number(location.port);
  const offered = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  addEventListener("hashchange", () => location.reload());
  const session = offered && (await call({ port, token: offered }, "session", {}).catch(() => undefined));
  // For every tab of this browser.
  if (session) localStorage.setItem("token", session.token);
  const pairing = async () => {
    const token = localStorage.getItem("token");
    return token ? { port, token } : undefined;
  };
  return { pairing, changed() {} };
}

await loadStrings();
export const host = await (inThunderbird ? thunderbird() : browser());

/** @param {string} path @param {object} [body] @param {number} [seconds] */
export const ask = async (path, body, seconds) => call(await host.pairing(), path, body, seconds);
