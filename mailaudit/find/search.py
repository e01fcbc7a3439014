"""Which messages a search finds. It works from the mirror."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from mailaudit.accounts.conditions import checked_address, is_address_in
from mailaudit.accounts.lookup import checked_id, folder_named
from mailaudit.errors import UsageError
from mailaudit.find.dates import start_of
from mailaudit.find.likeness import mail_like
from mailaudit.mail.message import Envelope, Message
from mailaudit.store.account import AccountStore
from mailaudit.store.words import all_of, folded, in_order
from mailaudit.views.plain import day

MOST_CHARACTERS = 1000
_AT_ONCE = 64


@dataclass(frozen=True)
class Wanted:
    """As it was typed. A message must fit all that is given."""

    words: str = ""
    sender: str = ""
    folder: str = ""
    after: str = ""
    before: str = ""
    like: str = ""

    def check(self, now: float) -> None:
        """What is wrong in any account."""
        if not any(value.strip() for value in vars(self).values()):
            raise UsageError("Say what to find: words, a sender, a folder, a date, or a message that it is like.")
        if len(self.words) + len(self.sender) > MOST_CHARACTERS:
            raise UsageError(f"A search takes at most {MOST_CHARACTERS:,} characters. Use fewer words.")
        after, before = self.dates(now)
        if after is not None and before is not None and after >= before:
            raise UsageError(f"No mail is from {day(after)} or later, and also before {day(before)}. Swap the dates.")

    def dates(self, now: float) -> tuple[float | None, float | None]:
        after, before = (start_of(typed, now) if typed.strip() else None for typed in (self.after, self.before))
        return after, before


def search(store: AccountStore, wanted: Wanted) -> Iterator[int]:
    """The newest first, or the most alike. The caller holds a transaction."""
    wanted.check(store.now())
    # Signs alone are in no index, and must not find everything.
    if any(typed.strip() and not in_order(typed) for typed in (wanted.words, wanted.sender)):
        return
    folder = folder_named(store, wanted.folder).id if wanted.folder.strip() else None
    address = checked_address(wanted.sender) if "@" in wanted.sender else ""
    alike = list(mail_like(store, _number_of(store, wanted.like))) if wanted.like.strip() else None
    query = all_of(wanted.words, address or wanted.sender)
    found = store.search.newest_first(query, folder, *wanted.dates(store.now()), alike)
    if alike is not None:
        found = filter(set(found).__contains__, alike)
    # The index knows no order, so the text is read for what was typed without a space, such as 2024/117.
    phrases = [words for words in map(in_order, re.split(r"[\s'’]", wanted.words)) if len(words) > 1]
    while numbers := list(islice(found, _AT_ONCE)):
        if address:
            senders = zip(numbers, store.messages.envelopes(numbers), strict=True)
            numbers = [number for number, envelope in senders if _is_from(envelope, address)]
        if phrases:
            mail = zip(numbers, store.messages.read(numbers), strict=True)
            numbers = [number for number, message in mail if _has_all(message, phrases)]
        yield from numbers


def _number_of(store: AccountStore, id_: str) -> int:
    if len(numbers := store.messages.starting_with(checked_id(id_))) != 1:
        raise UsageError(f"{id_} is not the id of one message. Give all of an id that `mailaudit find` lists.")
    return numbers[0]


def _is_from(envelope: Envelope, address: str) -> bool:
    return is_address_in(address, (envelope.sender, envelope.writer))


def _has_all(message: Message, phrases: list[list[str]]) -> bool:
    envelope = message.envelope
    headers = (envelope.subject, envelope.author, envelope.writer, envelope.list_id, *envelope.recipients)
    text = folded(" ".join((*headers, *envelope.attachments, message.text)))
    # This rules most out, and is far quicker than splitting the text.
    if not all(re.search(r"[\W_]*".join(words), text) for words in phrases):
        return False
    spaced = f" {' '.join(in_order(text))} "
    return all(f" {' '.join(words)} " in spaced for words in phrases)
