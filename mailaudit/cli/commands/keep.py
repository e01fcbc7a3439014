from collections.abc import Iterator
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.ids import Ids, ids_of
from mailaudit.cli.options import Only, OutputFormat, Scope
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.errors import UsageError
from mailaudit.findings import keep as job
from mailaudit.findings.answer import Answer, describe_answer
from mailaudit.findings.lookup import locate_all
from mailaudit.store.answers import AnswerKind


def keep(
    scope: Scope,
    ids: Ids = None,
    output: OutputFormat = Format.TABLE,
    sender: Annotated[bool, typer.Option("--sender", help="All mail from its sender is fine in that folder.")] = False,
    pair: Annotated[
        bool, typer.Option("--pair", help="Report nothing between its folder and the suggested one.")
    ] = False,
    folders: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Report nothing between these.")
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Take this answer back.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show the answers given so far.")] = False,
    only: Only = False,
) -> None:
    if sum(map(bool, (sender, pair, folders, listing))) > 1:
        raise UsageError("Choose one of --sender, --pair, --folders and --list.")
    works, given = scope.workspaces(), {}
    if listing:
        for work in (work for work in works if work.is_known()):
            with work.store() as store:
                given[work.name] = job.answers_given(store)
    elif folders:
        with (work := options.only_one(works)).store() as store:
            given[work.name] = job.keep_folders(store, folders, forget=forget)
    else:
        kind = AnswerKind.SENDER if sender else AnswerKind.PAIR if pair else AnswerKind.MESSAGE
        for work, messages in locate_all(works, ids_of(works, ids), threads=kind == AnswerKind.MESSAGE and not only):
            with work.store() as store:
                given[work.name] = job.keep(store, messages, kind, forget=forget)
    if output == Format.JSONL:
        print_rows(answer for answers in given.values() for answer in answers)
    else:
        lines = (
            f"{'Taken back: ' * forget}{line}." for work in works for line in _in_words(work, given.get(work.name, []))
        )
        print_lines(lines, "There are no answers yet.")


def _in_words(work: Workspace, answers: list[Answer]) -> Iterator[str]:
    """A message's id alone tells nothing."""
    if not answers:
        return
    with work.store() as store:
        for answer in answers:
            numbers = store.messages.starting_with(answer.what) if answer.kind == AnswerKind.MESSAGE else []
            subjects = [
                f" (“{envelope.subject}”)" for envelope in store.messages.envelopes(numbers[:1]) if envelope.subject
            ]
            yield describe_answer(answer) + "".join(subjects)
