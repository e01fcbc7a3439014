"""Where a proposed folder goes among those that exist."""

from collections import Counter
from collections.abc import Callable, Sequence

from mailaudit.folders.names import by_name, folded
from mailaudit.proposer.kinds import Kind
from mailaudit.proposer.naming import Naming
from mailaudit.proposer.spelling import safe_name
from mailaudit.proposer.twins import spellings

_NAMES_OF_KINDS = by_name(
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
_KINDS = {spellings(name)[1]: kind for name, kind in _NAMES_OF_KINDS.items()}


class Tree:
    def __init__(self, topics: Sequence[str], can_be_made: Callable[[str], bool], within: str = "") -> None:
        """topics: the paths that exist. within: the folder that is being split."""
        self._can_be_made, self.within = can_be_made, within
        self._by_name: dict[str, str] = {}
        for path in sorted(topics, key=lambda path: (path.count("/"), path)):
            self.add(path)
        levels = [path.split("/") for path in topics]
        self.topics = set(topics)
        tops = Counter(level[0] if len(level) > 1 else "" for level in levels)
        self._root = next(iter(tops)) if len(tops) == 1 and folded(next(iter(tops))) in ("inbox", "folders") else ""

    def add(self, path: str) -> None:
        """From now on its near twins mean this folder, and likewise for the levels above it."""
        while path:
            above, _, name = path.rpartition("/")
            for key in _keys(name):
                self._by_name[key] = min(self._by_name.get(key, path), path, key=lambda known: known.count("/"))
            path = above

    def path_for(self, naming: Naming, beside: str = "") -> str | None:
        """beside: a folder with like mail. None if the name will not do."""
        if not (name := safe_name(naming.name)):
            return None
        if (same := self._twin_of(name)) in self.topics:
            return same
        if self.within:
            parent = self.within
        elif naming.parent:
            parent = self._twin_of(naming.parent) or _joined(self._root, naming.parent)
        else:
            parent = beside.rpartition("/")[0] or self._root
        path = same or _joined(parent, name)
        return path if self._can_be_made(path) else None

    def _twin_of(self, name: str) -> str | None:
        return next((self._by_name[key] for key in _keys(name) if key in self._by_name), None)


def is_for_newsletters(path: str) -> bool:
    return any(Kind.NEWSLETTERS in _keys(level) for level in path.split("/"))


def _keys(name: str) -> list[str]:
    """The strictest first, so that of Invoice and Invoices each is found by its own name."""
    exact, *loose = spellings(name)
    return [f"={exact}", *loose, _KINDS.get(loose[0], loose[0])]


def _joined(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name
