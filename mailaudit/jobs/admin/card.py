"""The report card: what `evaluate` measures, beside what filing by itself and the owner's answers say."""

from dataclasses import replace

from mailaudit.jobs.audit.evaluate import evaluate
from mailaudit.jobs.digest.compose import RECENT_ANSWERS
from mailaudit.jobs.filing.watchdog import broken_promise
from mailaudit.jobs.workspace import Workspace
from mailaudit.report.card import Card


def report_card(work: Workspace, *, with_map: bool) -> Card | str:
    """The card, or why there can be none."""
    card = evaluate(work, with_map=with_map)
    if isinstance(card, str):
        return card
    with work.store() as store:
        outcomes = store.findings.outcomes(RECENT_ANSWERS)
        return replace(
            card,
            answered=len(outcomes),
            accepted=sum(one.accepted for one in outcomes),
            auto_file_stopped=broken_promise(store, work.account),
        )
