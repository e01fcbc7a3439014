// A question about a group of the heap's mail, the answers so far, and how much they have settled.
import { alwaysLabel, originOf } from "../../../common/rules.js";
import { byline, day, explain, messages, number, t } from "../../../common/text.js";
import { h } from "../../../vendor/preact.js";
import { giveAnswer, inWords, takeBackAnswer } from "../../answers.js";
import { isOpenTopic, pickFolder } from "../../commands.js";
import { commandButton, progress } from "../../parts/controls.js";
import { bodyText, fromTheTop, members } from "../../parts/reader.js";
import { state } from "../../state.js";
import { addRule, composeRule } from "../../telling.js";
import { whyEmpty } from "../rows.js";

const MOST_SUGGESTIONS = 9;

/** @param {string} path */
const exists = (path) => state.folders.some(({ account, folder }) => account === state.account && folder === path);

/** One click answers with the best folder, and makes that the rule for its sender. @param {string} account @param {Question} question @returns {Command} */
function ruleCommand(account, question) {
  const [origin, [into]] = [originOf(question.from, question.list_id), question.suggestions];
  if (!origin || !isOpenTopic(account, into)) return { id: "other-rule", key: "w", label: t("newRule"), isLesser: true, run: () => composeRule(account, { ...origin }) };
  const run = () => {
    giveAnswer(question, "folder", into);
    addRule(account, { ...origin, into });
  };
  return { id: "always", key: "w", label: alwaysLabel(origin, into), isLesser: true, run };
}

/** @param {Questions} questions @param {Question} question @returns {Command[]} */
function answerCommands({ account, folder, answers }, question) {
  const { suggestions, new_folder: offered, stands_for: count } = question;
  const also = answers.flatMap((reply) => reply.into ?? []);
  const picker = { account, without: folder, creates: true, also, choose: (/** @type {string} */ into) => giveAnswer(question, "folder", into) };
  const name = () => pickFolder({ ...picker, title: t("nameFolder", messages(count)), isNaming: true }, offered ?? "");
  /** @type {Command[]} */
  const commands = [
    ...suggestions.slice(0, MOST_SUGGESTIONS).map((into, at) => {
      return { id: `answer-${at + 1}`, key: String(at + 1), label: exists(into) ? into : t("toBeMade", into), run: () => giveAnswer(question, "folder", into) };
    }),
    { id: "answer-new", key: "n", label: offered ? t("newFolderNamed", offered) : t("newFolderUnnamed"), run: name },
    { id: "answer-pick", key: "v", label: t("anotherFolder"), run: () => pickFolder({ ...picker, title: t("pickFor", messages(count)) }) },
    { id: "answer-leave", key: "k", label: t(count > 1 ? "leaveThem" : "leave"), isLesser: true, run: () => giveAnswer(question, "leave") },
    { id: "answer-apart", key: "d", label: t("notTogether"), isLesser: true, run: count > 1 ? () => giveAnswer(question, "apart") : undefined },
    { id: "answer-skip", key: "s", label: t("skip"), isLesser: true, run: () => giveAnswer(question, "skip") },
    ruleCommand(account, question),
  ];
  return commands.map((command) => ({ ...command, inPane: true, isBulk: true }));
}

/** @returns {Command[]} */
function commands() {
  const { questions, sending } = state.asking;
  const last = questions?.answers.find((reply) => !reply.moved);
  /** @type {Command[]} */
  const all = [
    ...(questions?.question ? answerCommands(questions, questions.question) : []),
    ...(last ? [{ id: "take-back", key: "u", label: t("takeBackLast"), inResult: true, isBulk: true, run: () => takeBackAnswer(last) }] : []),
  ];
  return sending ? all.map((command) => ({ ...command, run: undefined })) : all;
}

/** @param {Questions} questions */
function standing({ messages: total, settled, more, question }) {
  return h(
    "div",
    { id: "standing" },
    h("progress", { max: total, value: settled, "aria-labelledby": "settled" }),
    h("p", {}, h("b", { id: "settled" }, t("settled", number(settled), messages(total))), question && ` ${more ? t("tenMore", number(more)) : t("littleMore")}`),
    h("p", { class: "quiet" }, t("nothingMovesYet"), h("span", { class: "wide" }, ` ${t("stopAnyTime")}`)),
  );
}

/** @param {Question} question @param {Command[]} all */
function drawQuestion(question, all) {
  const { id, stands_for: count, senders, first, last, others } = question;
  const who = senders.map(({ name, messages: sent }) => `${name} (${number(sent)})`).join(", ");
  const when = [...new Set([day(first), day(last)])].filter(Boolean).join(" – ");
  const buttons = (/** @type {boolean} */ lesser) => all.filter((command) => command.inPane && Boolean(command.isLesser) === lesser).map((command) => commandButton(command));
  return [
    h("h2", { id: "question", "aria-live": "polite", "data-id": id }, count > 1 ? t("whereDoTheyGo", number(count - 1)) : t("whereDoesItGo")),
    h("div", { class: "choices" }, h("div", { class: "row" }, buttons(false)), h("div", { class: "row lesser" }, buttons(true))),
    h(
      "div",
      { key: `${id} ${count}`, class: "shown", tabIndex: 0, ref: fromTheTop },
      h("div", { class: "letter" }, h("h3", { dir: "auto" }, question.subject || t("noSubject")), h("p", { class: "quiet" }, byline(question)), bodyText(question.text)),
      count > 1 && h("div", { id: "group" }, h("h3", {}, t("likeIt")), h("p", { class: "quiet", dir: "auto" }, [who && t("fromWhom", who), when].filter(Boolean).join(" · ")), members(others, count - 1)),
    ),
  ];
}

/** @param {Reply} reply */
function drawAnswer(reply) {
  const subject = reply.subject || t("noSubject");
  const button = h("button", { type: "button", "aria-label": t("takeBackAbout", subject), onClick: () => takeBackAnswer(reply) }, t("takeBack"));
  return h(
    "li",
    { key: `${reply.id} ${reply.answer}` },
    h("span", { class: "grow" }, h("b", { class: reply.into ? "target" : undefined }, inWords(reply)), h("span", { class: "quiet", dir: "auto" }, subject)),
    reply.moved ? h("span", { class: "quiet" }, t("youMovedIt")) : button,
  );
}

/** @param {Command[]} all @returns {Card} */
function card(all) {
  const { questions, error } = state.asking;
  if (!questions) return { main: h("p", { id: "empty", class: "empty", role: "status" }, error ? explain(error) : progress({ text: t("findingQuestions") })) };
  const { question, answers, folder, messages: total } = questions;
  const toPlan = all.filter((command) => command.id === "step-sort").map((step) => commandButton({ ...step, id: "to-plan", label: t("lookAtPlan"), primary: true }));
  const over = total ? [h("h2", { id: "question" }, t("noQuestionLeft")), h("p", {}, toPlan)] : h("p", { id: "empty", class: "empty" }, whyEmpty(t("heapIsEmpty", folder), state.account));
  return {
    head: total > 0 && standing(questions),
    main: [error && !state.trouble && h("p", { class: "notice" }, explain(error)), question ? drawQuestion(question, all) : over],
    side: answers.length > 0 && [h("h2", {}, t("yourAnswers", number(answers.length))), h("ul", { id: "answers" }, answers.map(drawAnswer))],
  };
}

/** @type {View} */
export const questions = { title: "stepQuestions", rows: () => [], commands, card, empty: () => "" };
