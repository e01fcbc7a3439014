"""Looks at what one sync has recorded, in the same transaction, so that no model sees an accident unmarked."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mailaudit.config import Account
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.drags import is_merged, notice_drags
from mailaudit.mishaps.filters import notice_filters
from mailaudit.mishaps.mishap import Cause
from mailaudit.mishaps.splits import withdraw_groundless
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event


def watch(store: AccountStore, account: Account, events: Sequence[Event], trashed: Iterable[str], now: float) -> None:
    """trashed: the origin of each message that has newly been seen in the trash or junk."""
    moves = [event for event in events if (event.kind, event.actor) == (Change.MOVED, Actor.OWNER)]
    arrivals = (event for event in events if (event.kind, event.actor) == (Change.ARRIVED, Actor.SERVER))
    origins = Counter(
        filter(None, [*(store.messages.named(change.fingerprint).origin for change in arrivals), *trashed])
    )
    if not (origins or (events and (moves or store.mishaps.members()))):
        return
    context = MishapContext(store, account, now)
    notice_drags(context, moves)
    notice_filters(context, origins)
    withdraw_groundless(context)
    # A merge in several steps looks like a drag until its last.
    dragged = Counter(context.now_is[member.home] for member in context.open if member.cause == Cause.DRAG)
    emptied = {home for home, count in dragged.items() if is_merged(context, home, count)}
    store.mishaps.withdraw(
        member
        for member in context.open
        # Mail in the trash has its way back also when its folder is gone.
        if member.cause != Cause.TRASH
        and (
            (home := context.now_is[member.home]) in (*emptied, context.now_is[member.folder])
            or not context.folders[home].present
        )
    )
