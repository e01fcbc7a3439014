"""Mail that teaches nothing where it lies: that of open mishaps, and the first signs of one."""

from collections.abc import Iterable

from mailaudit.mishaps.mishap import Cause
from mailaudit.mishaps.records import DoubtedDeliveries, DoubtedDelivery
from mailaudit.store.account import AccountStore

# A delivery or two to an unusual folder are doubted for this long, unless the sender's next mail settles it.
DOUBTED_SECONDS = 7 * 86400
_BY_HAND = (Cause.DRAG, Cause.TRASH)


def suspect_mail(store: AccountStore, now: float) -> dict[tuple[int, int], int | None]:
    """By (message, folder): where the owner had filed it before it was dragged or deleted, if a sync saw that."""
    deliveries = store.records.get(DoubtedDeliveries).deliveries
    doubted = {(message, folder): None for message, folder, _, until in deliveries if now < until}
    return doubted | {
        (member.message, member.folder): member.home if member.cause in _BY_HAND and member.happened else None
        for member in store.mishaps.members()
        if member.is_open
    }


def doubt(store: AccountStore, origins: set[str], placed: Iterable[tuple[int, int, str]], now: float) -> None:
    """placed: (message, folder, origin). They take the place of what was doubted of these origins."""
    with store.records.edit(DoubtedDeliveries) as doubted:
        ends = {delivery.message: delivery.until for delivery in doubted.deliveries}
        doubted.deliveries = [
            delivery for delivery in doubted.deliveries if delivery.origin not in origins and now < delivery.until
        ] + [
            DoubtedDelivery(message, folder, origin, ends.get(message, now + DOUBTED_SECONDS))
            for message, folder, origin in placed
        ]
