"""A mishap in one sentence, and the question that goes with it."""

from collections.abc import Sequence

from mailaudit.domain import Cause, Finding, Mishap
from mailaudit.report.plain import counted, day, one_line


def headline(finding: Finding) -> str:
    if not (mishap := finding.mishap):
        return ""
    mail, here, homes = counted(mishap.size, "message"), finding.folder, _listed(mishap.homes)
    if mishap.cause == Cause.SPLIT:
        told = f"{mail} in {here} would fit your new folder {homes}."
    elif mishap.cause == Cause.FILTER:
        since = f" since {day(mishap.first)}" if mishap.first else ""
        told = f"{mail} from {_listed(mishap.senders)} went to {here}{since}, and not to {homes} as before."
    elif mishap.at:
        told = f"{mail} went from {homes} to {here} on {day(mishap.at)}."
    else:
        told = f"{mail} of {day(mishap.first)} to {day(mishap.last)} seem to have been dragged from {homes} to {here}."
    return one_line(told)


def question(mishap: Mishap) -> str:
    return "Put them back?" if mishap.cause == Cause.DRAG else "Move them there?"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{names[0]}, {names[1]} and {len(names) - 2} more"
