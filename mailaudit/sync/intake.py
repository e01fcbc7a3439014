"""Reading fetched messages and storing them, while the next are being fetched."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import islice

from mailaudit.folders.folder import Key
from mailaudit.mail.message import Message
from mailaudit.sources.base import MessageStub
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.store.messages import Rows
from mailaudit.sync.traffic import OLD_SECONDS
from mailaudit.workers import Pool

log = logging.getLogger(__name__)

# So many messages keep a worker busy, however small the folders. A large one counts as several.
IN_FLIGHT, BYTES_A_MESSAGE = 1000, 64 << 10
# A transaction costs as much as dozens of messages, so batches are gathered up to this weight, or for so long.
STORED_AT_ONCE, GATHERING_SECONDS = 1000, 1
# A sender's clock may be ahead of the server's by this much.
CLOCK_SLACK_SECONDS = 2 * 86400
# Times before 1981 come from clocks that were never set.
UNSET_CLOCK = 11 * 365 * 86400


@dataclass(frozen=True)
class _FetchedMail:
    folder: StoredFolder
    stubs: list[MessageStub]
    lowest_known: int
    messages: Future[tuple[Rows, dict[str, str]]]
    then: Callable[[], None]
    weight: int


class Intake:
    """Batches are stored in the order given, and each is stored whole or not at all."""

    def __init__(self, store: AccountStore, pool: Pool, now: float | None) -> None:
        """now: as for Mirror.link."""
        self._store, self._pool, self._now = store, pool, now
        self._new: set[int] = set()
        self._batches: deque[_FetchedMail] = deque()
        self._stored_at = time.monotonic()

    def add(
        self,
        folder: StoredFolder,
        fetched: list[tuple[MessageStub, bytes]],
        lowest_known: int,
        then: Callable[[], None],
    ) -> None:
        """lowest_known: the folder's lowest UID before this sync. then: runs in the batch's transaction."""
        stubs, weight = [stub for stub, _ in fetched], 10 + sum(1 + len(raw) // BYTES_A_MESSAGE for _, raw in fetched)
        self._batches.append(
            _FetchedMail(folder, stubs, lowest_known, self._pool.submit(_as_rows, fetched), then, weight)
        )
        while _weight(self._batches) > IN_FLIGHT * (1 + self._pool.size):
            self._store_some()
        if (
            self._batches
            and self._batches[0].messages.done()
            and time.monotonic() > self._stored_at + GATHERING_SECONDS
        ):
            self._store_some()

    def link(self, folder: StoredFolder, key: Key, message: int) -> None:
        self._store.mirror.link(folder.id, key, message, self._now, is_new=message in self._new)

    def awaits(self, stubs: list[MessageStub]) -> bool:
        """Whether any of these has been fetched from another folder, and is not stored yet."""
        hints = {stub.hint for stub in stubs if stub.hint}
        return bool(hints) and any(stub.hint in hints for batch in self._batches for stub in batch.stubs)

    def finish(self) -> None:
        while self._batches:
            self._store_some()

    def _was_hidden(self, batch: _FetchedMail, key: Key, received: float | None) -> bool:
        """Old mail below all that was known has not arrived. The server's window has moved, or has been lifted."""
        is_old = bool(self._now and received and received < self._now - OLD_SECONDS)
        return is_old and isinstance(key, int) and key < batch.lowest_known

    def _store_some(self) -> None:
        batches = [self._batches.popleft()]
        while self._batches and _weight(batches) < STORED_AT_ONCE:
            batches.append(self._batches.popleft())
        rows, problems = zip(*(batch.messages.result() for batch in batches), strict=True)
        with self._store.transaction():
            hints = [stub.hint for batch in batches for stub in batch.stubs]
            added = iter(self._store.messages.add_all(Rows.joined(rows), hints))
            for batch in batches:
                self._place(batch, list(islice(added, len(batch.stubs))))
        self._stored_at = time.monotonic()
        for batch, found in zip(batches, problems, strict=True):
            for id_, problem in found.items():
                log.warning("Read only part of %s in %s: %s.", id_, batch.folder.folder.path, problem)

    def _place(self, batch: _FetchedMail, added: list[tuple[int, bool]]) -> None:
        if self._now:
            self._new.update(number for number, is_new in added if is_new)
        places = [
            (stub.key, number, number in self._new, stub.received)
            for stub, (number, _) in zip(batch.stubs, added, strict=True)
        ]
        uncovered = {place for place in places if place[2] and self._was_hidden(batch, place[0], place[3])}
        mirror = self._store.mirror
        mirror.link_all(batch.folder.id, list(uncovered), None)
        mirror.link_all(batch.folder.id, [place for place in places if place not in uncovered], self._now)
        batch.then()


def _weight(batches: Iterable[_FetchedMail]) -> int:
    return sum(batch.weight for batch in batches)


def _as_rows(fetched: list[tuple[MessageStub, bytes]]) -> tuple[Rows, dict[str, str]]:
    """With the problems, by id."""
    messages = read_fetched(fetched)
    return Rows.of(messages), {message.envelope.id: message.problem for message in messages if message.problem}


def read_fetched(fetched: list[tuple[MessageStub, bytes]]) -> list[Message]:
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (an idle sync reads no mail)

    return [_unquoted(_dated(read_message(raw), stub.received)) for stub, raw in fetched]


def _unquoted(message: Message) -> Message:
    """A digest quotes other mail, which may be excluded later, so its text is not stored."""
    return replace(message, text="") if message.envelope.is_digest else message


def _dated(message: Message, received: float | None) -> Message:
    """The time of arrival stands in for a date that is missing or lies in the future."""
    sent = message.envelope.sent
    if (
        received is None
        or not UNSET_CLOCK < received < 4e9
        or (sent is not None and sent < received + CLOCK_SLACK_SECONDS)
    ):
        return message
    return replace(message, envelope=replace(message.envelope, sent=received, utc_offset=None))
