// Adding an account, one question at a time.
import { plainly, t } from "../../common/text.js";
import { h } from "../../vendor/preact.js";
import { progress } from "../parts/controls.js";
import { folderTicks } from "../parts/folders.js";
import { answerSetup, beginSetup, endSetup } from "../setup.js";
import { state } from "../state.js";

/** Once for each question. @param {HTMLElement | null} element */
const focusFirst = (element) => {
  const first = /** @type {HTMLElement | null | undefined} */ (element?.querySelector(".primary[type=button]") ?? element?.querySelector("input:enabled, button"));
  first?.focus();
  if (first instanceof HTMLInputElement && first.type === "text") first.select();
};

/** @param {SetupQuestion} question */
function fields({ kind, default: offered, choices, folders }) {
  const submit = (/** @type {string} */ label) => h("button", { id: "next", type: "submit", class: "primary" }, label);
  if (kind === "choice") {
    const buttons = choices.map((label, at) => h("button", { type: "button", class: at === offered ? "primary" : undefined, onClick: () => answerSetup(at) }, label));
    return h("div", { class: "options" }, buttons);
  }
  if (kind === "folders") {
    const { leftOut } = state.setup;
    return [
      h("p", { class: "quiet" }, t("leaveOutHelp")),
      folderTicks("leave-out", folders, (folder) => leftOut.has(folder), (folder, on) => leftOut[on ? "add" : "delete"](folder)),
      !state.accounts?.length && h("p", { class: "quiet" }, t("digestNote")),
      h("p", {}, submit(t("readTheRest"))),
    ];
  }
  const field = { id: "answer", name: "answer", class: "grow", required: true, spellcheck: false, autocomplete: "off", autocapitalize: /** @type {const} */ ("off"), "aria-labelledby": "question" };
  return h("div", { class: "row" }, kind === "secret" ? h("input", { ...field, type: "password" }) : h("input", { ...field, type: "text", defaultValue: String(offered ?? "") }), submit(t("next")));
}

/** @param {SetupQuestion} question */
function drawQuestion(question) {
  /** @param {SubmitEvent} event */
  const onSubmit = (event) => {
    event.preventDefault();
    const typed = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)).get("answer");
    answerSetup(question.kind === "folders" ? [...state.setup.leftOut] : String(typed));
  };
  return h("form", { key: question.id, ref: focusFirst, onSubmit }, h("h3", { id: "question" }, question.text), fields(question));
}

function sheet() {
  const { step, how, refusal, isSending } = state.setup;
  const [isFirst, isOver] = [!state.accounts?.length, step?.stage === "failed" || step?.stage === "none" || (!step && refusal)];
  const link = (/** @type {string} */ id, /** @type {string} */ label, /** @type {() => unknown} */ onClick) => h("button", { id, type: "button", onClick }, label);
  const isAtTheStart = step?.answers === 0 && !isOver;
  return [
    h("h2", {}, how.account ? t("signInTo", how.account) : t(isFirst ? "welcome" : "addAccount")),
    isFirst && isAtTheStart && h("p", {}, t("welcomeHelp")),
    h("div", { id: "setup-news", class: "quiet", role: "status" }, step?.news.map((line) => h("p", {}, plainly(line)))),
    h("div", { id: "setup-problem", class: "notice", role: "alert" }, [step?.problem, refusal].map((text) => text && h("p", {}, plainly(text)))),
    step?.link && h("p", {}, h("a", { id: "consent", href: step.link, target: "_blank", rel: "noreferrer", ref: focusLink }, t("giveConsent"))),
    step?.question && drawQuestion(step.question),
    !isOver && (isSending || !step?.question) && h("p", {}, progress({ text: t(step?.link ? "awaitingConsent" : "oneMoment") })),
    h(
      "div",
      { class: "row lesser" },
      isAtTheStart && !how.account && link("other-way", t(how.on_disk ? "useAServer" : "useTheDisk"), () => beginSetup({ on_disk: !how.on_disk })),
      !isAtTheStart && link("begin-again", t("beginAgain"), () => beginSetup(how)),
      !isFirst && link("cancel-setup", t("cancel"), endSetup),
    ),
  ];
}

/** @param {HTMLElement | null} element */
const focusLink = (element) => element?.focus();

/** @type {View} */
export const setup = { title: "addAccount", rows: () => [], commands: () => [], empty: () => "", sheet };
