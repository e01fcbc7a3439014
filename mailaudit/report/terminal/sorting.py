"""A plan to sort a folder."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column
from rich.text import Text

from mailaudit.domain import Band, SortPlan
from mailaudit.report.plain import confidence, counted, day, percent
from mailaudit.report.sorting import summary_row
from mailaudit.report.terminal.cells import cell, table

MOST_TARGETS, MOST_REASONS = 25, 8


def plan_view(plan: SortPlan, bar: float | None, *, everything: bool) -> Iterator[RenderableType]:
    if plan.obstacle or not plan.sortings:
        yield cell(plan.obstacle or f"{plan.folder} is empty.")
        return
    summary, examples = (
        summary_row(plan, "", bar),
        {one.suggested: one for one in reversed(plan.sortings) if not one.stays},
    )
    sure, likely, no_idea = (sum(one.band == band for one in plan.sortings) for band in Band)
    bands = f"Sure of {sure:,}, {likely:,} likely, no idea of {no_idea:,}."
    yield cell(f"{plan.folder}: {counted(len(plan.sortings), 'message')}. {bands}", "bold")
    for why, count in Counter(one.stays for one in plan.sortings if one.stays).most_common(MOST_REASONS):
        yield cell(f"{counted(count, 'message')} will stay: {why}.", "dim")
    if not summary["targets"]:
        return
    view = table(
        Column("Into", overflow="fold"),
        Column("Sure", justify="right"),
        Column("Likely", justify="right"),
        Column("Such as", no_wrap=True, max_width=44),
    )
    shown = summary["targets"][: None if everything else MOST_TARGETS]
    for one in shown:
        view.add_row(
            cell(one["folder"], "green"),
            f"{one['sure']:,}",
            f"{one['likely']:,}",
            cell(examples[one["folder"]].envelope.subject, "dim"),
        )
    yield from ("", view)
    if hidden := len(summary["targets"]) - len(shown):
        yield Text(f"and {counted(hidden, 'more folder')}; --all lists every message", "dim")
    bars = table(
        "With", *(Column(title, justify="right") for title in ("It moves", "Of which unread", "Of which wrong"))
    )
    for row in summary["bars"]:
        if row["bar"] is None or row["messages"] > sure or row["bar"] == bar:
            wrong = "" if row["wrong"] is None else f"about {percent(max(0.01, row['wrong']))}"
            bars.add_row(
                f"--bar {row['bar']:g}" if row["bar"] else "the sure ones",
                f"{row['messages']:,}",
                f"{row['unread']:,}",
                wrong,
                style="bold" * (row["bar"] == bar),
            )
    yield from ("", bars, "")
    if everything:
        yield from (_messages(plan), "")


def _messages(plan: SortPlan) -> RenderableType:
    view = table(
        Column("ID", no_wrap=True),
        Column("Date", no_wrap=True),
        Column("Subject", no_wrap=True, max_width=40),
        Column("Into", overflow="fold"),
        "",
    )
    for one in sorted(plan.sortings, key=lambda one: one.suggested or ""):
        told = one.stays or f"{confidence(one.confidence)}{' sure' * one.sure}"
        view.add_row(
            one.envelope.id, day(one.envelope.sent), cell(one.envelope.subject), cell(one.suggested or ""), told
        )
    return view
