"""The one list: what the owner has said, and what mailaudit has noticed."""

from dataclasses import dataclass
from typing import Annotated, Literal

from mailaudit.accounts.conditions import Conditions
from mailaudit.store.rules import Effect
from mailaudit.views.row import InAccount, TextOrNull, Time, described


@dataclass(frozen=True)
class Rule(InAccount):
    number: Annotated[int | None, described("Null if it is only proposed", "rule")]
    by: Literal["you", "mailaudit"]
    does: Effect
    text: Annotated[str, described("The rule as a sentence")]
    folder: TextOrNull
    kind: Annotated[Literal["sender", "list", "recipient", "subject", "folder", "answer"], described("What `what` is")]
    what: Annotated[str, described("Its first condition, a closed folder, or the other of a pair")]
    sender: Annotated[TextOrNull, described("An address, or @ and a domain", "from")] = ""
    recipient: Annotated[TextOrNull, described("In To or Cc", "to")] = ""
    list_id: Annotated[TextOrNull, described("As in List-Id", "list")] = ""
    subject: TextOrNull = ""
    order: Annotated[int | None, described("Of the rules that match a message, the lowest holds")] = None
    lately: Annotated[int | None, described("How many messages it has been about in the last 30 days")] = None
    record: Annotated[str, described("What it has done lately, or why it is proposed")] = ""
    problem: Annotated[TextOrNull, described("Why it does nothing at present")] = ""
    mailbox: Annotated[TextOrNull, described("The folder's name in a Sieve script")] = ""
    # These are of a habit.
    name: str = ""
    year: int | None = None
    filed: int | None = None
    messages: int | None = None
    first: Time | None = None
    last: Time | None = None

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.sender, self.recipient, self.list_id, self.subject)


@dataclass(frozen=True)
class ChangedRule(Rule):
    """One that has just been made or dropped."""

    batch: Annotated[int | None, described("For `undo`. Null if nothing had to change")] = None
    matches: Annotated[int, described("How much stored mail it matches")] = 0
    to_gather: Annotated[int, described("How much of that a plan would move into its folder")] = 0
