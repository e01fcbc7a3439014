"""suggest, explain, folders, advice and evaluate."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.auditing import MessageFiles, catch_up
from mailaudit.cli.options import AccountName, ConfigFile, EmbedderChoice, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view, write_private
from mailaudit.domain import Message
from mailaudit.report import rows

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)


def suggest(
    files: MessageFiles,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    embedder: EmbedderChoice = None,
) -> None:
    """Sync, then give the three best folders for each message."""
    from mailaudit.jobs.learning.suggest import load_suggester
    from mailaudit.report.terminal.advice import suggestions_view
    from mailaudit.text.message import read_message

    work = options.only_one(options.workspaces(config, state, account, mailbox, embedder))
    asked: list[tuple[str, Message]] = []
    try:
        options.for_each_file(files, lambda file, raw: asked.append((file, read_message(raw))))
    finally:
        # Those that could be read are answered even if others could not.
        if asked:
            catch_up(work)
            if (suggester := load_suggester(work)) is None:
                log.info("No mail is filed in a topic folder yet, so there is nothing to suggest.")
            answers = suggester.suggest([message for _, message in asked]) if suggester else [[] for _ in asked]
            for (file, message), suggestions in zip(asked, answers, strict=True):
                if output == Format.JSONL:
                    print_rows([{"file": file, "suggestions": [rows.suggestion_row(one) for one in suggestions]}])
                else:
                    print_view(suggestions_view(message.envelope, file, suggestions))


def explain(
    id_: Annotated[str, typer.Argument(metavar="ID")],
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Show why a message is, or is not, a finding."""
    from mailaudit.jobs import explain as job
    from mailaudit.jobs.answers.lookup import locate
    from mailaudit.report.terminal.advice import explanation_view

    work, number = locate(options.workspaces(config, state, account, mailbox), id_)
    explanation = job.explain(work, number)
    if output == Format.JSONL:
        print_rows([rows.explanation_row(explanation, work.name)])
    else:
        print_view(explanation_view(explanation))


def folders(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Sync, then show each folder's role, and why. Only topics are audited and suggested."""
    from mailaudit.jobs.organise.folders import list_folders
    from mailaudit.report.terminal.advice import folders_table

    works = options.workspaces(config, state, account, mailbox)

    def show(work: "Workspace") -> None:
        listed = list_folders(work)
        if output == Format.JSONL:
            print_rows(listed)
        else:
            print_heading(work.name, works)
            print_view([folders_table(listed)])

    options.for_each(works, show)


def advice(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Sync, then propose new folders, and name those that cannot be told apart."""
    from mailaudit.jobs.audit.run import audit
    from mailaudit.report.terminal.audit import advice_view, cell

    works = options.workspaces(config, state, account, mailbox)

    def show(work: "Workspace") -> None:
        catch_up(work)
        result = audit(work)
        if output == Format.JSONL:
            print_rows(rows.advice_rows(result))
        else:
            print_heading(work.name, works)
            print_view(list(advice_view(result)) or [cell(result.obstacle or "There is no advice on your folders.")])

    options.for_each(works, show)


def evaluate(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with charts and a map.")] = None,
    embedder: EmbedderChoice = None,
) -> None:
    """Sync, then measure how well mailaudit does on your own mail."""
    from mailaudit.jobs import evaluate as job
    from mailaudit.report.card import Card
    from mailaudit.report.pages import card_page
    from mailaudit.report.terminal.advice import card_view

    cards: list[Card] = []

    def show(work: "Workspace") -> None:
        catch_up(work)
        card = job.evaluate(work, with_map=html is not None)
        if isinstance(card, str):
            log.info("%s", card)
            return
        if output == Format.JSONL:
            print_rows([{key: value for key, value in asdict(card).items() if key != "points"}])
        else:
            print_view(card_view(card))
        cards.append(card)
        if html:
            write_private(html, card_page(cards).encode())

    options.for_each(options.workspaces(config, state, account, mailbox, embedder), show)
