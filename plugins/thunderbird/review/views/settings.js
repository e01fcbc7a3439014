// The accounts, filing by itself, the digest, the service, and what is connected.
import { inThunderbird, moment, someFolders, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { choice } from "../parts/controls.js";
import { folderTicks } from "../parts/folders.js";
import { change, saveAddon } from "../settings.js";
import { beginSetup } from "../setup.js";
import { redraw, show, state } from "../state.js";

/** @param {string} label @param {() => unknown} onClick @param {string} [spoken] */
const button = (label, onClick, spoken) => h("button", { type: "button", "aria-label": spoken, onClick }, label);

/** @param {string} label @param {Drawn} control @param {string} [help] */
const setting = (label, control, help) => h("label", { class: "row setting" }, h("span", { class: "grow" }, label, help && h("span", { class: "quiet" }, help)), control);

/** @param {string} title @param {string} line @param {string} label @param {() => unknown} confirm */
const askFirst = (title, line, label, confirm) => show({ kind: "confirmation", title, label, lines: [{ text: line }], confirm });

/** Only what was ticked or unticked here is sent, so a change made elsewhere stays. @param {AccountSettings} settings @param {number} at */
function exclusions({ account, folders, unmatched }, at) {
  const unsaved = state.leavingOut.get(account) ?? new Map();
  const saved = new Set(folders.filter((folder) => folder.excluded).map(({ folder }) => folder));
  const [exclude, include] = [true, false].map((on) => [...unsaved].filter(([folder, tick]) => tick === on && saved.has(folder) !== on).map(([folder]) => folder));
  const drop = () => (state.leavingOut.delete(account), redraw());
  const save = async () => (await change("settings/account", { account, exclude, include })) && drop();
  const ask = () => (exclude.length ? askFirst(t("askLeaveOut", someFolders(exclude)), t("leaveOutMeans"), t("leaveOut"), save) : save());
  const named = [...saved, ...new Set(folders.flatMap((folder) => folder.pattern ?? [])), ...unmatched];
  return h(
    "details",
    {},
    h("summary", {}, `${t("foldersLeftOut")}: ${named.length ? someFolders(named) : t("none")}`),
    folders.length ? folderTicks(`folders-${at}`, folders, (folder) => unsaved.get(folder) ?? saved.has(folder), (folder, on) => state.leavingOut.set(account, unsaved.set(folder, on))) : h("p", { class: "quiet" }, t("foldersNotListed")),
    unmatched.map((entry) => h("p", { class: "row" }, t("matchesNothing", entry), button(t("remove"), () => change("settings/account", { account, include: [entry] }), `${t("remove")}: ${entry}`))),
    h("p", { class: "row" }, h("button", { type: "button", class: "primary save-folders", "aria-disabled": !(exclude.length + include.length), onClick: () => exclude.length + include.length && ask() }, t("saveFolders")), exclude.length + include.length > 0 && [t("notSavedYet"), button(t("cancel"), drop)]),
  );
}

/** @param {AccountSettings} settings @param {number} at */
function drawAccount(settings, at) {
  const { account, where, on_disk, movable, auto_file } = settings;
  const modes = ["off", "read", "new"].map((mode) => /** @type {[string, string]} */ ([mode, t(`auto_${mode}`)]));
  /** A closed list changes with each arrow key, and mail must not move for that. @param {string} mode */
  const choose = (mode) => {
    const save = () => change("settings/account", { account, auto_file: mode });
    return mode === "off" ? save() : askFirst(t("askAutoFile", account), `${t(`auto_${mode}`)}. ${t("autoFileHelp")}`, t("switchOn"), save);
  };
  const remove = () => askFirst(t("askRemove", account), t("removeMeans", account), t("remove"), () => change("settings/remove", { account }, t("didRemove", account)));
  return h(
    "div",
    { key: account, class: "box", role: "group", "aria-label": account },
    h("h3", {}, account, h("span", { class: "quiet" }, ` ${where}`)),
    movable ? setting(t("autoFile"), choice(`auto-file-${at}`, t("autoFile"), modes, auto_file, choose), t("autoFileHelp")) : h("p", { class: "quiet" }, t("onlyRead")),
    exclusions(settings, at),
    !state.daemon?.demo && h("div", { class: "row lesser" }, !on_disk && button(t("signInAgain"), () => beginSetup({ account })), button(t("removeAccount"), remove)),
  );
}

/** @param {DaemonSettings} settings */
function digest({ deliver, smtp_to, at }) {
  /** @type {[string, string][]} */
  const ways = [["imap", t("intoTheInbox")], ["none", t("noDigest")]];
  if (smtp_to) ways.splice(1, 0, ["smtp", t("byMailTo", smtp_to)]);
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onBlur = ({ currentTarget: { value } }) => value && value !== at && change("settings", { at: value });
  /** @param {KeyboardEvent & {currentTarget: HTMLInputElement}} event */
  const onKeyDown = (event) => event.key === "Enter" && onBlur(event);
  /** What is being typed is left alone. @param {HTMLInputElement | null} field */
  const ref = (field) => void (field && field !== document.activeElement && !state.editing && (field.value = at));
  return [
    h("h2", {}, t("digest")),
    setting(t("deliverDigest"), choice("deliver", t("deliverDigest"), ways, deliver, (way) => change("settings", { deliver: way })), t("digestHelp")),
    setting(t("digestAt"), h("input", { id: "at", type: "time", ref, onBlur, onKeyDown })),
  ];
}

/** @param {DaemonSettings} settings */
function computer({ autostart, clients, file }) {
  const onChange = () => change("settings", { autostart: !autostart }, t(autostart ? "wontAutostart" : "willAutostart"));
  const end = (/** @type {DaemonSettings["clients"][number]} */ { id, name }) => askFirst(t("askDisconnect", name), t("disconnectMeans"), t("disconnect"), () => change("connections/end", { client: id }, t("didDisconnect")));
  return [
    h("h2", {}, t("thisComputer")),
    file && setting(t("startWithComputer"), h("input", { id: "autostart", type: "checkbox", checked: autostart, onChange }), t("autostartHelp")),
    !inThunderbird && h("div", { class: "row setting" }, h("span", { class: "grow" }, t("fileInThunderbird"), h("span", { class: "quiet" }, t("addonHelp"))), h("button", { id: "save-addon", type: "button", onClick: saveAddon }, t("saveAddon"))),
    clients.map((client) => h("div", { class: "row setting client" }, h("span", { class: "grow" }, t("connectedSince", client.name, moment(client.created))), button(t("disconnect"), () => end(client), `${t("disconnect")}: ${client.name}`))),
  ];
}

function sheet() {
  const { settings, daemon } = state;
  if (!settings) return !state.trouble && h("p", { class: "empty" }, t("asking"));
  const { file, accounts } = settings;
  return [
    file && [
      h("h2", {}, t("accounts")),
      accounts.map(drawAccount),
      !daemon?.demo && h("p", {}, h("button", { id: "add-account", type: "button", onClick: () => beginSetup({}) }, t("addAccount"))),
      digest(settings),
    ],
    !daemon?.demo && computer(settings),
    h("p", { class: "quiet last-look" }, file ? t("keptInFile", file) : t("noSettingsFile")),
  ];
}

/** @type {View} */
export const settings = { title: "tabSettings", rows: () => [], commands: () => [], empty: () => "", sheet };
