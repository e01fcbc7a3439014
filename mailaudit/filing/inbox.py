"""What filing by the model and filing by rules share."""

from collections.abc import Iterable

from mailaudit.accounts.labels import Labels
from mailaudit.filing.records import AutoFiling
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event

# All that is filed between two digests is one batch, unless they are further apart than this.
BATCH_SECONDS = 36 * 3600


def arrivals_after(store: AccountStore, last_event: int, inboxes: frozenset[int]) -> list[Event]:
    return [
        event
        for event in store.events.after(last_event)
        if (event.kind, event.actor) == (Change.ARRIVED, Actor.SERVER)
        and event.target in inboxes
        and not event.detail.get("doubtful")
    ]


def alone_in_an_inbox(store: AccountStore, labels: Labels, numbers: Iterable[int]) -> dict[int, int]:
    """Of those that are there once and nowhere else, the inbox."""
    places = {number: store.mirror.places(number) for number in numbers}
    return {number: at[0][0] for number, at in places.items() if len(at) == 1 and at[0][0] in labels.inboxes}


def open_batch(store: AccountStore) -> int | None:
    for last in store.events.automatic_moves(1):
        if (
            last.batch > store.records.get(AutoFiling).told_batch
            and store.now() - store.events.of_batch(last.batch)[0].at < BATCH_SECONDS
        ):
            return last.batch
    return None
