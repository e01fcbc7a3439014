import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import (
    AccountName,
    ConfigFile,
    EmbedderChoice,
    Mailbox,
    OutputFormat,
    StateDir,
)
from mailaudit.cli.output import Format, print_rows, print_view, write_private
from mailaudit.cli.shared import catch_up

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)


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
    from mailaudit.jobs.admin.card import report_card
    from mailaudit.report.card import Card
    from mailaudit.report.pages import card_page
    from mailaudit.report.rows import card_row
    from mailaudit.report.terminal.card import card_view

    cards: dict[str, Card | str] = {}

    def show(work: "Workspace") -> None:
        catch_up(work)
        card = cards[work.name] = report_card(work, with_map=html is not None)
        if isinstance(card, str):
            log.info("%s", card)
        elif output == Format.JSONL:
            print_rows([card_row(card)])
        else:
            print_view(card_view(card))
        if html:
            write_private(html, card_page(cards).encode())

    options.for_each(options.workspaces(config, state, account, mailbox, embedder), show)
