"""A plan to sort a folder, as rows. Keys are a public interface."""

from collections import Counter
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from mailaudit.domain import Band, Sorting, SortPlan
from mailaudit.report import schema
from mailaudit.report.rows import mail_row

BARS = (0.9, 0.8, 0.7, 0.6, 0.5)


class Sorted(schema.Mail):
    account: str
    folder: str
    suggested: str | None
    confidence: float
    sure: Annotated[bool, Field(description="As for a suggestion: at most 1 in 50 of these is expected to be wrong")]
    band: Band
    stays: Annotated[str | None, Field(description="Why it is not moved at any bar")]
    unread: bool


class SortTarget(TypedDict):
    folder: str
    sure: int
    likely: int


class SortBar(TypedDict):
    bar: Annotated[float | None, Field(description="The least confidence; null for the sure ones")]
    messages: int
    unread: int
    wrong: Annotated[float | None, Field(description="The share of them that is expected to be wrong")]


class SortSummary(TypedDict):
    account: str
    folder: str
    messages: int
    no_idea: int
    unread: Annotated[int, Field(description="How many of those that would move are unread")]
    targets: Annotated[list[SortTarget], Field(description="The one that would take most first")]
    bars: list[SortBar]
    obstacle: Annotated[str, Field(description="Why nothing could be suggested, if so")]


def sorted_row(one: Sorting, folder: str, account: str) -> Sorted:
    return {
        **mail_row(one.envelope),
        "account": account,
        "folder": folder,
        "suggested": one.suggested,
        "confidence": one.confidence,
        "sure": one.sure,
        "band": one.band,
        "stays": one.stays or None,
        "unread": one.unread,
    }


def _unread(plan: SortPlan, bar: float | None) -> int:
    return sum(sorting.unread for sorting in plan.chosen(bar))


def summary_row(plan: SortPlan, account: str, bar: float | None = None) -> SortSummary:
    """bar: one that the user has set."""
    counts = Counter((one.suggested or "", one.band) for one in plan.sortings)
    targets: list[SortTarget] = [
        {"folder": folder, "sure": counts[folder, Band.SURE], "likely": counts[folder, Band.LIKELY]}
        for folder in sorted({folder for folder, band in counts if band != Band.NO_IDEA})
    ]
    bars = [None, *sorted({*BARS, bar or BARS[0]}, reverse=True)]
    return {
        "account": account,
        "folder": plan.folder,
        "messages": len(plan.sortings),
        "no_idea": sum(count for (_, band), count in counts.items() if band == Band.NO_IDEA),
        "unread": _unread(plan, bar),
        "targets": sorted(targets, key=lambda one: (-one["sure"], -one["likely"])),
        "bars": [
            {"bar": one, "messages": len(plan.chosen(one)), "unread": _unread(plan, one), "wrong": plan.wrong_at(one)}
            for one in bars
        ],
        "obstacle": plan.obstacle,
    }
