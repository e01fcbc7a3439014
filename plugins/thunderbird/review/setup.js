// Adding an account. The daemon asks the questions of `mailaudit setup`, and keeps them, so a reload or another tab goes on.
import { explain } from "../common/text.js";
import { ask } from "./host.js";
import { refresh } from "./load.js";
import { redraw, remember, state, turnToAccount } from "./state.js";

const AGAIN_MS = 300;
let latest = 0;

/** @param {string} path @param {object} [body] @returns {Promise<void>} */
async function exchange(path, body) {
  const [mine, { setup }] = [++latest, state];
  if (body) Object.assign(setup, { isSending: true, refusal: "" });
  redraw();
  /** @type {SetupStep | undefined} */
  const step = await ask(path, body, 30).catch((error) => void (body && (setup.refusal = explain(error))));
  if (mine !== latest) return;
  if (step && step.question?.id !== setup.step?.question?.id) {
    setup.leftOut = new Set(step.question?.folders.filter((choice) => choice.excluded).map((choice) => choice.folder));
  }
  Object.assign(setup, { step: step ?? setup.step, isSending: false });
  if (step?.stage === "working") setTimeout(() => mine === latest && loadSetup(), AGAIN_MS);
  if (step?.stage === "done") {
    turnToAccount(step.account);
    return endSetup();
  }
  // Another tab may have answered.
  if (!step && body) await loadSetup();
  redraw();
}

export const loadSetup = async () => (state.setup.isSending ? undefined : exchange("setup"));

/** @param {{account?: string, on_disk?: boolean}} how */
export function beginSetup(how = {}) {
  Object.assign(state.setup, { step: undefined, how });
  state.view = "setup";
  state.result = { texts: [], problems: [] };
  remember();
  return exchange("setup", how);
}

/** @param {string | number | string[]} answer */
export function answerSetup(answer) {
  const { step, isSending } = state.setup;
  if (step?.question && !isSending) exchange("setup/answer", { question: step.question.id, answer });
}

export async function endSetup() {
  await exchange("setup/end", {});
  state.view = "home";
  remember();
  await refresh();
}
