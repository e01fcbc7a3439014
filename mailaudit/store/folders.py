"""One account's folders. A row stays through renames, and outlasts its folder: answers and events refer to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.folders.names import UNLABELLED
from mailaudit.store.database import Database

OWN_FOLDERS = "(SELECT id FROM folders WHERE account = ?)"
# Mail that goes to a folder this young has been split off, and is not being corrected.
YOUNG_SECONDS = 7 * 86400


@dataclass(frozen=True)
class StoredFolder:
    id: int
    folder: Folder
    uidvalidity: int = 0  # under which its locations' keys hold
    status: FolderStatus = field(default_factory=FolderStatus)  # with a token only if all its mail was read
    present: bool = True
    successor: int | None = None  # the folder that stands for it while it is absent
    born: float = 0.0  # 0 if it was there at the first sync
    vanished: float = 0.0
    lost: int = 0  # how much mail vanished with it; 0 once it is known where that went
    is_trash: bool = False  # the trash or junk folder, or one inside it. Its mail is not fetched

    @property
    def is_unlabelled(self) -> bool:
        """Whether it is Gmail's archive, which holds whatever is in no other folder."""
        return self.folder.special_use == UNLABELLED


@lru_cache(maxsize=4096)
def _stored(row: tuple[Any, ...]) -> StoredFolder:
    return StoredFolder(row[0], Folder(*row[1:4]), row[4], FolderStatus(*row[5:9]), *row[9:])


class Folders:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account
        # A sync asks for them a dozen times.
        self._rows: dict[int, StoredFolder] = {}
        self._read_in: tuple[int, int] | None = None

    def ever(self) -> dict[int, StoredFolder]:
        if (generation := self._db.generation()) != self._read_in:
            rows = self._db.execute(
                "SELECT id, name, path, special_use, uidvalidity, token, mark, mailbox_id, uidnext, present, "
                "successor, born, vanished, lost, is_trash FROM folders WHERE account = ? ORDER BY path, id",
                (self._account,),
            )
            self._rows, self._read_in = {row[0]: _stored(row) for row in rows}, generation
        return dict(self._rows)

    def _change(self, statement: str, *arguments: tuple[Any, ...]) -> None:
        """Once for each of the arguments."""
        if arguments:
            self._read_in = None
            self._db.executemany(statement, arguments)

    def get(self, id_: int) -> Folder:
        return Folder(*self._db.execute("SELECT name, path, special_use FROM folders WHERE id = ?", (id_,)).fetchone())

    def outline(self) -> list[tuple[object, ...]]:
        """Changes whenever a folder comes, goes or is renamed."""
        query = "SELECT id, path, special_use, present, successor FROM folders WHERE account = ? ORDER BY id"
        return self._db.execute(query, (self._account,)).fetchall()

    def present(self) -> list[StoredFolder]:
        """Those that are followed."""
        return [folder for folder in self.ever().values() if folder.present and not folder.is_trash]

    def trash(self) -> list[StoredFolder]:
        return [folder for folder in self.ever().values() if folder.present and folder.is_trash]

    def successors(self) -> dict[int, int]:
        """For every folder that there has been, the id that it goes by now."""
        rows, successors = self.ever(), {}
        for folder in rows:
            last = folder
            while successor := rows[last].successor:
                last = successor
            successors[folder] = last
        return successors

    def paths(self) -> dict[int, str]:
        """For every folder that there has been, the path that it goes by now."""
        paths = dict(self._db.execute("SELECT id, path FROM folders WHERE account = ?", (self._account,)))
        return {folder: paths[successor] for folder, successor in self.successors().items()}

    def add(self, folder: Folder, born: float, *, is_trash: bool = False) -> int:
        # Nobody makes Gmail's archive, however late it is first read.
        born = 0 if folder.special_use == UNLABELLED else born
        query = "INSERT INTO folders (account, name, path, special_use, born, is_trash) VALUES (?, ?, ?, ?, ?, ?)"
        self._change(query, (self._account, folder.name, folder.path, folder.special_use, born, is_trash))
        return self._db.value("SELECT last_insert_rowid()")

    def name(self, folders: dict[int, Folder]) -> None:
        """These are present, under these names. They may have swapped them."""
        self._change("UPDATE folders SET present = 0 WHERE id = ?", *zip(folders))
        self._change(
            "UPDATE folders SET name = ?, path = ?, special_use = ?, present = 1, successor = NULL, lost = 0 "
            "WHERE id = ?",
            *[(item.name, item.path, item.special_use, id_) for id_, item in folders.items()],
        )

    def vanish(self, folder: int, lost: int, now: float) -> None:
        query = "UPDATE folders SET present = 0, token = '', vanished = ?, lost = ? WHERE id = ?"
        self._change(query, (now, lost, folder))

    def is_back(self, folder: int) -> None:
        """What was made of its absence has been revised."""
        self._change("UPDATE folders SET vanished = 0 WHERE id = ?", (folder,))

    def succeed(self, folder: int, successor: int, *, by_its_mail: bool) -> None:
        """It lasts until the folder is back. Without by_its_mail, also only until its mail turns up elsewhere."""
        query = "UPDATE folders SET successor = ?, lost = iif(?, 0, lost) WHERE id = ?"
        self._change(query, (successor, by_its_mail, folder))

    def distrust(self, folders: Iterable[int]) -> None:
        """The next sync lists them, whatever their tokens say."""
        self._change("UPDATE folders SET token = '' WHERE id = ?", *zip(folders))

    def seen(self, folder: int, uidvalidity: int, status: FolderStatus) -> None:
        self._change(
            "UPDATE folders SET uidvalidity = ?, token = ?, mark = ?, mailbox_id = ?, uidnext = ? WHERE id = ?",
            (uidvalidity, status.token, status.mark, status.mailbox_id, status.uidnext, folder),
        )
