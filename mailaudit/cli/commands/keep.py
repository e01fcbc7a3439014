from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Ids, Mailbox, Only, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.domain import Keep
from mailaudit.errors import UsageError
from mailaudit.report.lines import describe_rule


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
    from mailaudit.jobs.answers import keep as job
    from mailaudit.jobs.answers.lookup import locate_all
    from mailaudit.report.rows import rule_row

    if sum(map(bool, (sender, pair, folders, listing))) > 1:
        raise UsageError("Choose one of --sender, --pair, --folders and --list.")
    works, given = options.workspaces(config, state, account, mailbox), {}
    if listing:
        for work in (work for work in works if work.is_known()):
            with work.store() as store:
                given[work.name] = job.rules_given(store)
    elif folders:
        with (work := options.only_one(works)).store() as store:
            given[work.name] = job.keep_folders(store, folders, forget=forget)
    else:
        kind = Keep.SENDER if sender else Keep.PAIR if pair else Keep.MESSAGE
        for work, messages in locate_all(works, options.ids_of(works, ids), threads=kind == Keep.MESSAGE and not only):
            with work.store() as store:
                given[work.name] = job.keep(store, messages, kind, forget=forget)
    if output == Format.JSONL:
        print_rows(rule_row(rule, name) for name, rules in given.items() for rule in rules)
    else:
        lines = (f"{'Taken back: ' * forget}{describe_rule(rule)}." for rules in given.values() for rule in rules)
        print_lines(lines, "There are no answers yet.")
