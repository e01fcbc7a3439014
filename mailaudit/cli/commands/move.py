from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, DryRun, Ids, Mailbox, Only, OutputFormat, StateDir
from mailaudit.cli.output import Format
from mailaudit.cli.shared import show_moves
from mailaudit.errors import UsageError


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
    """Move findings to their suggested folders. `undo` brings them back."""
    from mailaudit.jobs.answers.lookup import locate_all, locate_proposal
    from mailaudit.jobs.learning.live.suggest import offer_sure_folders
    from mailaudit.jobs.moves import move as job

    if proposal and ids:
        raise UsageError("Give either IDs or --proposal.")
    works = options.workspaces(config, state, account, mailbox)
    if proposal:
        work, name, members = locate_proposal(works, proposal)
        chosen, to, create = [(work, members)], to or name, True
    else:
        chosen = locate_all(works, options.ids_of(works, ids), threads=not only)
        for work, messages in () if to else chosen:
            offer_sure_folders(work, messages)
    show_moves(
        [
            (work.name, one)
            for work, messages in chosen
            for one in job.move(work, list(map(job.Wish, messages)), to, source=source, create=create, dry_run=dry_run)
        ],
        output,
    )
