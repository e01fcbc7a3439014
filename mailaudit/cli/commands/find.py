import logging
from dataclasses import replace
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.gathering import IN_A_TABLE, show_gathering
from mailaudit.cli.ids import ids_of
from mailaudit.cli.options import OutputFormat, Scope, for_each, only_one
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import Yes, catch_up
from mailaudit.errors import SourceError, UsageError
from mailaudit.find import rows as job
from mailaudit.find.gather import plan_found
from mailaudit.find.search import Wanted
from mailaudit.find.terminal import found_table
from mailaudit.findings.lookup import locate
from mailaudit.sync.result import STALE
from mailaudit.views.plain import counted

log = logging.getLogger(__name__)


def find(
    scope: Scope,
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS...]", help="A message has them all.")] = None,
    sender: Annotated[str | None, typer.Option("--from", metavar="ADDRESS", help="Or @DOMAIN, or a name.")] = None,
    folder: Annotated[str | None, typer.Option("--in", metavar="FOLDER", help="Only mail that lies there.")] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DATE", help="From that day on, as 2025-03-01 or “3 weeks ago”.")
    ] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="Before that day.")] = None,
    like: Annotated[str | None, typer.Option(metavar="ID", help="Mail that is like this message.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help=f"List so many. A table has {IN_A_TABLE}.")
    ] = None,
    into: Annotated[str | None, typer.Option(metavar="FOLDER", help="Make a plan to move all that is found.")] = None,
    create: Annotated[bool, typer.Option("--create", help="Create the folder of --into if there is none.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Carry out the plan, as one batch.")] = False,
    sync: Annotated[bool, typer.Option(help="Look at the mailbox first.")] = True,
    output: OutputFormat = Format.TABLE,
    yes: Yes = False,
) -> None:
    if into is None and (create or apply):
        raise UsageError("--create and --apply are for a plan. Name its folder with --into.")
    given = (" ".join(words) if words else None, sender, folder, after, before, like)
    # A script's empty variable must not widen what a plan moves.
    if any(typed is not None and not typed.strip() for typed in given):
        raise UsageError("The words, or an option, are empty. Fill that in, or leave it out.")
    works, wanted = scope.workspaces(), Wanted(*(typed or "" for typed in given))
    wanted.check(works[0].clock())
    if like:
        work, _ = locate(works, like := ids_of(works, [like])[0])
        works, wanted = [work], replace(wanted, like=like)
    if into is not None or folder:
        works = [only_one(works)]

    def show(work: Workspace) -> None:
        if apply:
            work.check_takes_changes()
        _look(work, sync_first=sync)
        if into is not None:
            show_gathering(work, plan_found(work, wanted, into, create=create), output, limit, apply=apply, yes=yes)
            return
        found = job.find(work, wanted, limit or (IN_A_TABLE if output == Format.TABLE else None))
        if output == Format.JSONL:
            print_rows(found.messages)
        else:
            print_heading(work.name, works)
            print_view([found_table(found.messages) if found.messages else "Nothing was found."])
        if found.more:
            log.info("There is more than these %s. --limit N lists more.", counted(len(found.messages), "message"))

    for_each(works, show)


def _look(work: Workspace, *, sync_first: bool) -> None:
    if not (sync_first or work.is_known()):
        raise UsageError(f"The account {work.name} has never been synced. Leave out --no-sync.")
    try:
        if sync_first:
            catch_up(work)
    except SourceError as error:
        if not work.is_known():
            raise
        log.warning(STALE, error)
