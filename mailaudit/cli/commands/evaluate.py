import logging
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import (
    EmbedderChoice,
    OutputFormat,
    Scope,
)
from mailaudit.cli.output import Format, print_rows, print_view, write_private
from mailaudit.cli.shared import catch_up
from mailaudit.evaluation.card import Card
from mailaudit.evaluation.page import card_page
from mailaudit.evaluation.run import report_card
from mailaudit.evaluation.terminal import card_view
from mailaudit.evaluation.verdicts import rulings
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)


def evaluate(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with charts and a map.")] = None,
    embedder: EmbedderChoice = None,
) -> None:
    cards: dict[str, Card | str] = {}

    def show(work: Workspace) -> None:
        catch_up(work)
        card = cards[work.name] = report_card(work, with_map=html is not None)
        if isinstance(card, str):
            log.info("%s", card)
        elif output == Format.JSONL:
            print_rows([as_row(card) | {"verdicts": list(map(as_row, rulings(card)))}])
        else:
            print_view(card_view(card))
        if html:
            write_private(html, card_page(cards).encode())

    options.for_each(scope.workspaces(embedder), show)
