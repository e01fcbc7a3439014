"""The report card as a page."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mailaudit.evaluation.card import Card, MapPoint
from mailaudit.evaluation.verdicts import rulings
from mailaudit.views.pages import render

# Told apart with the common kinds of colour blindness. Red is kept for findings.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#8a6fd1", "#a6a01c", "#8c5a3c")


def card_page(cards: Mapping[str, Card | str]) -> str:
    """By account: its card, or why there is none."""
    return render("evaluation/templates/card.html", cards=cards, colours=_colours, rulings=rulings)


def _colours(points: Sequence[MapPoint]) -> dict[str, str]:
    largest = Counter(point.folder for point in points).most_common(len(_COLOURS))
    return {folder: colour for (folder, _), colour in zip(largest, _COLOURS, strict=False)}
