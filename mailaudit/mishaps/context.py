"""What the kinds of mishap all need to know about an account."""

from collections.abc import Collection, Mapping, Sequence
from statistics import median
from typing import TYPE_CHECKING

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.config import Account
from mailaudit.mishaps.mishap import Cause
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.folders import YOUNG_SECONDS

if TYPE_CHECKING:
    from mailaudit.mishaps.signs.likeness import Likeness

# So many of a mishap's messages are compared with so many of each folder, the nearest in time.
COMPARED, EXAMPLES = 100, 300
REPLACED_WITHIN_SECONDS = 3600
# The confidence of a mishap that is told from counts alone. No data says how often those are meant.
UNMEASURED = 0.8


class MishapContext:
    """The caller holds a transaction."""

    def __init__(self, store: AccountStore, account: Account, now: float) -> None:
        self.store, self.now = store, now
        self.labels, self.folders, self.now_is = (
            Labels.read(store, account),
            store.folders.ever(),
            store.folders.successors(),
        )
        self.open = [member for member in store.mishaps.members() if member.is_open]
        self._rules = set(store.answers.rules())
        self._book = RuleBook(store)

    def is_young(self, folder: int, seconds: float = YOUNG_SECONDS) -> bool:
        """One that has taken another's place, as after a restore, is as old as that."""
        born = self.folders[folder].born
        return self.now - born < seconds and all(
            self.is_young(stored_folder.id, seconds)
            for stored_folder in self.folders.values()
            if stored_folder.successor == folder and abs(stored_folder.vanished - born) < REPLACED_WITHIN_SECONDS
        )

    def unexcused(self, messages: Sequence[int], folder: int, home: int) -> list[int]:
        """Without those that the owner has said are fine there."""
        if self._rules & {(folder, AnswerKind.PAIR, home), (home, AnswerKind.PAIR, folder)}:
            return []
        kept = {
            trace.message
            for trace in self.store.mishaps.traces_of(messages)
            if trace.is_kept and trace.folder == folder
        }
        return [
            message
            for message, envelope in zip(messages, self.store.messages.envelopes(messages), strict=True)
            if message not in kept
            and (self.folders[folder].is_trash or not self._book.objection(envelope, folder, home))
            and self._rules.isdisjoint(
                (folder, AnswerKind.SENDER, who) for who in (envelope.origin, envelope.sender or envelope.sender_name)
            )
        ]

    def likeness(self, messages: Sequence[int], folder: int, home: int, others: Collection[int] = ()) -> "Likeness":
        """Of a sample of the messages. others: do not count as examples."""
        from mailaudit.mishaps.signs.likeness import Likeness  # noqa: PLC0415 (NumPy)

        store, silent = self.store, {*messages, *others, *(member.message for member in self.open)}
        mail = list(store.messages.read(messages[:: -(-len(messages) // COMPARED)]))
        sent = median(message.envelope.sent or 0 for message in mail)
        near = (store.mirror.nearest_in_time(place, sent, EXAMPLES + len(silent)) for place in (home, folder))
        examples = ([number for number in numbers if number not in silent][:EXAMPLES] for numbers in near)
        return Likeness.of(mail, *(list(store.messages.read(some)) for some in examples))

    def report(
        self,
        cause: Cause,
        folder: int,
        homes: Mapping[int, int],
        happened: float | None,
        facts: Sequence[str],
        confidence: float,
        lead: str | None = None,
    ) -> None:
        """lead: of an open one that they join."""
        lead = lead or self.store.messages.envelopes([min(homes)])[0].id
        self.store.mishaps.add(cause, folder, homes, lead, happened, facts, confidence)
        self.open = [member for member in self.store.mishaps.members() if member.is_open]
