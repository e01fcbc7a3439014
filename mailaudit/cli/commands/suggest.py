from typing import Annotated

import typer

from mailaudit.cli.daemon_client import note_referrals, suggestions_for
from mailaudit.cli.files import files_in
from mailaudit.cli.options import (
    EmbedderChoice,
    MessageFiles,
    OutputFormat,
    Scope,
)
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.errors import UsageError
from mailaudit.filing.suggestions_terminal import suggestions_view
from mailaudit.views.plain import inert, one_line


def suggest(
    scope: Scope,
    files: MessageFiles,
    output: OutputFormat = Format.TABLE,
    embedder: EmbedderChoice = None,
    sure: Annotated[
        bool, typer.Option("--sure", help="Print only the folder, if it is sure, and otherwise nothing.")
    ] = False,
    sync: Annotated[bool, typer.Option(help="Look at the mailbox first.")] = True,
) -> None:
    if sure and output == Format.JSONL:
        raise UsageError("Choose either --sure or --format jsonl, where each suggestion has `sure`.")
    work = scope.only_workspace(embedder)
    with files_in(files) as read:
        asked = list(read)
        answers = suggestions_for(work, [raw for _, raw in asked], sync_first=sync) if asked else []
        if sure:
            note_referrals(work, answers)
        for (file, _), (subject, _, answer) in zip(asked, answers, strict=True):
            row = {"file": file, **answer}
            if sure:
                for best in (suggestion for suggestion in row["suggestions"] if suggestion["sure"]):
                    print(f"{one_line(file)}\t" * (len(files) > 1) + inert(best["folder"]).replace("\n", " "))
            elif output == Format.JSONL:
                print_rows([row])
            else:
                print_view(suggestions_view(subject, row))
