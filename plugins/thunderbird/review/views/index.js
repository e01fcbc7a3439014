// The views, and going from one to another.
import { t } from "../../common/text.js";
import { undo } from "../actions.js";
import { messageCommands } from "../commands.js";
import { refresh } from "../load.js";
import { rebuild, remember, state } from "../state.js";
import { findings } from "./findings.js";
import { history } from "./history.js";
import { organise } from "./organise.js";
import { rules } from "./rules.js";
import { sort } from "./sort.js";

/** @type {Record<ViewName, View>} */
export const VIEWS = { findings, sort, organise, history, rules };

export const view = () => VIEWS[state.view];

/** @param {ViewName} name */
export async function enter(name) {
  Object.assign(state, { view: name, reading: false });
  remember();
  rebuild();
  if (state.accounts) view().enter?.();
  await refresh();
}

/** The first with a key is the one that it runs. @returns {Command[]} */
export function commands() {
  if (!state.accounts) return [];
  const last = state.undos.at(-1);
  const label = !last || last === state.result.undo || state.working ? t("undo") : t("undoWhat", last.text);
  const undoLast = { id: "undo", key: state.view === "history" ? undefined : "u", label, inResult: true, run: () => undo() };
  return [...view().commands(), ...messageCommands(), ...(last || state.working ? [undoLast] : [])];
}
