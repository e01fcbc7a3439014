"""The headers of stored mail, without holding them all as objects."""

from collections.abc import Iterator

import numpy as np

from mailaudit.embed.ragged import in_blocks
from mailaudit.mail.message import Envelope
from mailaudit.model.ties import Traits
from mailaudit.model.traits import TRAITS_VERSION
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache

_AT_ONCE = 5000


class StoredEnvelopes:
    """Good for as long as the store is open."""

    def __init__(self, store: AccountStore, numbers: np.ndarray) -> None:
        self._messages, self._numbers = store.messages, numbers

    def __getitem__(self, at: int) -> Envelope:
        return self._messages.envelopes([self._numbers[at]])[0]

    def __iter__(self) -> Iterator[Envelope]:
        for block in in_blocks(self._numbers, _AT_ONCE):
            yield from self._messages.envelopes(block.tolist())


def traits_of(store: AccountStore, numbers: np.ndarray) -> Traits:
    """numbers: in order. The cache has a lock of its own, since this must not wait for an audit."""
    if not len(numbers):
        return Traits.of([])
    with store.live_lock():
        cache, maker = Cache(store.caches / "traits"), [TRAITS_VERSION, store.messages.reading()]
        cached = cache.load()
        if cached and not (cached.facts["made by"] == maker and store.messages.fits(cached.facts["newest"])):
            cached = None
        if cached and len(cached.array("numbers")) > 2 * len(numbers):
            cached = None
        draft, missing = cache.draft(cached), np.setdiff1d(numbers, cached.array("numbers") if cached else [], True)
        for block in in_blocks(missing, _AT_ONCE):
            new = Traits.of(StoredEnvelopes(store, block))
            for name, array in {"numbers": block, "rows": new.rows, "ancestors": new.ancestors}.items():
                draft.append(name, array)
        if len(missing):
            draft.commit({"made by": maker, "newest": store.messages.seal()})
        order = np.argsort(known := draft.array("numbers"), kind="stable")
        return Traits(draft.array("rows"), draft.array("ancestors"))[order[np.searchsorted(known[order], numbers)]]
