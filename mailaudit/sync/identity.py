"""Which known folder each listed one is, before any mail is fetched.

A name proves nothing: folders are renamed, names are used again, and listings leave folders out. So the MAILBOXID
decides where there is one, and otherwise the mark together with the messages. What that leaves open, lineage.py
settles from where the mail turns up.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mailaudit.config import caseless
from mailaudit.errors import FolderError
from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.store.folders import StoredFolder
from mailaudit.store.mirror import Mirror
from mailaudit.sync.listings import Listings


@dataclass(frozen=True)
class Identities:
    known: dict[int, Folder]  # by id, as they are named now
    new: list[Folder]
    vanished: list[StoredFolder]


def left_out(listings: Listings, present: Iterable[StoredFolder], listed: list[Folder]) -> list[Folder]:
    """Known folders that are missing from the listing, and yet answer to their names."""
    # A server that ignores case still answers to the old spelling.
    names = {folder.name.lower() for folder in listed} | {caseless(folder.path).encode() for folder in listed}
    missing = (
        folder
        for folder in present
        if names.isdisjoint((folder.folder.name.lower(), caseless(folder.folder.path).encode()))
    )
    return [
        folder.folder
        for folder in missing
        if (status := listings.status(folder.folder)) and status.mark == folder.status.mark
    ]


class Identifier:
    def __init__(self, listings: Listings, mirror: Mirror, rows: Iterable[StoredFolder]) -> None:
        self._listings, self._mirror, self._rows = listings, mirror, list(rows)
        self._verdicts: dict[tuple[int, bytes], bool | None] = {}

    def is_still(self, row: StoredFolder, folder: Folder) -> bool:
        """Whether the folder of the row's name is the row's. One that cannot be read is taken to be."""
        old, new = row.status, self._listings.status(folder)
        if new is None or (old.token and old.token == new.token):
            return True
        if (new := self._listings.opened(folder)) is None:
            return True
        if old.mailbox_id and new.mailbox_id:
            return old.mailbox_id == new.mailbox_id
        if (verdict := self._has_its_mail(row, folder)) is not None:
            return verdict
        return not (old.mark and new.mark) or (old.mark == new.mark and old.uidnext <= new.uidnext)

    def identify(self, listed: list[Folder]) -> Identities:
        named = {row.folder.name: row for row in self._rows if row.present}
        known = {row.id: folder for folder in listed if (row := named.get(folder.name)) and self.is_still(row, folder)}
        if len(known) == len(listed):
            return Identities(known, [], [row for row in named.values() if row.id not in known])
        placed = set(known.values())
        strangers = {
            folder: status for folder in listed if folder not in placed and (status := self._listings.opened(folder))
        }
        unclaimed = defaultdict(list)
        for row in self._rows:
            for sign in {row.status.mailbox_id, row.status.mark} - {""} if row.id not in known else ():
                unclaimed[sign].append(row)
        marks = Counter(status.mark for folder in listed if (status := self._listings.status(folder)))
        looks = Counter((status.mark, status.uidnext) for status in strangers.values())
        new = []
        for folder, status in strangers.items():
            rows = [row for row in unclaimed[status.mailbox_id] or unclaimed[status.mark] if row.id not in known]
            # When a parent is renamed, its children keep their own names.
            rows.sort(key=lambda row: (_leaf(row.folder) != _leaf(folder), not row.present, -row.id))
            twins = [row for row in rows if row.status.uidnext == status.uidnext > 1]
            alone = (
                rows
                if marks[status.mark] == 1
                else twins
                if looks[status.mark, status.uidnext] == 1 == len(twins)
                else []
            )
            if was := next((row for row in rows if self._has_become(row, folder, status, row in alone)), None):
                known[was.id] = folder
            else:
                new.append(folder)
        return Identities(known, new, [row for row in named.values() if row.id not in known])

    def _has_become(self, row: StoredFolder, folder: Folder, status: FolderStatus, no_other_could: bool) -> bool:
        if row.status.mailbox_id and status.mailbox_id:
            return row.status.mailbox_id == status.mailbox_id
        if row.status.uidnext > status.uidnext:
            return False
        if (verdict := self._has_its_mail(row, folder)) is not None:
            return verdict
        if not row.present and row.folder.name == folder.name:
            return True
        if self._listings.source.reuses_marks:
            return no_other_could and row.present and not self._mirror.size_of(row.id)
        return no_other_could

    def _has_its_mail(self, row: StoredFolder, folder: Folder) -> bool | None:
        """None if they have no key in common."""
        if (row.id, folder.name) not in self._verdicts:
            self._verdicts[row.id, folder.name] = self._compare_mail(row, folder)
        return self._verdicts[row.id, folder.name]

    def _compare_mail(self, row: StoredFolder, folder: Folder) -> bool | None:
        listing = self._listings.listing(folder)
        if not listing or listing.uidvalidity != row.uidvalidity:
            return None
        known = self._mirror.keys(row.id)
        if not (shared := known.intersection(listing.keys)):
            return None
        if self._listings.source.reuses_marks:
            # A file keeps its name when it moves, so a few names in common are only mail that was refiled.
            return True if 2 * len(shared) > max(len(listing.keys), len(known)) else None
        try:
            stubs = self._listings.source.stubs_of(folder, row.uidvalidity, sorted({min(shared), max(shared)}))
        except FolderError as error:
            self._listings.failures[folder.name] = str(error)
            return None
        matches = [self._mirror.holds(row.id, stub.key, stub.hint) for stub in stubs if stub.hint]
        return all(matches) if matches else None


def _leaf(folder: Folder) -> str:
    return folder.path.rpartition("/")[2]
