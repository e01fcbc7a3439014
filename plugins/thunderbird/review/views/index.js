// The views, and going from one to another.
import { messages, t } from "../../common/text.js";
import { messageCommands } from "../commands.js";
import { refresh } from "../load.js";
import { askToUndo } from "../confirm.js";
import { rebuild, remember, state, takesChanges } from "../state.js";
import { describe, nextToUndo, skip } from "../undo.js";
import { gatherByRule } from "../telling.js";
import { find } from "./find.js";
import { findings } from "./findings.js";
import { history } from "./history.js";
import { home } from "./home.js";
import { rules } from "./rules.js";
import { settings } from "./settings.js";
import { setup } from "./setup.js";
import { check } from "./sort/check.js";
import { organise } from "./sort/folders.js";
import { sort } from "./sort/plan.js";
import { questions } from "./sort/questions.js";
import { hasSteps, isStep, stepCommands } from "./sort/steps.js";

/** @type {Record<ViewName, View>} */
const VIEWS = { home, setup, settings, findings, questions, sort, check, organise, find, history, rules };

/** @type {{name: ViewName, title: string, key: string, count?: View["count"]}[]} */
export const TABS = [
  { name: "home", title: "tabHome", key: "O" },
  { name: "findings", title: "tabFindings", key: "F", count: findings.count },
  { name: "sort", title: "tabSort", key: "S" },
  { name: "find", title: "tabFind", key: "G" },
  { name: "history", title: "tabHistory", key: "H" },
  { name: "rules", title: "tabRules", key: "R", count: rules.count },
  { name: "settings", title: "tabSettings", key: "E" },
];

export const view = () => VIEWS[state.view];

/** @param {ViewName} name */
export async function enter(name) {
  if (view().sheet && !state.working) state.result = { texts: [], problems: [] };
  Object.assign(state, { view: name, reading: false });
  if (isStep()) state.step = /** @type {StepName} */ (name);
  remember();
  view().enter?.();
  rebuild();
  await refresh();
}

/** Sort opens at the step where it was left. @param {ViewName} name */
export const enterTab = (name) => enter(name === "sort" && !state.selected ? state.step : name);

/** It says what it takes back, unless that is all that stands beside it. @param {boolean} hasKey @returns {Command[]} */
function undoCommands(hasKey) {
  const done = nextToUndo();
  const { text = "", moved = 0 } = done ? describe(done) : {};
  const isBeside = hasKey && done === state.latest && (state.working || state.result.texts.length === 1);
  const label = !text || isBeside ? t("undo") : t("undoWhat", text);
  /** @type {Command[]} */
  const commands = [{ id: "undo", key: hasKey ? "u" : undefined, label, inResult: true, isBulk: moved > 1 || Boolean(done?.edit), run: done && (() => askToUndo(done)) }];
  if (done?.hasResisted) commands.push({ id: "skip-undo", label: t("skipUndo"), inResult: true, run: () => skip(done) });
  return done || state.working ? commands : [];
}

/** @returns {Command[]} */
function gatherOffer() {
  const rule = state.toGather;
  return rule && takesChanges(rule.account) ? [{ id: "gather-now", label: t("gatherNow", messages(rule.to_gather)), inResult: true, run: () => gatherByRule(rule) }] : [];
}

/** The first with a key is the one that it runs. @returns {Command[]} */
export function commands() {
  // An Undo beside “Saved” would seem to be about the setting.
  if (!state.accounts?.length || view().sheet) return [];
  const own = view().commands();
  return [...own, ...(hasSteps() ? stepCommands(enter) : []), ...messageCommands(), ...gatherOffer(), ...undoCommands(!own.some((command) => command.key === "u"))];
}
