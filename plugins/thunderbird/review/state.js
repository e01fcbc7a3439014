// All that the page knows. Change it, and then call redraw, or rebuild if rows come or go.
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
  result: { text: "", problems: [] },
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

export function remember() {
  const undos = state.undos.filter((one) => !one.filed.length).slice(-REMEMBERED_UNDOS);
  sessionStorage.setItem("page", JSON.stringify({ view: state.view, account: state.account, undos }));
}

/** @param {string} account @param {string} folder @param {string} id */
export const keyOf = (account, folder, id) => `${account}\n${folder}\n${id}`;

/** @param {string} account */
export const takesChanges = (account) => Boolean(state.accounts?.find((one) => one.account === account)?.movable);
