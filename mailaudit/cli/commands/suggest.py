from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, EmbedderChoice, Mailbox, MessageFiles, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.errors import UsageError
from mailaudit.report.plain import inert, one_line

if TYPE_CHECKING:
    from mailaudit.report.schema import FileSuggestions


def suggest(
    files: MessageFiles,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    embedder: EmbedderChoice = None,
    sure: Annotated[
        bool, typer.Option("--sure", help="Print only the folder, if it is sure, and otherwise nothing.")
    ] = False,
    sync: Annotated[bool, typer.Option(help="Look at the mailbox first.")] = True,
) -> None:
    """Give the three best folders for each message. A running daemon is asked; otherwise it syncs first."""
    from mailaudit.jobs.learning.asking import note_referrals, suggestions_for

    if sure and output == Format.JSONL:
        raise UsageError("Choose either --sure or --format jsonl, where each suggestion has `sure`.")
    work = options.only_one(options.workspaces(config, state, account, mailbox, embedder))
    with options.files_in(files) as read:
        asked = list(read)
        answers = suggestions_for(work, [raw for _, raw in asked], sync_first=sync) if asked else []
        if sure:
            note_referrals(work, answers)
        for (file, _), (subject, _, answer) in zip(asked, answers, strict=True):
            row: FileSuggestions = {"file": file, **answer}
            if sure:
                for best in (one for one in row["suggestions"] if one["sure"]):
                    print(f"{one_line(file)}\t" * (len(files) > 1) + inert(best["folder"]).replace("\n", " "))
            elif output == Format.JSONL:
                print_rows([row])
            else:
                from mailaudit.report.terminal.reasons import suggestions_view

                print_view(suggestions_view(subject, row))
