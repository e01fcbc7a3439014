// The views, and going from one to another.
import { t } from "../../common/text.js";
import { messageCommands } from "../commands.js";
import { refresh } from "../load.js";
import { askToUndo } from "../questions.js";
import { rebuild, remember, state } from "../state.js";
import { describe, nextToUndo, skip } from "../undo.js";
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
  view().enter?.();
  rebuild();
  await refresh();
}

/** It says what it takes back, unless that is all that stands beside it. @returns {Command[]} */
function undoCommands() {
  const done = nextToUndo();
  const { text = "", moved = 0 } = done ? describe(done) : {};
  const isBeside = done === state.latest && (state.working || state.result.texts.length === 1);
  const label = !text || isBeside ? t("undo") : t("undoWhat", text);
  /** @type {Command[]} */
  const commands = [{ id: "undo", key: state.view === "history" ? undefined : "u", label, inResult: true, isBulk: moved > 1 || Boolean(done?.edit), run: done && (() => askToUndo(done)) }];
  if (done?.hasResisted) commands.push({ id: "skip-undo", label: t("skipUndo"), inResult: true, run: () => skip(done) });
  return done || state.working ? commands : [];
}

/** The first with a key is the one that it runs. @returns {Command[]} */
export const commands = () => (state.accounts ? [...view().commands(), ...messageCommands(), ...undoCommands()] : []);
