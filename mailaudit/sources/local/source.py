"""Reading a directory or file of mail."""

import errno
import hashlib
import os
import re
import sys
import time
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mailaudit.errors import FolderError, UsageError
from mailaudit.folders.folder import Folder, FolderStatus, Key, LastListing, Listing
from mailaudit.folders.uses import with_uses
from mailaudit.sources.base import Flags, MessageStub
from mailaudit.sources.local import layout, skipped
from mailaudit.sources.local.flags import flags_in_header, flags_in_name
from mailaudit.sources.local.formats import maildir
from mailaudit.sources.local.formats.base import READER_VERSION, Reader
from mailaudit.sources.local.formats.takeout import KnownFolders, Label
from mailaudit.sources.local.gmail_labels import CHATS
from mailaudit.sources.local.unreadable import Unreadable, UnreadableFile
from mailaudit.sources.notes import without_notes

# File systems round their times, so a later change might leave a time this fresh as it is.
_SETTLED_NS, _SETTLED_IN_WHOLE_SECONDS_NS = 30_000_000, 2_000_000_000

# The keys of damaged files, by root and folder. They have been named, and this process does not try them again.
_given_up: dict[tuple[Path, str], set[Key]] = {}


class LocalSource:
    tokens_cover_flags = True
    bytes_a_day: int | None = None
    reuses_marks = True

    def __init__(self, root: Path, takeouts: KnownFolders | None = None) -> None:
        """takeouts: what earlier runs found out, which is brought up to date."""
        if not root.exists():
            raise UsageError(f"There is nothing at {root}. Check the path.")
        self._root = root
        self.trash_days: Mapping[str, int] = {}
        self._skipped: dict[Path, str] = {}
        self._folders = layout.find_folders(root, self._skipped, takeouts)
        if all(folder.unreadable for folder in self._folders.values()):
            cause = next((f" ({folder.unreadable})" for folder in self._folders.values()), "")
            advice = "Give a Maildir, mbox files, a Thunderbird or Apple Mail directory, or a tree of single messages."
            if sys.platform == "darwin" and os.strerror(errno.EPERM) in cause:
                advice = (
                    "Give Full Disk Access, in System Settings, to your terminal. The service does not inherit that: "
                    f"for it, add {os.path.realpath(sys.executable)} too."
                )
            has_remedy = set(self._skipped.values()) - {skipped.NO_MAIL}
            sentences = [*skipped.describe(self._skipped, root), *([] if has_remedy else [advice])]
            raise UsageError(f"Found no mail in {root}{cause}. {' '.join(sentences)}")
        self._readers: dict[str, MutableMapping[Key, Reader]] = {}

    def folders(self) -> list[Folder]:
        skipped.tell(self._skipped, self._root)
        folders = [Folder(path.encode(), path, _special_use(path, item)) for path, item in self._folders.items()]
        return with_uses(folders, separators="/.")

    def status(self, folder: Folder) -> FolderStatus:
        with self._reading(folder) as local:
            kind, store = local.stores[0]
            marked = store.parent if kind in layout.SINGLE_MESSAGES else store
            return FolderStatus(_token(local), str(marked.stat().st_ino or ""))

    def statuses(self, folders: Sequence[Folder]) -> dict[bytes, FolderStatus]:
        return {}

    def listing(self, folder: Folder, last: LastListing | None = None) -> Listing:
        with self._reading(folder) as local:
            stores: list[Any] = [kind.messages(store) for kind, store in local.stores]
        readers = self._readers[folder.path] = ChainMap({}, *reversed(stores))
        given_up = _given_up.get((self._root, folder.path), ())
        return without_notes(self, folder, Listing(0, [key for key in readers if key not in given_up][::-1]))

    @contextmanager
    def _reading(self, folder: Folder) -> Iterator[layout.LocalFolder]:
        local = self._folders.get(folder.path, layout.LocalFolder(unreadable="there is no such folder"))
        if local.unreadable:
            raise FolderError(local.unreadable)
        try:
            yield local
        except OSError as error:
            raise FolderError(error.strerror) from None
        except Unreadable as error:
            raise FolderError(str(error)) from None

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        return [MessageStub(key) for key in keys]

    def flags(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> dict[Key, Flags]:
        with self._reading(folder) as local:
            maildirs = [maildir.files(store) for kind, store in local.stores if kind is maildir]
        found = {key: flags_in_name(files[key]) for files in maildirs for key in keys if key in files}
        if len(maildirs) < len(local.stores):
            others = [key for key in set(self.listing(folder).keys).intersection(keys) if key not in found]
            found |= {key: flags_in_header(header) for key, header in self.headers(folder, uidvalidity, others)}
        return found

    def headers(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        for stub, raw in self.fetch(folder, uidvalidity, self.stubs_of(folder, uidvalidity, keys)):
            yield stub.key, re.split(rb"(?<=\n)\r?\n", raw, maxsplit=1)[0]

    def fetch(
        self, folder: Folder, uidvalidity: int, wanted: Sequence[MessageStub]
    ) -> Iterator[tuple[MessageStub, bytes]]:
        damaged = {}
        for stub in wanted:
            read = self._readers[folder.path].get(stub.key)
            try:
                found = read() if read else None
            except OSError:
                continue
            except Unreadable as error:
                raise FolderError(str(error)) from None
            except UnreadableFile as error:
                damaged[error.path] = error.cause
                _given_up.setdefault((self._root, folder.path), set()).add(stub.key)
                continue
            if found:
                raw, received = found
                yield MessageStub(stub.key, len(raw), received), raw
        skipped.tell(damaged, self._root)


def _special_use(path: str, folder: layout.LocalFolder) -> str:
    return "groupware" if path == CHATS and any(isinstance(kind, Label) for kind, _ in folder.stores) else ""


def _token(folder: layout.LocalFolder) -> str:
    marks = []
    for path in (path for kind, store in folder.stores for path in kind.watched(store)):
        with suppress(FileNotFoundError, NotADirectoryError):
            status = os.stat(path)  # noqa: PTH116, since making a Path takes longer than the call
            # On Windows, ctime is the time of creation.
            changed = max(status.st_ctime_ns, status.st_mtime_ns) if sys.platform == "win32" else status.st_ctime_ns
            is_fine = changed % 10_000_000
            if time.time_ns() - changed < (_SETTLED_NS if is_fine else _SETTLED_IN_WHOLE_SECONDS_NS):
                return ""
            marks.append((os.path.split(path)[1], status.st_size, changed, status.st_ino))
    return hashlib.sha256(ascii((READER_VERSION, marks)).encode()).hexdigest()
