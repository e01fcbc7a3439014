"""Going on when a server throttles, falls silent or hangs up over one folder or message."""

import logging
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import ConnectionLost, FolderError, SourceError
from mailaudit.folders.folder import Key
from mailaudit.sources.imap.connection import HungUp, Silent, reconnect, talking_to

log = logging.getLogger(__name__)

T = TypeVar("T")

PAUSES = (1, 4, 10, 30)
# Beyond these, the trouble is with the server and not with some of its mail.
MOST_STALLS, MOST_HANG_UPS = 2, 40
# Halving finds one bad message among 500 with ten failures in a row.
MOST_FAILURES = 24

_THROTTLING = re.compile(
    r"(?i)\[limit]|throttl|rate.?limit|too many (requests|commands)|server (is )?(too )?busy|server unavailable\. 15"
)


class Stalled(FolderError):
    """Asking for less would not help."""


class _Dropped(FolderError):
    """The server hung up, and there is a new connection."""


class Throttle:
    def __init__(self, client: IMAPClient, account: Account, reopen: Callable[[], None]) -> None:
        """reopen: opens the folder that was open, on a new connection."""
        self._client, self._account, self._reopen = client, account, reopen
        self._stalls = 0
        self.hang_ups = 0  # since mail last came

    def ask(self, question: Callable[[], T], *, twice: bool = True) -> T:
        """twice: whether to ask again if the server hangs up. After a FolderError the connection is good."""
        pauses = self._pauses()
        while True:
            try:
                with talking_to(self._account):
                    return question()
            except FolderError as error:
                if not _THROTTLING.search(str(error)):
                    raise
                if not pauses:
                    raise self._throttled() from None
                _pause(pauses)
            except Silent as error:
                stalled = self._stalled(error)
                self._start_afresh(error)
                raise stalled from None
            except HungUp as error:
                self.hang_ups += 1
                if self.hang_ups > MOST_HANG_UPS:
                    raise
                self._start_afresh(error)
                if not twice:
                    raise _Dropped(str(error).rstrip(".")) from None
                twice = False

    def change(self, command: Callable[[], T], may_repeat: Callable[[], bool] = lambda: True) -> T:
        """Waits out throttling, but never goes on over a new connection: the command may have been carried out."""
        pauses = self._pauses()
        while True:
            try:
                with talking_to(self._account):
                    return command()
            except FolderError as error:
                if not _THROTTLING.search(str(error)):
                    raise
                if not pauses:
                    self._stalls += 1
                    raise
                _pause(pauses)
                if not may_repeat():
                    raise

    def ask_in_halves(
        self,
        question: Callable[[Sequence[Key]], dict[Key, T]],
        batches: Iterable[Sequence[Key]],
        gives_other_mail: Callable[[], bool],
    ) -> Iterator[tuple[Key, T]]:
        """One bad message fails a whole command, so failed commands are halved until it stands alone."""
        waiting, failures, dropped, has_answered = deque(batches), 0, None, False
        pauses, is_at_work = self._pauses(), False
        while waiting and failures < MOST_FAILURES:
            batch = waiting.popleft()
            try:
                found = self.ask(partial(question, batch), twice=len(batch) == 1)
            except Stalled:
                raise
            except FolderError as error:
                # Yahoo says this both under load and of a bad message. Under load it gives no message at all.
                if "[unavailable]" in str(error).lower() and len(batch) > 1 and not is_at_work:
                    is_at_work = gives_other_mail() or self._gives_any(question, (batch[0], batch[-1]))
                    if not is_at_work:
                        if not pauses:
                            raise self._throttled() from None
                        _pause(pauses)
                        waiting.appendleft(batch)
                        continue
                dropped = error if isinstance(error, _Dropped) else dropped
                if len(batch) > 1:
                    waiting.extendleft((batch[len(batch) // 2 :], batch[: len(batch) // 2]))
                # A run of bad messages must not hide the good ones behind it.
                if (failures := failures + 1) == MOST_FAILURES // 2:
                    waiting.reverse()
            else:
                failures, has_answered = 0, True
                yield from found.items()
        if dropped and not has_answered and not gives_other_mail():
            raise self._stalled(ConnectionLost(f"{dropped}."))

    def _gives_any(self, question: Callable[[Sequence[Key]], dict[Key, T]], keys: Iterable[Key]) -> bool:
        for key in keys:
            with suppress(FolderError):
                self.ask(partial(question, [key]))
                return True
        return False

    def _pauses(self) -> list[int]:
        return list(PAUSES[:1] if self._stalls else PAUSES)

    def _throttled(self) -> Stalled:
        return self._stalled(SourceError(f"{self._account.host} is throttling this account. Run again later to go on."))

    def _stalled(self, error: SourceError) -> Stalled:
        """For one folder. Raises the error itself if too many have stalled."""
        self._stalls += 1
        if self._stalls > MOST_STALLS:
            raise error from None
        return Stalled(str(error).rstrip("."))

    def _start_afresh(self, cause: SourceError) -> None:
        try:
            reconnect(self._client, self._account)
            with talking_to(self._account):
                self._reopen()
        except SourceError:
            raise cause from None


def _pause(pauses: list[int]) -> None:
    log.info("The server is throttling. Pausing for %d s.", pauses[0])
    time.sleep(pauses.pop(0))
