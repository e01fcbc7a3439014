from functools import partial
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, DryRun, Ids, Mailbox, Only, OutputFormat, StateDir
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes, ask_if_large, show_moves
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
    yes: Yes = False,
) -> None:
    """Move findings to their suggested folders. `undo` brings them back."""
    from mailaudit.jobs.answers.lookup import locate_all, locate_proposal
    from mailaudit.jobs.learning.suggest import offer_sure_folders
    from mailaudit.jobs.moves import move as job
    from mailaudit.jobs.moves.unfinished import order_of, was_cut_off
    from mailaudit.jobs.workspace import Workspace

    if proposal and ids:
        raise UsageError("Give either IDs or --proposal.")
    works = options.workspaces(config, state, account, mailbox)
    ids = options.ids_of(works, ids)
    order = order_of("move", sorted(ids), proposal, to, source, only)
    if proposal and (cut_off := [work for work in works if was_cut_off(work, order)]):
        chosen: list[tuple[Workspace, list[int]]] = [(cut_off[0], [])]
    elif proposal:
        work, name, members = locate_proposal(works, proposal)
        chosen, to, create = [(work, members)], to or name, True
    else:
        chosen = locate_all(works, ids, threads=not only)
        for work, messages in () if to else chosen:
            offer_sure_folders(work, messages)
    ask_if_large(lambda: sum(len(messages) for _, messages in chosen), yes=yes or dry_run)
    run = partial(job.move, source=source, create=create, dry_run=dry_run, order=order)
    show_moves(
        [
            (work.name, moved)
            for work, messages in chosen
            for moved in run(work, [job.Wish(message, settled=bool(proposal)) for message in messages], to)
        ],
        output,
    )
