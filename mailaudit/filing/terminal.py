"""A plan to sort a folder."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column
from rich.text import Text

from mailaudit.plans.plan import Band, Plan, TargetCount
from mailaudit.plans.terminal import entries_view
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, percent

MOST_TARGETS, MOST_REASONS, WORTH_ASKING = 25, 8, 20


def sort_view(plan: Plan, *, everything: bool = False) -> Iterator[RenderableType]:
    entries = list(plan.entries)
    if plan.obstacle or not entries:
        left = "Nothing is left of this plan." if plan.messages else f"{plan.folder} is empty."
        yield cell(plan.obstacle or left)
        return
    bands = Counter(entry.band for entry in entries)
    told = f"Sure of {bands[Band.SURE]:,}, {bands[Band.LIKELY]:,} likely, no idea of {bands[Band.NO_IDEA]:,}."
    yield cell(f"{plan.folder}: {counted(len(entries), 'message')}. {told}", "bold")
    for why, count in Counter(entry.stays for entry in entries if entry.stays).most_common(MOST_REASONS):
        yield cell(f"{counted(count, 'message')} will stay: {why}.", "dim")
    if sum(entry.band == Band.NO_IDEA and not entry.stays for entry in entries) >= WORTH_ASKING:
        yield cell("To settle the rest, add --questions 50. One answer can settle dozens of messages.")
    if plan.targets or plan.ticked:
        yield from _targets(plan, None if everything else MOST_TARGETS)
        yield from ("", _bars(plan), "")
    if told := describe_estimate(plan):
        yield from (cell(told), "")
    for group in plan.proposals if everything else ():
        yield from entries_view(group)


def describe_estimate(plan: Plan) -> str:
    if not (wrong := plan.wrong):
        return ""
    told = (
        f"Of the {counted(len(plan.ticked), 'message')} to move, about {wrong.likely:,} would be wrong "
        f"(probably {wrong.least:,} to {wrong.most:,})."
    )
    if wrong.checked:
        return f"{told} You have checked {wrong.checked}, and found {wrong.found} wrong."
    return f"{told} --check shows you a few of them."


def _targets(plan: Plan, most: int | None) -> Iterator[RenderableType]:
    counts = {count.folder: count for count in plan.targets}
    groups = [group for group in plan.proposals if group.name in counts or group.ticked]
    view = table(
        Column("No.", justify="right"),
        Column("Into", overflow="fold"),
        *(Column(title, justify="right") for title in ("Sure", "Likely", "To move")),
        Column("Such as", no_wrap=True, max_width=36),
    )
    for group in groups[:most]:
        count = counts.get(group.name, TargetCount(group.name, 0, 0))
        example = next(entry for entry in group.entries if not entry.stays).envelope
        numbers = (f"{number:,}" for number in (count.sure, count.likely, group.count))
        name = Text.assemble(cell(group.name, "green"), " (new)" * (not group.exists))
        view.add_row(str(group.number), name, *numbers, cell(example.subject, "dim"))
    yield from ("", view)
    if hidden := len(groups) - len(groups[:most]):
        yield Text(f"and {counted(hidden, 'more folder')}; --all lists every message", "dim")


def _bars(plan: Plan) -> RenderableType:
    titles = ("It moves", "Of which unread", "Of which wrong")
    view, bars = table("With", *(Column(title, justify="right") for title in titles)), plan.bars
    for count in bars:
        if count.bar in (None, plan.bar) or count.messages > bars[0].messages:
            view.add_row(
                f"--bar {count.bar:g}" if count.bar else "the sure ones",
                f"{count.messages:,}",
                f"{count.unread:,}",
                "" if count.wrong is None else f"about {percent(max(0.01, count.wrong))}",
                style="bold" * (count.bar == plan.bar),
            )
    return view
