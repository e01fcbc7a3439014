// The questions about a heap, and the answers to them. The daemon keeps both, and nothing moves.
import { about } from "../common/bridge.js";
import { t } from "../common/text.js";
import { ask } from "./host.js";
import { inTurn } from "./queue.js";
import { complain, rebuild, remember, state } from "./state.js";

const FIRST_SECONDS = 1800;

/** Equal for equal answers. @param {Questions | undefined} questions */
export const answersIn = (questions) => questions?.answers.map(({ id, answer, into }) => `${id} ${answer} ${into}`).join("\n") ?? "";

/** Until one is chosen, the heap is that of the plan that waits, wherever that was made. @param {Asking} asking */
async function adoptHeap(asking) {
  /** @type {Plan[]} */
  const [plan] = await ask(about("organise", state.account, { kind: "sort" }));
  if (plan && plan.folder !== "INBOX" && asking === state.asking) state.heap = plan.folder;
  remember();
}

/** @param {Asking} asking */
async function fetchQuestions(asking) {
  const { revision, questions: shown } = asking;
  try {
    if (!shown && !state.heap) await adoptHeap(asking);
    /** @type {Questions} */
    const questions = await ask("questions", { account: state.account, folder: state.heap || null }, FIRST_SECONDS);
    // A question is not swapped under the reader's eyes, unless it has been answered elsewhere or the heap has changed.
    const isSame = shown?.question && shown.messages === questions.messages && answersIn(shown) === answersIn(questions);
    if (revision === asking.revision && !isSame) asking.questions = questions;
    asking.error = undefined;
  } catch (error) {
    asking.error = /** @type {Error} */ (error);
  }
  asking.loading = undefined;
  rebuild();
}

export function loadQuestions() {
  const { asking } = state;
  return asking.sending ?? (asking.loading ??= fetchQuestions(asking));
}

/** One at a time, so that a key is never for a question that has not been shown. @param {string} id @param {Reply["answer"] | null} answer @param {string | null} into @param {string} said */
function send(id, answer, into, said) {
  const { asking, account } = state;
  if (asking.sending || !asking.questions) return;
  const { folder } = asking.questions;
  asking.revision++;
  state.editing++;
  asking.sending = inTurn(async () => {
    try {
      asking.questions = await ask("questions/answer", { account, folder, id, answer, into }, FIRST_SECONDS);
      state.result = { texts: [said], problems: [] };
    } catch (error) {
      complain(error);
    }
    asking.sending = undefined;
    state.editing--;
    rebuild();
  });
  rebuild();
}

/** @param {Pick<Reply, "answer" | "into">} reply */
export const inWords = ({ answer, into }) => t(`answer_${answer}`, into ?? "");

/** @param {Question} question @param {Reply["answer"]} answer @param {string | null} into */
export const giveAnswer = ({ id, subject }, answer, into = null) => send(id, answer, into, t("didAnswer", subject || t("noSubject"), inWords({ answer, into })));

/** @param {Reply} reply */
export const takeBackAnswer = ({ id, subject }) => send(id, null, null, t("didTakeBack", subject || t("noSubject")));
