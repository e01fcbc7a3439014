"""Pages and mails, from the templates beside this file. In HTML every value is escaped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from mailaudit.report.card import Card, MapPoint, as_percent
from mailaudit.report.mishaps import headline, question
from mailaudit.report.plain import confidence, counted, day, inert, one_line, percent
from mailaudit.report.verdicts import rulings

# Told apart with the common kinds of colour blindness. Red is kept for findings.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#8a6fd1", "#a6a01c", "#8c5a3c")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mailaudit.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: inert(value) if type(value) is str else value,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    percent=percent,
    as_percent=as_percent,
    day=day,
    confidence=confidence,
    line=lambda text: one_line(text)[:300],
    counted=counted,
    headline=headline,
    question=question,
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def card_page(cards: Mapping[str, Card | str]) -> str:
    """By account: its card, or why there is none."""
    return render("card.html", cards=cards, colours=_colours, rulings=rulings)


def _colours(points: Sequence[MapPoint]) -> dict[str, str]:
    largest = Counter(point.folder for point in points).most_common(len(_COLOURS))
    return {folder: colour for (folder, _), colour in zip(largest, _COLOURS, strict=False)}
