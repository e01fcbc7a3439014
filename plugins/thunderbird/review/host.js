// The same page runs in Thunderbird and, served by the bridge, in a browser.
import { call } from "../common/bridge.js";
import { inThunderbird } from "../common/text.js";

/** @returns {Promise<Host>} */
async function thunderbird() {
  const [{ file, open }, { settings }] = await Promise.all([import("../common/messages.js"), import("../common/settings.js")]);
  return { file, open, pairing: async () => (await settings()).pairing, changed: () => messenger.runtime.sendMessage({ type: "changed" }) };
}

/** @returns {Promise<Host>} */
async function browser() {
  const port = Number(location.port);
  const offered = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  const session = offered && (await call({ port, token: offered }, "session", {}).catch(() => undefined));
  if (session) sessionStorage.setItem("token", session.token);
  const token = sessionStorage.getItem("token");
  return { pairing: async () => (token ? { port, token } : undefined), changed() {} };
}

export const findHost = inThunderbird ? thunderbird : browser;
