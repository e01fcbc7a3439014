import { call } from "../common/bridge.js";
import { byId, h, translatePage } from "../common/dom.js";
import { PORT } from "../common/port.js";
import { save, settings } from "../common/settings.js";
import { explain, t } from "../common/text.js";
import { askForToken, stopAsking } from "./asking.js";

const code = byId("code", HTMLInputElement);
const notice = byId("notice", HTMLElement);
const asked = byId("asked", HTMLElement);
const again = byId("ask", HTMLButtonElement);
const LOOPBACK = { origins: ["http://127.0.0.1/*"] };

/**
 * Thunderbird tells add-ons no host or login, only addresses, so this is a guess that the user can correct.
 * @param {messenger.accounts.MailAccount} own @param {messenger.accounts.MailAccount[]} all @param {AccountStatus[]} theirs
 */
function guess(own, all, theirs) {
  const logins = own.identities.flatMap(({ email = "" }) => [email.toLowerCase(), email.toLowerCase().split("@")[0]]);
  const servers = theirs.filter((status) => !status.on_disk);
  const alone = own.type === "imap" && all.filter((other) => other.type === "imap").length === 1 && servers.length === 1;
  const match =
    logins.map((login) => servers.find((status) => status.user.toLowerCase() === login)).find(Boolean) ??
    theirs.find((status) => status.on_disk && status.account.endsWith(`/${own.name}`));
  return (match ?? (alone ? servers[0] : undefined))?.account ?? "";
}

/** @param {Pairing} pairing */
async function connect(pairing) {
  /** @type {{version: string, accounts: AccountStatus[]}} */
  const status = await call(pairing, "status", undefined, 10);
  const [own, { accounts }] = await Promise.all([messenger.accounts.list(false), settings()]);
  const names = status.accounts.map((status) => status.account);
  for (const account of own) {
    if (!["", ...names].includes(accounts[account.id])) accounts[account.id] = guess(account, own, status.accounts);
  }
  await save({ pairing, accounts });
  const rows = own.map((account) => {
    const select = h("select", {}, h("option", { value: "" }, t("noAccount")), ...names.map((value) => h("option", { value }, value)));
    select.value = accounts[account.id];
    select.onchange = () => save({ accounts: Object.assign(accounts, { [account.id]: select.value }) });
    return h("label", { className: "row" }, h("span", { className: "grow" }, account.name), select);
  });
  byId("accounts", HTMLElement).replaceChildren(...rows);
  byId("mapping", HTMLElement).hidden = false;
  asked.hidden = again.hidden = true;
  byId("paired", HTMLElement).textContent = t("paired", status.version);
  messenger.runtime.sendMessage({ type: "changed" });
}

/** It must be asked for while the click is still being handled. */
async function getPermission() {
  const granted = await messenger.permissions.request(LOOPBACK).catch(() => messenger.permissions.contains(LOOPBACK));
  if (!granted) throw new Error(t("needsPermission"));
}

async function pair() {
  const [, port, token] = code.value.trim().match(/^(\d{1,5})-([\w-]{20,})$/) ?? [];
  if (!token) throw new Error(t("badCode"));
  await getPermission();
  await connect({ port: Number(port), token });
  stopAsking();
  code.value = "";
}

/** @param {number} port */
async function askToConnect(port) {
  again.hidden = true;
  notice.replaceChildren();
  const pairing = await askForToken(port, (shown) => {
    asked.querySelector("b")?.replaceChildren(shown);
    asked.hidden = false;
  }).finally(() => (asked.hidden = true));
  if (pairing) await connect(pairing);
}

/** @param {unknown} error */
function complain(error) {
  notice.replaceChildren(explain(error));
  again.hidden = false;
}

translatePage();
code.placeholder = code.ariaLabel = t("pairingCode");
byId("pairing", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  notice.replaceChildren();
  pair().catch(complain);
};
const { pairing } = await settings();
again.onclick = () => getPermission().then(() => askToConnect(PORT)).catch(complain);
if (pairing) connect(pairing).catch((error) => (error.status === 401 ? askToConnect(pairing.port) : Promise.reject(error))).catch(complain);
else if (await messenger.permissions.contains(LOOPBACK)) askToConnect(PORT).catch(complain);
else again.hidden = false;
