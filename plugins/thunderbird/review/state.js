// All that the page knows. Change it, and then call redraw, or rebuild if rows come or go.
import { explain } from "../common/text.js";

const REMEMBERED_UNDOS = 50;
// The browser stores only a few MB.
const REMEMBERED_IDS = 3000;

/** @returns {ListState} */
const newList = () => ({ cursor: "", index: 0, drawnAt: 0, scroll: 0, ticks: new Set(), open: new Set() });

/** @returns {PlanTab} */
const newTab = () => ({ isOpening: true, revision: 0, unsent: 0 });

/** @returns {Search} */
const newSearch = () => ({ typed: {}, limit: 100, revision: 0 });

/** @type {Partial<Pick<State, "view" | "step" | "account" | "heap" | "planned" | "undos" | "search">>} */
const beforeReload = JSON.parse(sessionStorage.getItem("page") ?? "{}");

/** @type {State} */
export const state = {
  view: location.search === "?home" ? "home" : "findings",
  step: "questions",
  account: "",
  heap: "",
  undos: [],
  search: newSearch(),
  ...beforeReload,
  revision: 0,
  folders: [],
  setup: { how: {}, refusal: "", isSending: false, leftOut: new Set() },
  leavingOut: new Map(),
  lists: { home: newList(), setup: newList(), settings: newList(), findings: newList(), questions: newList(), sort: newList(), check: newList(), organise: newList(), find: newList(), history: newList(), rules: newList() },
  asking: { revision: 0 },
  sort: newTab(),
  organise: newTab(),
  editing: 0,
  batches: new Map(),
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
  if (account !== state.account) Object.assign(state, { account, heap: "", asking: { revision: 0 }, sort: newTab(), organise: newTab(), selected: undefined, search: newSearch() });
  remember();
}

/** @param {string} heap empty for the default */
export function turnToHeap(heap) {
  if (heap !== state.heap) Object.assign(state, { heap, asking: { revision: 0 } });
  remember();
  rebuild();
}

export function remember() {
  const isSmall = (/** @type {Edit} */ { plan, changes }) => plan && (changes.tick ?? changes.untick ?? []).length <= REMEMBERED_IDS;
  const undos = state.undos.filter(({ batches, filed, edit }) => (edit ? isSmall(edit) : batches.length && !filed.length)).slice(-REMEMBERED_UNDOS);
  const { view, step, account, heap, planned } = state;
  const search = { ...state.search, found: undefined, error: undefined };
  sessionStorage.setItem("page", JSON.stringify({ view, step, account, heap, planned, undos, search }));
}

/** @param {string} account @param {string} folder @param {string} id */
export const keyOf = (account, folder, id) => `${account}\n${folder}\n${id}`;

/** Each account counts its own batches. @param {NamedBatch} named */
export const batchKey = ({ account, batch }) => `${account}\n${batch}`;

export const hasSeveralAccounts = () => (state.accounts?.length ?? 0) > 1;

/** To put before a text: its accounts' names, where there are several. @param {string[]} accounts */
export const accountNote = (...accounts) => (hasSeveralAccounts() && accounts.length ? `${accounts.join(", ")}: ` : "");

/** @param {string} account */
export const takesChanges = (account) => Boolean(statusOf(account)?.movable);

export const statusOf = (account = state.account) => state.accounts?.find((status) => status.account === account);
