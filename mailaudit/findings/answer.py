"""The owner's word that something is fine where it is."""

from dataclasses import dataclass
from typing import Annotated

from mailaudit.store.answers import AnswerKind
from mailaudit.views.plain import one_line
from mailaudit.views.row import InAccount, Mail, Row, described

# So many of the latest answers tell how often findings are accepted.
RECENT_ANSWERS = 30
_SENTENCES = {
    AnswerKind.MESSAGE: "{what} is fine in {folder}",
    AnswerKind.SENDER: "Mail from {what} is fine in {folder}",
    AnswerKind.PAIR: "Nothing is reported between {folder} and {what}",
}


@dataclass(frozen=True)
class Answer(InAccount):
    kind: AnswerKind
    folder: str
    what: Annotated[str, described("A message's id, a sender, or the other folder")]
    batch: Annotated[int | None, described("Of the answer just given or dropped, if that changed anything")] = None


@dataclass(frozen=True)
class Cover(Row):
    """What an answer would apply to."""

    answer: Annotated[Answer, described("The answer", "rule")]
    messages: Annotated[int, described("How many it applies to now")]
    findings: Annotated[tuple[Mail, ...], described("The open ones that it would settle")]


def describe_answer(answer: Answer) -> str:
    return one_line(_SENTENCES[answer.kind].format(what=answer.what, folder=answer.folder))
