"""The commands that change a server. They never delete a message that has not been copied."""

import hashlib
import re
from contextlib import suppress
from functools import partial

from imapclient import imap_utf7

from mailaudit.errors import FolderError, SourceError, UsageError
from mailaudit.folders.claims import claim_in
from mailaudit.folders.folder import Folder, Key
from mailaudit.folders.names import UNLABELLED
from mailaudit.sources.base import Copies, still_there
from mailaudit.sources.imap import internals, listed_uids, replies
from mailaudit.sources.imap.connection import talking_to
from mailaudit.sources.imap.quirks import PROTON_ROOT, is_proton
from mailaudit.sources.imap.source import ImapSource, containers_among

_DELETED = b"\\Deleted"
_COPIED = re.compile(rb"\d+ (\d[\d:,]*) ")
_BYTES_A_COMMAND = 16 << 20


class ImapMover(ImapSource):
    @property
    def has_labels(self) -> bool:
        return self.quirks.gmail

    @property
    def copies_first(self) -> bool:
        return not self._client.has_capability("MOVE")

    def plan(self, originals: Copies, target: Folder) -> dict[Key, str]:
        if not (self._client.has_capability("MOVE") or self._client.has_capability("UIDPLUS")):
            raise SourceError(
                f"{self._account.host} has neither MOVE nor UIDPLUS, so a move could delete mail that another client "
                "has marked. Nothing was moved; use your mail client."
            )
        # What is expunged from its last label, Gmail may be set to delete.
        if target.special_use == UNLABELLED and not self._client.has_capability("MOVE"):
            raise FolderError(f"{self._account.host} has no MOVE, so a label cannot be taken off safely")
        if not self._may_remove_from(originals.folder, self._open(originals)):
            raise FolderError(f"{self._account.host} does not let you take mail out of {originals.folder.path}")
        marked = self._among(originals, " DELETED")
        return dict.fromkeys(
            originals.messages.keys() - (still_there(self, originals) - marked), "it is no longer there"
        )

    def apply(self, originals: Copies, target: Folder, *, copy_only: bool) -> None:
        # A label is all that it takes to leave the archive.
        copy_only = copy_only or originals.folder.special_use == UNLABELLED
        name, moves = target.name.decode("latin-1"), self._client.has_capability("MOVE") and not copy_only
        before = self._counts(target)

        def send() -> None:
            # imapclient does not hand this code on, and an earlier one may be left.
            internals.take_untagged(self._client, "COPYUID")
            (self._client.move if moves else self._client.copy)(list(originals.messages), name)

        # A refused command may be partly done, and would then copy some mail twice.
        self._throttle.change(send, lambda: before is not None and self._counts(target) == before)
        *_, copied = internals.take_untagged(self._client, "COPYUID") or [b""]
        if not (moves or copy_only):
            self._expunge(originals.only(_named_as_copied(copied or b"", list(originals.messages))))

    def _counts(self, folder: Folder) -> dict[str, int] | None:
        with suppress(FolderError), talking_to(self._account):
            return replies.folder_status(self._client, folder.name, ["UIDNEXT", "MESSAGES"])
        return None

    def _among(self, copies: Copies, criterion: str = "") -> set[int]:
        named = ",".join(map(str, copies.messages))
        return self._throttle.change(partial(listed_uids.search, self._client, f"UID {named}{criterion}"))

    def check(self, copies: Copies) -> set[Key]:
        # Opened afresh, since a session may go on showing what has been expunged.
        reply = self._throttle.change(partial(self._select, copies.folder, readonly=True))
        if reply[b"UIDVALIDITY"] != copies.uidvalidity:
            raise FolderError("the server has just renumbered the folder")
        return still_there(self, copies.only(copies.messages.keys() & self._among(copies)))

    def checksums(self, copies: Copies) -> dict[Key, bytes]:
        stubs = self.stubs_of(copies.folder, copies.uidvalidity, list(copies.messages))
        sizes, sums = {stub.key: stub.size for stub in stubs}, {stub.key: hashlib.sha256() for stub in stubs}
        unfinished, start, whole = list(sums), 0, {}
        while unfinished:
            asked, longer = _BYTES_A_COMMAND // len(unfinished), []
            for uid, reply in self._fetch(unfinished, [f"BODY.PEEK[]<{start}.{asked}>"]):
                if isinstance(piece := reply.get(b"BODY[]<%d>" % start), bytes):
                    sums[uid].update(piece)
                    if len(piece) == asked:
                        longer.append(uid)
                    elif start + len(piece) >= sizes[uid]:
                        whole[uid] = sums[uid].digest()
            unfinished, start = longer, start + asked
        return whole

    def finish(self, originals: Copies) -> None:
        self._open(originals)
        self._expunge(originals)

    def undo(self, originals: Copies, copies: Copies) -> None:
        if originals.folder.special_use == UNLABELLED:
            raise FolderError("a label cannot be taken off safely just now")
        with suppress(FolderError), talking_to(self._account):
            self._open(originals)
            self._client.remove_flags(list(originals.messages), [_DELETED], silent=True)
        # An original that is still marked may be expunged at any time, so its copy must stay.
        self._enter(originals.folder, originals.uidvalidity)
        if self._among(originals, " DELETED"):
            raise FolderError(f"{self._account.host} keeps the original marked as deleted")
        self.finish(copies)

    def create(self, path: str, *, subscribed: bool = True) -> str:
        with talking_to(self._account):
            path, name = self._placed(path)
            self._client.create_folder(name)
        # Thunderbird hides folders that are not subscribed.
        if subscribed:
            with suppress(FolderError), talking_to(self._account):
                self._client.subscribe_folder(name)
        return path

    def rename(self, folder: Folder, path: str) -> None:
        with talking_to(self._account):
            old, new = folder.name.decode("latin-1"), self._placed(path)[1]
            self._client.rename_folder(old, new)
        if not claim_in(path):
            with suppress(FolderError), talking_to(self._account):
                self._carry_subscriptions(old, new)

    def _carry_subscriptions(self, old: str, new: str) -> None:
        """They stay with the old names (RFC 3501 6.3.6), and Thunderbird hides folders that have none."""
        for entry in replies.list_folders(self._client, "LSUB"):
            name = entry.name.decode("latin-1")
            if name == old or (entry.delimiter and name.startswith(old + entry.delimiter.decode("latin-1"))):
                self._client.subscribe_folder(new + name.removeprefix(old))
                self._client.unsubscribe_folder(name)

    def _placed(self, path: str) -> tuple[str, str]:
        """The path that a new folder gets here, and the server's name for it."""
        prefix, listed = self._namespaces()[0], replies.list_folders(self._client)
        delimiter = min(listed, key=lambda folder: folder.name.upper() != b"INBOX").delimiter or b"/"
        if is_proton(containers_among(listed)) and not path.startswith(f"{PROTON_ROOT}/"):
            path = f"{PROTON_ROOT}/{path}"
        levels = [imap_utf7.encode(level) for level in path.split("/")]
        if not path.isprintable() or any(not level.strip() or delimiter in level for level in levels):
            raise UsageError(
                f"{path!r} cannot be a folder's name here; levels must not be empty or hold {delimiter.decode()!r}."
            )
        return path, (prefix + delimiter.join(levels)).decode("latin-1")

    def deliver(self, message: bytes) -> None:
        with talking_to(self._account):
            self._client.append("INBOX", message)

    def _open(self, copies: Copies) -> tuple[bytes, ...] | None:
        """For writing. Returns the flags that can be stored, if the server says."""
        reply = self._throttle.change(partial(self._select, copies.folder, readonly=False))
        if reply[b"UIDVALIDITY"] != copies.uidvalidity:
            raise FolderError("the server has just renumbered its folder; try again")
        return reply.get(b"PERMANENTFLAGS")

    def _may_remove_from(self, folder: Folder, storable: tuple[bytes, ...] | None) -> bool:
        if self._client.has_capability("ACL"):
            with suppress(FolderError), talking_to(self._account):
                # RFC 4314: t marks and e expunges; RFC 2086 has d for both.
                rights = set(internals.my_rights(self._client, folder.name).decode("latin-1"))
                return {"t", "e"} <= rights if {"t", "e"} & rights else "d" in rights
        can_mark = storable is None or _DELETED.lower() in map(bytes.lower, storable)
        return can_mark or self._client.has_capability("MOVE")

    def _expunge(self, copies: Copies) -> None:
        if copies.folder.special_use == UNLABELLED:
            raise FolderError(f"taking mail out of {copies.folder.path} would delete it")
        # With no UIDs imapclient would expunge everything.
        if copies.messages and self._client.has_capability("UIDPLUS"):
            self._throttle.change(partial(self._client.add_flags, list(copies.messages), [_DELETED], silent=True))
            self._throttle.change(partial(self._client.uid_expunge, list(copies.messages)))


def _named_as_copied(copied: bytes, uids: list[Key]) -> list[Key]:
    """RFC 4315: an OK alone may cover fewer messages than were asked for."""
    if not (found := _COPIED.match(copied)):
        return []
    spans = listed_uids.spans_of(found[1])
    return [uid for uid in uids if any(int(uid) in span for span in spans)]
