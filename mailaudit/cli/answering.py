"""keep, move and undo."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows
from mailaudit.domain import Keep, Moved
from mailaudit.errors import MailauditError, UsageError
from mailaudit.report.plain import moment, one_line
from mailaudit.report.rows import Row, moved_row, timestamp

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID...", help="As shown by audit and in the digest.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be moved, and change nothing.")]
Only = Annotated[bool, typer.Option("--only", help="Only these messages, not the rest of their findings' threads.")]


def _by_account(works: list["Workspace"], ids: Sequence[str], only: bool) -> list[tuple["Workspace", list[int]]]:
    from mailaudit.jobs.answers.keep import with_threads
    from mailaudit.jobs.answers.lookup import locate

    if not ids:
        raise UsageError("Name at least one ID. `mailaudit audit` lists them.")
    numbers = defaultdict(list)
    for work, number in (locate(works, id_) for id_ in ids):
        numbers[work.name].append(number)
    chosen = []
    for work in (work for work in works if work.name in numbers):
        with work.store() as store:
            chosen.append(
                (work, list(dict.fromkeys(numbers[work.name])) if only else with_threads(store, numbers[work.name]))
            )
    return chosen


def describe_rule(row: Row) -> str:
    wording = {
        Keep.MESSAGE: "{what} is fine in {folder}",
        Keep.SENDER: "Mail from {what} is fine in {folder}",
        Keep.PAIR: "Nothing is reported between {folder} and {what}",
    }
    return one_line(wording[row["kind"]].format_map(row))


def keep(
    ids: Ids = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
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
    """Say that a message is fine where it is, for ever."""
    from mailaudit.jobs import answers

    if sum(map(bool, (sender, pair, folders, listing))) > 1:
        raise UsageError("Choose one of --sender, --pair, --folders and --list.")
    works, rows = options.workspaces(config, state, account, mailbox), []
    if listing:
        for work in options.already_synced(works):
            with work.store() as store:
                rows += [row | {"account": work.name} for row in answers.describe(store, store.answers.keeps())]
    elif folders:
        with (work := options.only_one(works)).store() as store:
            first, second = (answers.folder_named(store, path).id for path in folders)
            rows += [
                row | {"account": work.name}
                for row in answers.apply_rules(store, [(first, Keep.PAIR, second)], forget=forget)
            ]
    else:
        kind = Keep.SENDER if sender else Keep.PAIR if pair else Keep.MESSAGE
        for work, messages in _by_account(works, ids or (), only or kind != Keep.MESSAGE):
            with work.store() as store:
                rows += [row | {"account": work.name} for row in answers.keep(store, messages, kind, forget=forget)]
    if output == Format.JSONL:
        print_rows(rows)
    else:
        print(
            "\n".join(f"{'Taken back: ' * forget}{describe_rule(row)}." for row in rows) or "There are no answers yet."
        )


def describe_move(moved: Moved) -> str:
    verb = "Not moved" if moved.problem else "Moved" if moved.batch else "Would move"
    what = f"{moved.envelope.id} “{moved.envelope.subject[:60]}”: {moved.source} → {moved.target}"
    return one_line(f"{verb} {what}{f' ({moved.problem})' * bool(moved.problem)}")


def _report(results: list[tuple[str, Moved]], output: Format) -> None:
    if output == Format.JSONL:
        print_rows(moved_row(moved, name) for name, moved in results)
    else:
        print("\n".join(describe_move(moved) for _, moved in results))
    if failures := sum(bool(moved.problem) for _, moved in results):
        raise MailauditError(
            f"{failures} of {len(results)} could not be moved. `mailaudit audit` shows what is open now."
        )


def move(
    ids: Ids = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    to: Annotated[str | None, typer.Option(metavar="FOLDER", help="Instead of the suggested folder.")] = None,
    source: Annotated[str | None, typer.Option("--from", metavar="FOLDER", help="If it is in several.")] = None,
    create: Annotated[bool, typer.Option("--create", help="Create the folder of --to if there is none.")] = False,
    proposal: Annotated[str | None, typer.Option(metavar="NAME", help="Create a proposed folder, and fill it.")] = None,
    only: Only = False,
    dry_run: DryRun = False,
) -> None:
    """Move findings to their suggested folders, on the server. `undo` brings them back."""
    from mailaudit.jobs import move as job
    from mailaudit.jobs.answers.lookup import locate_proposal

    if proposal and ids:
        raise UsageError("Give either IDs or --proposal.")
    works = options.workspaces(config, state, account, mailbox)
    if proposal:
        work, name, members = locate_proposal(works, proposal)
        chosen, to, create = [(work, members)], to or name, True
    else:
        chosen = _by_account(works, ids or (), only)
    _report(
        [
            (work.name, one)
            for work, messages in chosen
            for one in job.move(work, messages, to, source=source, create=create, dry_run=dry_run)
        ],
        output,
    )


def undo(
    ids: Ids = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="The moves of one command, by the number in --list.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show the moves that can be undone.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Undo the last move command, an earlier one, or the move of single messages."""
    from mailaudit.jobs import move as job

    works = options.already_synced(options.workspaces(config, state, account, mailbox))
    made = sorted(((at, work.name, moved) for work in works for at, moved in job.history(work)), key=lambda one: one[0])
    if listing and output == Format.JSONL:
        print_rows(moved_row(moved, name) | {"at": timestamp(at)} for at, name, moved in made)
    elif listing or not made:
        lines = [
            f"{moment(at)}  {one_line(name)}, batch {moved.batch}: {describe_move(moved)}" for at, name, moved in made
        ]
        print(
            "\n".join(lines) or "There is no move to undo.", file=sys.stdout if output == Format.TABLE else sys.stderr
        )
    else:
        wanted = tuple(id_.strip().lower() for id_ in ids or [""])
        names = [
            name
            for _, name, moved in made
            if moved.envelope.fingerprint.startswith(wanted) and batch in (None, moved.batch)
        ]
        if batch and len(set(names)) > 1:
            raise UsageError("Several accounts have that batch. Choose one with --account.")
        work = next(work for work in works if work.name == (names or [made[-1][1]])[-1])
        _report([(work.name, one) for one in job.undo(work, ids or (), batch, dry_run=dry_run)], output)
