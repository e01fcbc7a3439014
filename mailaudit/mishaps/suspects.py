"""Mail that teaches nothing where it lies: that of open mishaps, and the first signs of one."""

from collections.abc import Iterable

from mailaudit.findings.mishap import Cause
from mailaudit.store.account import AccountStore

# A delivery or two to an unusual folder are doubted for this long, unless the sender's next mail settles it.
DOUBTED_SECONDS = 7 * 86400
_NOTE = "doubted"


def suspect_mail(store: AccountStore, now: float) -> dict[tuple[int, int], int | None]:
    """By (message, folder): where the owner had filed it before it was dragged, if a sync saw that."""
    doubted = {(message, folder): None for message, folder, _, until in store.notes.get(_NOTE, []) if now < until}
    return doubted | {
        (one.message, one.folder): one.home if one.cause == Cause.DRAG and one.happened else None
        for one in store.mishaps.members()
        if one.is_open
    }


def doubt(store: AccountStore, origins: set[str], placed: Iterable[tuple[int, int, str]], now: float) -> None:
    """placed: (message, folder, origin). They take the place of what was doubted of these origins."""
    before = store.notes.get(_NOTE, [])
    ends = {message: until for message, _, _, until in before}
    others = [one for one in before if one[2] not in origins and now < one[3]]
    store.notes.put(_NOTE, others + [[*one, ends.get(one[0], now + DOUBTED_SECONDS)] for one in placed])
