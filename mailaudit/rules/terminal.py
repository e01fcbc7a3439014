"""The list of rules."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.rules.rows import ChangedRule, Rule
from mailaudit.store.rules import Effect
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, day

NO_HABITS = "No sender or list has gone to one folder often enough, and nearly without exception."
MOST_QUIET = 10


def rules_view(rules: Sequence[Rule]) -> Iterator[RenderableType]:
    own, proposed = [rule for rule in rules if rule.number], [rule for rule in rules if not rule.number]
    if own:
        yield cell("Your rules. Of those that match a message, the first holds.", "bold")
        yield _own_table(own)
    else:
        yield "You have made no rule. For example: mailaudit rules add --from ann@example.org --into Family"
    if habits := [rule for rule in proposed if rule.does == Effect.FILE]:
        yield from (
            "",
            cell("Proposed. `mailaudit rules add`, with --from or --list, accepts one.", "bold"),
        )
        yield _habits_table(habits)
    else:
        yield from ("", NO_HABITS)
    if quiet := [rule for rule in proposed if rule.does == Effect.CLOSE]:
        yield from ("", cell("Long quiet. `mailaudit folders close FOLDER` stops suggestions of one.", "bold"))
        yield from (cell(f"{rule.folder}: {rule.record}") for rule in quiet[:MOST_QUIET])
        if more := quiet[MOST_QUIET:]:
            yield cell(f"And {len(more):,} more, which `mailaudit folders` shows.", "dim")


def describe_made(rule: ChangedRule) -> list[str]:
    lines = [f"{'Made rule' if rule.batch else 'You have that already, as rule'} {rule.number}: {rule.text}."]
    lines += [rule.problem] * bool(rule.problem)
    lines.append(f"It matches {counted(rule.matches, 'message')} that you have already. Nothing was moved.")
    if rule.to_gather:
        lines.append(
            f"`mailaudit rules gather {rule.number}` makes a plan for the {rule.to_gather:,} that lie elsewhere."
        )
    return lines


def _own_table(rules: Sequence[Rule]) -> Table:
    view = table(Column("Rule", justify="right"), Column("It says", overflow="fold"), Column("Lately", overflow="fold"))
    for rule in rules:
        said = Text("\n").join([cell(rule.text), *[cell(rule.problem, "yellow")] * bool(rule.problem)])
        view.add_row(str(rule.number), said, cell(rule.record, "dim"))
    return view


def _habits_table(rules: Sequence[Rule]) -> Table:
    view = table(
        Column("Folder", overflow="fold"),
        Column("Sender or list", overflow="fold"),
        Column("Filed there", justify="right", no_wrap=True),
        Column("Since", no_wrap=True),
        Column("Latest", no_wrap=True),
    )
    for rule in sorted(rules, key=lambda rule: rule.folder.casefold()):
        who = f"{rule.name} <{rule.what}>" if rule.name else rule.what
        view.add_row(
            cell(rule.folder + (f" (mail of {rule.year})" if rule.year else "")),
            cell(f"list {who}" if rule.kind == "list" else who),
            f"{rule.filed:,} of {rule.messages:,}",
            day(rule.first),
            day(rule.last),
        )
    return view
