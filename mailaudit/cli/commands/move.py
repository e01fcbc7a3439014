from functools import partial
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.ids import Ids, ids_of
from mailaudit.cli.options import DryRun, Only, OutputFormat, Scope
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes, ask_if_large, show_moves
from mailaudit.errors import UsageError
from mailaudit.findings.lookup import locate_all, locate_proposal
from mailaudit.learning.suggest import offer_sure_folders
from mailaudit.plans import move as job
from mailaudit.plans.stored import name_of_call


def move(
    scope: Scope,
    ids: Ids = None,
    output: OutputFormat = Format.TABLE,
    to: Annotated[str | None, typer.Option(metavar="FOLDER", help="Instead of the suggested folder.")] = None,
    source: Annotated[str | None, typer.Option("--from", metavar="FOLDER", help="If it is in several.")] = None,
    create: Annotated[bool, typer.Option("--create", help="Create the folder of --to if there is none.")] = False,
    proposal: Annotated[str | None, typer.Option(metavar="NAME", help="Create a proposed folder, and fill it.")] = None,
    only: Only = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    if proposal and ids:
        raise UsageError("Give either IDs or --proposal.")
    works = scope.workspaces()
    ids = ids_of(works, ids)
    call = name_of_call("move", sorted(ids), proposal, to, source, only)
    if proposal and (cut_off := [work for work in works if job.was_cut_off(work, call)]):
        chosen: list[tuple[Workspace, list[int]]] = [(cut_off[0], [])]
    elif proposal:
        work, name, members = locate_proposal(works, proposal)
        chosen, to, create = [(work, members)], to or name, True
    else:
        chosen = locate_all(works, ids, threads=not only)
        for work, messages in () if to else chosen:
            offer_sure_folders(work, messages)
    ask_if_large(lambda: sum(len(messages) for _, messages in chosen), yes=yes or dry_run)
    run = partial(job.move, source=source, create=create, dry_run=dry_run, call=call, settled=bool(proposal))
    show_moves([moved for work, messages in chosen for moved in run(work, list(map(job.Route, messages)), to)], output)
