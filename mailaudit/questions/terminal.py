"""Questions, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Column

from mailaudit.mail.message import Message
from mailaudit.questions.rows import Inquiry, Question
from mailaudit.views.cells import cell, table
from mailaudit.views.message import text_view
from mailaudit.views.plain import counted, day

NOTHING_TO_ASK = "There is nothing left to ask."


def describe_progress(inquiry: Inquiry) -> str:
    told = f"{inquiry.folder}: {inquiry.settled:,} of {counted(inquiry.messages, 'message')} are settled."
    return told + f" Ten more answers would settle about {inquiry.more:,} more." * bool(inquiry.more)


def question_view(question: Question) -> Iterator[RenderableType]:
    others = question.stands_for - 1
    asked = f"This and {others:,} like it: where do they go?" if others else "Where does this go?"
    yield from ("", cell(asked, "bold"), cell(f"From {question.envelope.author}, {day(question.envelope.sent)}"))
    yield from text_view(Message(question.envelope, question.text), whole=False)
    if others:
        senders = ", ".join(f"{sender.name} ({sender.messages:,})" for sender in question.senders)
        yield cell(f"They are of {day(question.first)} to {day(question.last)}{f', from {senders}' * bool(senders)}.")
    for envelope in question.others:
        yield cell(f"· {envelope.subject[:70] or '(no subject)'} ({envelope.sender_name or envelope.sender})", "dim")


def questions_view(questions: Sequence[Question]) -> Iterator[RenderableType]:
    if not questions:
        yield NOTHING_TO_ASK
        return
    view = table(
        Column("ID", width=12),
        Column("Stands for", justify="right"),
        Column("From", no_wrap=True, ratio=1),
        Column("Subject", no_wrap=True, ratio=2),
        expand=True,
    )
    for question in questions:
        mail = question.envelope
        view.add_row(mail.id, f"{question.stands_for:,}", cell(mail.sender_name or mail.sender), cell(mail.subject))
    yield from (view, "To answer, move these messages to their folders in any mail program. Then sort again.")
