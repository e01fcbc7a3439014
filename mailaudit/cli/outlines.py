"""What organise and split share: proposing, editing and applying an outline."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import ask_if_large, catch_up, fail_unless_all_moved
from mailaudit.domain import Moved, Outline, ProposedFolder
from mailaudit.errors import UsageError
from mailaudit.report.lines import describe_batch
from mailaudit.report.plain import moment

if TYPE_CHECKING:
    from mailaudit.jobs.organise.edit import Edits
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)

Show = Annotated[list[str] | None, typer.Option(metavar="N,...", help="List the mail of these proposals.")]
Rename = Annotated[list[str] | None, typer.Option(metavar="N=NAME", help="Another name, or a folder that exists.")]
Merge = Annotated[list[str] | None, typer.Option(metavar="N,M,...", help="Make these one, named as the first.")]
Drop = Annotated[list[str] | None, typer.Option(metavar="N,...", help="Leave the mail of these where it is.")]
Only = Annotated[list[str] | None, typer.Option(metavar="N,...", help="Drop all others.")]
Untick = Annotated[list[str] | None, typer.Option(metavar="ID,...", help="Leave these messages where they are.")]
Tick = Annotated[list[str] | None, typer.Option(metavar="ID,...", help="Take these messages after all.")]
Again = Annotated[bool, typer.Option("--again", help="Forget your edits, and propose anew.")]
Apply = Annotated[bool, typer.Option("--apply", help="Make the folders last shown and fill them, as one batch.")]

_NEXT = """Nothing was moved. Go on with the same command, and:
  --show 3           to list a proposal's mail, and --untick ID to leave a message
  --rename 3=NAME    --merge 3,4    --drop 5,6    --only 1,2
  --apply            to make these folders and fill them; one `mailaudit undo` puts all mail back"""


def edits_of(*given: list[str] | None) -> "Edits":
    """From the options, in the order of its fields."""
    from mailaudit.jobs.organise.edit import Edits

    rename, merge, drop, only, untick, tick = (one or [] for one in given)
    if not all("=" in one for one in rename):
        raise UsageError("--rename takes a proposal's number and its new name, as in --rename 3=Taxes.")
    groups = [numbers_in([one]) for one in merge]
    if any(len(set(group)) < 2 for group in groups):
        raise UsageError("--merge takes the numbers of two or more proposals, as in --merge 3,4.")
    names = {_number(number): name for number, name in (one.split("=", 1) for one in rename)}
    return Edits(names, groups, numbers_in(drop), numbers_in(only), _listed(untick), _listed(tick))


def numbers_in(values: list[str] | None) -> list[int]:
    return [_number(one) for value in values or () for one in _listed([value]) or [value]]


def _listed(values: list[str]) -> list[str]:
    return [one for value in values for one in value.replace(",", " ").split()]


def _number(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 10):
        raise UsageError(f"{text!r} is no number. Name a proposal by the number in its first column.")
    return int(text)


@dataclass(frozen=True)
class Call:
    folder: str | None
    edits: "Edits"
    show: Sequence[int]
    again: bool
    apply: bool
    output: Format
    yes: bool
    split: bool = False

    def run(self, works: list["Workspace"]) -> None:
        if self.again and (self.edits or self.show):
            raise UsageError("--again numbers the proposals anew. Use it alone, and look at them first.")
        chosen = [options.only_one(works)] if self.edits or self.show or self.apply else works
        options.for_each(chosen, lambda work: self._run_for(work, works))

    def _run_for(self, work: "Workspace", works: list["Workspace"]) -> None:
        from mailaudit.jobs.organise.apply import apply_outline
        from mailaudit.jobs.organise.edit import edit, proposal_of
        from mailaudit.report.terminal.organising import members_view, outline_view

        if self.apply:
            work.check_takes_changes()
        outline = self._outline(work)
        outline = edit(work, outline.id, self.edits) if self.edits else outline
        shown = [proposal_of(outline, number) for number in self.show]
        if self.output == Format.TABLE:
            print_heading(work.name, works)
            print_view([part for one in shown for part in members_view(one)] or outline_view(outline))
        ask_if_large(lambda: sum(len(one.ticked) for one in outline.proposals), yes=self.yes or not self.apply)
        moves = apply_outline(work, outline.id) if self.apply else []
        if self.output == Format.JSONL:
            print_rows(_rows(shown or outline.proposals, work.name, moves if self.apply else None))
        elif self.apply:
            print("\n".join(describe_batch(moves)))
        elif outline.proposals and not shown:
            print(_NEXT if work.account.takes_changes else "Nothing was moved: this mail on disk is only read.")
        fail_unless_all_moved(moves)

    def _outline(self, work: "Workspace") -> Outline:
        from mailaudit.jobs.organise.kept import latest_for

        goes_on = self.edits or self.show
        if not goes_on:
            catch_up(work)
        kept = None if self.again else latest_for(work, self.folder, split=self.split)
        if kept and (goes_on or self.apply or kept.is_edited):
            edited = ", with your edits" * kept.is_edited
            log.info("These are the proposals of %s%s. --again makes new ones.", moment(kept.made), edited)
            return kept
        if goes_on:
            raise UsageError("There are no such proposals yet. Run the command without these options first.")
        from mailaudit.jobs.organise.propose import propose

        return propose(work, self.folder, split=self.split)


def _rows(proposals: Sequence[ProposedFolder], account: str, moves: list[Moved] | None) -> Iterator[dict[str, object]]:
    from mailaudit.report.organising import member_row, proposal_row

    outcomes = {one.envelope.id: {"batch": one.batch, "problem": one.problem or None} for one in moves or ()}
    unmoved = {} if moves is None else {"batch": None, "problem": "it is no longer there"}
    for one in proposals:
        messages = [{**member_row(member), **outcomes.get(member.envelope.id, unmoved)} for member in one.ticked]
        yield {"account": account, **proposal_row(one), "messages": messages}
