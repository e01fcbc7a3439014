"""The commands that change a server. They never delete a message that has not been copied."""

from collections.abc import Sequence
from contextlib import suppress

from imapclient import imap_utf7

from mailaudit.domain import Folder, Key
from mailaudit.errors import FolderError, SourceError, UsageError
from mailaudit.sources.imap.connection import talking_to
from mailaudit.sources.imap.source import ImapSource
from mailaudit.text.message import read_message


class ImapMover(ImapSource):
    def require_safe_moves(self) -> None:
        if not (self._client.has_capability("MOVE") or self._client.has_capability("UIDPLUS")):
            raise SourceError(
                f"{self._account.host} has neither MOVE nor UIDPLUS, so a move could delete mail that another client "
                "has marked. Nothing was moved; use your mail client."
            )

    def append_to_inbox(self, message: bytes) -> None:
        with talking_to(self._account):
            self._client.append("INBOX", message)

    def create(self, path: str) -> None:
        with talking_to(self._account):
            prefix = self._namespaces()[0]
            delimiter = self._client.list_folders(pattern="INBOX")[0][1] or b"/"
            levels = [imap_utf7.encode(level) for level in path.split("/")]
            if not path.isprintable() or any(not level.strip() or delimiter in level for level in levels):
                raise UsageError(
                    f"{path!r} cannot be a folder's name here; levels must not be empty or hold {delimiter.decode()!r}."
                )
            name = (prefix + delimiter.join(levels)).decode("latin-1")
            self._client.create_folder(name)
        # Thunderbird hides folders that are not subscribed.
        with suppress(FolderError), talking_to(self._account):
            self._client.subscribe_folder(name)

    def horizon(self, folder: Folder) -> tuple[int, int]:
        """UIDVALIDITY and UIDNEXT."""
        with talking_to(self._account):
            status = self._client.folder_status(folder.name.decode("latin-1"), ["UIDVALIDITY", "UIDNEXT"])
            return status[b"UIDVALIDITY"], status.get(b"UIDNEXT", 1)

    def open_for_moving(self, folder: Folder) -> int:
        """Returns its UIDVALIDITY."""
        with talking_to(self._account):
            return self._examine(folder, readonly=False)[0]

    def fingerprints(self, folder: Folder, uidvalidity: int, uids: Sequence[Key]) -> dict[Key, str]:
        """What these UIDs are now, read afresh."""
        fetched = self.fetch(folder, uidvalidity, self.stubs_of(folder, uidvalidity, uids))
        return {stub.key: read_message(raw).envelope.fingerprint for stub, raw in fetched}

    def marked_deleted(self, uids: Sequence[int]) -> set[int]:
        with talking_to(self._account):
            return set(self._client.search(f"UID {','.join(map(str, uids))} DELETED"))

    def move(self, uids: list[int], target: Folder, *, copy_only: bool) -> None:
        """From the open folder. MOVE and COPY keep flags and dates."""
        name, moves = target.name.decode("latin-1"), self._client.has_capability("MOVE") and not copy_only
        with talking_to(self._account):
            (self._client.move if moves else self._client.copy)(uids, name)
        if not (moves or copy_only):
            self.remove_originals(uids)

    def remove_originals(self, uids: list[int]) -> None:
        """Only for messages whose copies are known to exist."""
        # With no UIDs imapclient would expunge everything.
        if uids and self._client.has_capability("UIDPLUS"):
            with talking_to(self._account):
                self._client.add_flags(uids, [b"\\Deleted"], silent=True)
                self._client.uid_expunge(uids)
