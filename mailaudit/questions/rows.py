"""What is asked, what has been answered, and how far that goes."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import computed_field

from mailaudit.model.suggestion import SETTLED_FROM
from mailaudit.store.questions import Decision
from mailaudit.views.row import AboutMail, InAccount, Mail, Row, TextOrNull, Time, described


@dataclass(frozen=True)
class SenderCount(Row):
    name: str
    messages: int


@dataclass(frozen=True)
class Question(AboutMail, InAccount):
    """A message that stands for a group."""

    folder: Annotated[str, described("Where it is")]
    stands_for: Annotated[int, described("About how many messages its answer would settle, with itself")]
    text: Annotated[str, described("The start of its text")]
    senders: Annotated[list[SenderCount], described("The commonest in the group")]
    first: Annotated[Time | None, described("The date of the group's oldest message")]
    last: Time | None
    others: Annotated[list[Mail], described("A few other members, down to the least sure")]
    suggestions: Annotated[list[str], described("Likely folders; an earlier answer may have named a new one")]
    new_folder: Annotated[str | None, described("A name for a new folder")]

    @computed_field
    def list_id(self) -> str:
        return self.envelope.list_id


@dataclass(frozen=True)
class QuestionAnswer(AboutMail):
    answer: Decision
    into: TextOrNull
    moved: Annotated[bool, described("Whether it was answered by moving the message; moving it back undoes that")]


@dataclass(frozen=True)
class Inquiry(InAccount):
    """Where the questions about one folder stand."""

    folder: str
    messages: int
    settled: Annotated[int, described("How many have a likely folder, or are to stay")]
    more: Annotated[int, described("How many more the next ten answers would be likely to settle")]
    question: Annotated[Question | None, described("Null if nothing is left to ask")]
    answers: Annotated[list[QuestionAnswer], described("The latest first")]
    bar: Annotated[float, described("The confidence from which a message counts as settled")] = SETTLED_FROM
