"""The report card: what `evaluate` measures, beside what filing by itself and the owner's answers say."""

from dataclasses import replace

from mailaudit.accounts.workspace import Workspace
from mailaudit.evaluation.card import Card
from mailaudit.evaluation.evaluate import evaluate
from mailaudit.filing.watchdog import broken_promise
from mailaudit.findings.answer import RECENT_ANSWERS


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
            accepted=sum(outcome.accepted for outcome in outcomes),
            auto_file_stopped=broken_promise(store, work.account),
        )
