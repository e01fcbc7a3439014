"""Setup's dialogue for a client that comes and goes. Setup runs in a thread, which waits for each answer."""

import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from mailaudit.admin.exclusions import FolderChoice
from mailaudit.errors import UsageError, describe_error
from mailaudit.views.row import Row, described

# It may hold a password meanwhile.
ANSWER_SECONDS = 1800
# A client is told of the next question at once if it comes so soon, and else has to ask again.
NEXT_SECONDS = 1.5

SetupAnswer = str | int | list[str]


@dataclass(frozen=True)
class SetupQuestion(Row):
    kind: Annotated[
        Literal["text", "secret", "choice", "folders"],
        described("The answer is a text, a text, the index of a choice, or the folders to leave out"),
    ]
    text: str
    default: str | int | None = None
    choices: list[str] = field(default_factory=list)
    folders: list[FolderChoice] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class SetupStep(Row):
    stage: Literal["none", "working", "asking", "failed", "done"] = "none"
    answers: Annotated[int, described("How many have been given")] = 0
    news: Annotated[list[str], described("Since the last answer")] = field(default_factory=list)
    problem: str = ""
    question: SetupQuestion | None = None
    link: Annotated[str, described("A page on which the owner is to give consent")] = ""
    account: Annotated[str, described("Its name, once it is done")] = ""


class _Abandoned(BaseException):
    pass


class Conversation:
    prompts, redirects_secrets = True, False

    def __init__(self, run: Callable[["Conversation"], str]) -> None:
        """run: returns the name of the account."""
        self._step, self._changed = SetupStep("working"), threading.Condition()
        self._answers: list[SetupAnswer] = []
        threading.Thread(target=self._run, args=(run,), daemon=True).start()

    def step(self) -> SetupStep:
        with self._changed:
            self._changed.wait_for(lambda: self._step.stage != "working", NEXT_SECONDS)
            return self._step

    def answer(self, question_id: str, answer: SetupAnswer) -> None:
        with self._changed:
            if not (question := self._step.question) or question.id != question_id:
                raise UsageError("That question has been answered already, perhaps in another tab.")
            self._answers.append(_checked(question, answer))
            self._show(SetupStep("working", self._step.answers + 1))

    def abandon(self) -> None:
        with self._changed:
            self._show(SetupStep())

    def text(self, question: str, option: str, default: str | None = None) -> str:
        return self._ask(SetupQuestion("text", question, default))

    def secret(self, question: str) -> str:
        return self._ask(SetupQuestion("secret", question))

    def agrees(self, question: str, default: bool) -> bool:
        return self.choose(question, ["Yes", "No"], int(not default)) == 0

    def choose(self, question: str, choices: Sequence[str], default: int) -> int:
        return self._ask(SetupQuestion("choice", question, default, list(choices)))

    def leave_out(self, folders: Sequence[FolderChoice]) -> Sequence[str]:
        return self._ask(SetupQuestion("folders", "Which folders should mailaudit never read?", folders=list(folders)))

    def warn(self, problem: str) -> None:
        self._go_on(problem=problem)

    def tell(self, news: str) -> None:
        self._go_on(news=[*self._step.news, news.strip()])

    def open_page(self, url: str) -> None:
        self._go_on(link=url)

    def _run(self, run: Callable[["Conversation"], str]) -> None:
        with suppress(_Abandoned):
            try:
                self._go_on(account=run(self), stage="done")
            except Exception as error:  # whatever it is, the page says so
                self._go_on(
                    stage="failed",
                    problem=describe_error(error),
                    link="",
                )

    def _ask(self, question: SetupQuestion) -> Any:
        with self._changed:
            self._go_on(stage="asking", question=question, link="")
            if not self._changed.wait_for(lambda: self._step.question is not question, ANSWER_SECONDS):
                self._show(SetupStep("failed", problem="No answer came for half an hour, so nothing was set up."))
            if not self._answers:
                raise _Abandoned
            return self._answers.pop()

    def _go_on(self, **changes: Any) -> None:
        with self._changed:
            if self._step.stage == "none":
                raise _Abandoned
            self._show(replace(self._step, **changes))

    def _show(self, step: SetupStep) -> None:
        self._step = step
        self._changed.notify_all()


def _checked(question: SetupQuestion, answer: SetupAnswer) -> SetupAnswer:
    if question.kind == "choice":
        fits = isinstance(answer, int) and 0 <= answer < len(question.choices)
    elif question.kind == "folders":
        fits = isinstance(answer, list) and set(answer) <= {choice.folder for choice in question.folders}
    else:
        answer = answer.strip() if isinstance(answer, str) and question.kind == "text" else answer
        fits = isinstance(answer, str) and 0 < len(answer) <= 4096 and not set(answer) & set("\0\r\n")
    if not fits:
        raise UsageError("That is no answer to this question. It takes one of its choices, or one line of text.")
    return answer
