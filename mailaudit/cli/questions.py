"""Asking the questions about a heap, and the spot check of its plan, one key at a time."""

import logging
import sys

from mailaudit.accounts.conditions import Conditions
from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.output import Format, print_lines, print_rows, print_view
from mailaudit.cli.shared import choose
from mailaudit.errors import UsageError
from mailaudit.plans.edit import Edits, edit
from mailaudit.plans.plan import Plan
from mailaudit.questions.answer import answer
from mailaudit.questions.ask import inquiry, next_questions
from mailaudit.questions.rows import Inquiry, Question
from mailaudit.questions.terminal import NOTHING_TO_ASK, describe_progress, question_view, questions_view
from mailaudit.rules.change import add_rule
from mailaudit.rules.terminal import describe_made
from mailaudit.store.questions import Decision
from mailaudit.views.message import text_view

log = logging.getLogger(__name__)

_REPLIES = {"l": Decision.LEAVE, "d": Decision.APART, "s": Decision.SKIP}


def ask(work: Workspace, path: str | None, most: int, output: Format) -> Inquiry | None:
    """At a terminal, it takes the answers and returns where they stand. Otherwise it lists the questions."""
    if output == Format.JSONL:
        print_rows(next_questions(work, path, most))
        return None
    if not sys.stdin.isatty():
        print_view(questions_view(next_questions(work, path, most)))
        return None
    standing = inquiry(work, path)
    enough = len(standing.answers) + most
    print("Nothing moves until you apply the plan. You can stop at any time, and go on later.")
    while standing.question and len(standing.answers) < enough:
        print_lines(["", describe_progress(standing)], "")
        print_view(question_view(standing.question))
        try:
            if not _take_answer(work, standing, standing.question):
                break
        except UsageError as error:
            log.error("%s", error)
        standing = inquiry(work, path)
    print_lines(["", describe_progress(standing), *[NOTHING_TO_ASK] * (not standing.question), ""], "")
    return standing


def _take_answer(work: Workspace, standing: Inquiry, question: Question) -> bool:
    """Returns whether to go on."""
    folders = {str(number): path for number, path in enumerate(question.suggestions, 1)}
    last = next((given for given in standing.answers if not given.moved), None)
    keys = folders | ({"n": f"new folder {question.new_folder}"} if question.new_folder else {})
    keys |= {"o": "other folder", "l": "leave them", "d": "they don't belong together", "s": "skip"}
    origin = question.envelope.origin
    keys |= {"w": f"always file {origin} in {folders.get('1', '…')}"} if origin else {}
    key = choose(keys | ({"u": "take the last back"} if last else {}) | {"q": "stop"})
    if key == "u" and last:
        answer(work, last.envelope.id, None)
    elif key == "w":
        _always(work, question, folders.get("1") or _typed_folder())
    elif key in _REPLIES:
        answer(work, question.envelope.id, _REPLIES[key])
    elif into := _typed_folder() if key == "o" else question.new_folder if key == "n" else folders.get(key):
        answer(work, question.envelope.id, Decision.FOLDER, into)
    return key != "q"


def _always(work: Workspace, question: Question, into: str) -> None:
    envelope = question.envelope
    if into:
        conditions = Conditions(list_id=envelope.list_id) if envelope.list_id else Conditions(envelope.sender)
        print_lines(describe_made(add_rule(work, conditions, into, create=True)), "")
        answer(work, envelope.id, Decision.FOLDER, into)


def _typed_folder() -> str:
    print("Folder, old or new: ", end="", flush=True)
    return sys.stdin.readline().strip()


def spot_check(work: Workspace, plan: Plan) -> Plan:
    for entry in plan.spot_check:
        with work.store() as store:
            [message] = store.messages.read([entry.message])
        print_lines(["", f"From {entry.envelope.author}"], "")
        print_view(text_view(message, whole=False))
        key = choose({"y": "yes", "n": "no, leave it", "q": "stop"}, f"Does it belong in {entry.suggested}?")
        if key == "q":
            break
        ids = [entry.envelope.id]
        plan = edit(work, plan.number, Edits(right=ids) if key == "y" else Edits(wrong=ids))
    print()
    return plan
