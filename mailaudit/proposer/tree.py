"""Where a proposed folder goes among those that exist."""

from collections import Counter
from collections.abc import Callable, Sequence

from mailaudit.folders.names import by_name, folded
from mailaudit.proposer.kinds import Kind
from mailaudit.proposer.naming import Naming
from mailaudit.proposer.spelling import safe_name

_KINDS = by_name(
    {
        Kind.LISTS: "lists, mailing lists, mailinglists, ml, listen, mailinglisten, listes, listas",
        Kind.RECEIPTS: """receipts, invoices, orders, purchases, bills, shopping, rechnungen, belege, bestellungen,
            factures, achats, facturas, recibos, fatture, facturen""",
        Kind.TRAVEL: "travel, trips, bookings, reisen, reise, voyages, viajes, viaggi, reizen",
        Kind.NEWSLETTERS: "newsletters, newsletter, subscriptions, infolettres, boletines, nieuwsbrieven",
        Kind.NOTIFICATIONS: "notifications, alerts, benachrichtigungen, notificaciones, notifiche, meldingen",
        Kind.PEOPLE: "people, personen, leute, personnes, personas",
    }
)


class Tree:
    def __init__(self, topics: Sequence[str], can_be_made: Callable[[str], bool], within: str = "") -> None:
        """topics: the paths that exist. within: the folder that is being split."""
        self._can_be_made, self.within = can_be_made, within
        # A level may hold only other folders.
        levels = [path.split("/") for path in topics]
        known = {"/".join(level[:depth]) for level in levels for depth in range(1, len(level) + 1)}
        self._by_name = {_meaning(path.rpartition("/")[2]): path for path in sorted(known, key=_deepest_first)}
        self.topics = set(topics)
        tops = Counter(level[0] if len(level) > 1 else "" for level in levels)
        self._root = next(iter(tops)) if len(tops) == 1 and folded(next(iter(tops))) in ("inbox", "folders") else ""

    def path_for(self, naming: Naming, beside: str = "") -> str | None:
        """beside: a folder with like mail. None if the name will not do."""
        if not (name := safe_name(naming.name)):
            return None
        if (same := self._by_name.get(_meaning(name))) in self.topics:
            return same
        if self.within:
            parent = self.within
        elif naming.parent:
            parent = self._by_name.get(naming.parent) or _joined(self._root, naming.parent)
        else:
            parent = beside.rpartition("/")[0] or self._root
        path = same or _joined(parent, name)
        return path if self._can_be_made(path) else None


def is_for_newsletters(path: str) -> bool:
    return Kind.NEWSLETTERS in map(_meaning, path.split("/"))


def _meaning(level: str) -> str:
    return _KINDS.get(name := folded(level), name)


def _deepest_first(path: str) -> tuple[int, str]:
    return -path.count("/"), path


def _joined(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name
