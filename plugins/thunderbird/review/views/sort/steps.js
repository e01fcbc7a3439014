// The head of the Sort tab: the heap, and the steps from the first question to folders for the rest.
import { number, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { pickFolder } from "../../commands.js";
import { refresh } from "../../load.js";
import { accountChoice, commandButton } from "../../parts/controls.js";
import { state, turnToHeap } from "../../state.js";
import { adviceRows } from "./folders.js";

/** @type {[StepName, string, string][]} */
const STEPS = [["questions", "q", "stepQuestions"], ["sort", "p", "stepPlan"], ["check", "c", "stepCheck"], ["organise", "g", "stepFolders"]];

export const isStep = () => STEPS.some(([name]) => name === state.view);
export const hasSteps = () => isStep() && !(state.view === "sort" && state.selected);

/** @param {(name: ViewName) => unknown} enter @returns {Command[]} */
export function stepCommands(enter) {
  const { account, heap, view } = state;
  const byDefault = t(view === "organise" ? "inboxAndArchives" : "theInbox");
  /** @param {string} folder */
  const choose = (folder) => {
    turnToHeap(folder);
    // There the folder may be chosen to be split or merged.
    if (view !== "organise") enter(view === "check" ? "sort" : view);
  };
  const pick = () => pickFolder({ title: t("chooseHeap"), account, without: "", creates: false, isHeap: true, first: view === "organise" ? byDefault : undefined, choose });
  return [
    { id: "heap", key: "h", label: t("heapIs", heap || byDefault), inSteps: true, run: pick },
    ...STEPS.map(([name, key, label]) => ({ id: `step-${name}`, key, label: t(label), inSteps: true, run: () => enter(name) })),
  ];
}

/** @param {Command[]} commands */
export function drawSteps(commands) {
  const [heap, ...steps] = commands.filter((command) => command.inSteps);
  const advised = adviceRows().length;
  const items = steps.map((step) => {
    const count = step.id === "step-organise" && advised > 0 && h("span", { class: "count" }, number(advised));
    return h("li", {}, commandButton({ ...step, isCurrent: step.id === `step-${state.view}` }, count));
  });
  return h("div", { id: "steps", class: "row" }, accountChoice(refresh), commandButton(heap), h("ol", { "aria-label": t("steps") }, items));
}
