"""The answer that a rule gives in the model's place. It needs no model."""

from mailaudit.accounts.rulebook import RuleBook
from mailaudit.mail.message import Envelope
from mailaudit.model.suggestion import Ranking, Reason, Suggestion


def ruled(book: RuleBook, envelope: Envelope, account: str) -> Ranking | None:
    """None if no rule decides."""
    if not (rule := book.rule_for(envelope)) or rule.problem:
        return None
    if not rule.folder:
        return Ranking(is_left=True, account=account)
    reason = Reason((f"Your rule {rule.number}: {rule}.",))
    return Ranking([Suggestion(rule.path, 1.0, reason, sure=True)], 0.0, account=account)
