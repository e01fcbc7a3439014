// All that the page knows. Change it, and then call redraw, or rebuild if rows come or go.
import { explain } from "../common/text.js";

const REMEMBERED_UNDOS = 50;

/** @returns {ListState} */
const newList = () => ({ cursor: "", index: 0, drawnAt: 0, scroll: 0, ticks: new Set(), open: new Set() });

/** @type {Partial<Pick<State, "view" | "account" | "undos">>} */
const beforeReload = JSON.parse(sessionStorage.getItem("page") ?? "{}");

/** @type {State} */
export const state = {
  view: "findings",
  account: "",
  undos: [],
  ...beforeReload,
  revision: 0,
  folders: [],
  lists: { findings: newList(), sort: newList(), organise: newList(), history: newList(), rules: newList() },
  sort: { folder: "", bar: null },
  organise: { folder: "" },
  names: new Map(),
  gone: new Set(),
  justFiled: new Map(),
  pending: new Set(),
  failures: new Map(),
  undoing: new Set(),
  result: { texts: [], problems: [] },
  reading: false,
  auditing: false,
};

let draw = () => {};
let due = false;

/** @param {() => void} drawer */
export function drawWith(drawer) {
  draw = drawer;
  redraw();
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}

export function rebuild() {
  state.revision++;
  redraw();
}

/** @param {Dialog | undefined} dialog */
export function show(dialog) {
  state.dialog = dialog;
  redraw();
}

/** @param {unknown} error */
export function complain(error) {
  state.result = { texts: [], problems: [explain(error)] };
  redraw();
}

/** No plan or folder of one account is left standing under another's name. @param {string} account */
export function turnToAccount(account) {
  if (account !== state.account) Object.assign(state, { account, sort: { folder: "", bar: null }, organise: { folder: "" } });
  remember();
}

export function remember() {
  const undos = state.undos.filter((done) => done.batches.length && !done.filed.length).slice(-REMEMBERED_UNDOS);
  sessionStorage.setItem("page", JSON.stringify({ view: state.view, account: state.account, undos }));
}

/** @param {string} account @param {string} folder @param {string} id */
export const keyOf = (account, folder, id) => `${account}\n${folder}\n${id}`;

export const hasSeveralAccounts = () => (state.accounts?.length ?? 0) > 1;

/** To put before a text: its accounts' names, where there are several. @param {string[]} accounts */
export const accountNote = (...accounts) => (hasSeveralAccounts() && accounts.length ? `${accounts.join(", ")}: ` : "");

/** @param {string} account */
export const takesChanges = (account) => Boolean(state.accounts?.find((one) => one.account === account)?.movable);
