"""Reading an IMAP account: EXAMINE and BODY.PEEK only."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.domain import Folder, FolderStatus, Key, Listing
from mailaudit.errors import FolderError, SourceError
from mailaudit.sources.base import MessageStub, decode_folder_name, with_distinct_paths
from mailaudit.sources.imap import skeleton
from mailaudit.sources.imap.connection import talking_to
from mailaudit.sources.imap.quirks import GMAIL_BYTES_A_DAY, Quirks
from mailaudit.text import identity, mime

log = logging.getLogger(__name__)

# Larger messages are fetched part by part, without their attachments.
WHOLE_BELOW = 64 << 10
# Ten-digit UIDs: keeps commands under 8,192 bytes, and SEARCH replies under imaplib's 1 MB.
UIDS_PER_COMMAND = 500
SEARCH_WINDOW = 50_000
LARGE_PER_COMMAND = 100

_SPECIAL_USES = ("all", "archive", "drafts", "flagged", "important", "junk", "sent", "trash")
_IDENTITY = f"BODY.PEEK[HEADER.FIELDS ({' '.join(identity.IDENTITY_HEADERS)})]"

Reply = dict[bytes, Any]


class ImapSource:
    reuses_marks = False

    def __init__(self, client: IMAPClient, account: Account) -> None:
        self._client, self._account = client, account
        self._examined: tuple[bytes, int] | None = None
        with talking_to(account):
            self.tokens_cover_flags: bool = client.has_capability("CONDSTORE")
            self.quirks = Quirks.of(client)
            log.debug("Signed in. The server offers %s.", b" ".join(client.capabilities()).decode("latin-1"))
        self.bytes_a_day = GMAIL_BYTES_A_DAY if self.quirks.gmail else None

    def folders(self) -> list[Folder]:
        try:
            with talking_to(self._account):
                prefix, shared = self._namespaces()
                listed = self._client.list_folders()
        except FolderError as error:
            raise SourceError(f"Cannot list the folders: {error}. Try again later.") from None
        folders, containers = {}, set()
        for raw_flags, delimiter, raw_name in listed:
            flags = {flag.decode("latin-1").lower().lstrip("\\") for flag in raw_flags}
            name = raw_name if isinstance(raw_name, bytes) else str(raw_name or "NIL").encode()
            if flags & {"noselect", "nonexistent"}:
                containers.add(_path(name, delimiter))
            elif not name.startswith(shared):
                use = "inbox" if name.upper() == b"INBOX" else next((u for u in _SPECIAL_USES if u in flags), "")
                folders[name] = Folder(name, _path(name.removeprefix(prefix), delimiter), use)
        return with_distinct_paths(
            [
                replace(one, special_use=one.special_use or self.quirks.use_of(one.path, containers))
                for one in folders.values()
            ]
        )

    def _namespaces(self) -> tuple[bytes, tuple[bytes, ...]]:
        """The prefix of the user's own folders, and those of other people's."""
        if not self._client.has_capability("NAMESPACE"):
            return b"", ()
        personal, others, shared = (spaces or () for spaces in self._client.namespace())
        own = personal[0][0] if personal else b""
        return own, tuple(prefix for prefix, _ in (*others, *shared) if not own.startswith(prefix))

    def status(self, folder: Folder) -> FolderStatus:
        items = ["UIDVALIDITY", "UIDNEXT", "MESSAGES", *["HIGHESTMODSEQ"] * self.tokens_cover_flags]
        with talking_to(self._account):
            reply = self._client.folder_status(folder.name.decode("latin-1"), items)
            mark, uidnext, messages = (reply.get(item) for item in (b"UIDVALIDITY", b"UIDNEXT", b"MESSAGES"))
            # Where flags leave no trace, look again each day.
            flags = reply.get(b"HIGHESTMODSEQ") or f"day {time.time() // 86400:.0f}"
            return FolderStatus(
                token=f"{mark} {uidnext} {messages} {flags}" if uidnext else "",
                mark=str(mark or ""),
                uidnext=int(uidnext or 0),
                messages=int(messages or 0),
            )

    def listing(self, folder: Folder) -> Listing:
        with talking_to(self._account):
            for _attempt in range(3):
                reply = self._select(folder, readonly=True)
                uidvalidity, exists = reply[b"UIDVALIDITY"], reply[b"EXISTS"]
                # Not from STATUS, where Cyrus 3.6 answers with random bytes.
                mailbox_id = b"".join(reply.get(b"MAILBOXID", ())).strip(b"()").decode("latin-1")
                uids = self._search(exists, "ALL")
                if len(uids) == exists:
                    hidden_below = min(uids) if self.quirks.shows_only_the_newest(exists) else 0
                    # Clients without MOVE leave the original behind, marked as deleted.
                    uids -= self._search(exists, "DELETED")
                    return Listing(uidvalidity, sorted(uids, reverse=True), mailbox_id, hidden_below)
        raise FolderError(f"the server counts {exists} messages in it but lists {len(uids)}")

    def _select(self, folder: Folder, *, readonly: bool) -> Reply:
        self._examined = None
        try:
            reply = self._client.select_folder(folder.name.decode("latin-1"), readonly=readonly)
        finally:
            # Or imaplib would refuse every later command, after a folder that cannot be written.
            self._client._imap.untagged_responses.pop("READ-ONLY", None)
        self._examined = (folder.name, reply[b"UIDVALIDITY"])
        return reply

    def _search(self, exists: int, criterion: str) -> set[int]:
        size = min(SEARCH_WINDOW, self.quirks.message_limit or SEARCH_WINDOW)
        windows = (f"{first}:{min(first + size - 1, exists)}" for first in range(1, exists + 1, size))
        return {uid for window in windows for uid in self._client.search(f"{window} {criterion}")}

    def _enter(self, folder: Folder, uidvalidity: int) -> None:
        with talking_to(self._account):
            if (
                self._examined != (folder.name, uidvalidity)
                and self._select(folder, readonly=True)[b"UIDVALIDITY"] != uidvalidity
            ):
                raise FolderError("the server renumbered it during the sync")

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        self._enter(folder, uidvalidity)
        stubs = []
        for uid, reply in self._fetch(
            keys, ["RFC822.SIZE", "INTERNALDATE", "X-GM-MSGID" if self.quirks.gmail else _IDENTITY]
        ):
            header, size, date = _section(reply, "HEADER.FIELDS"), reply.get(b"RFC822.SIZE"), reply.get(b"INTERNALDATE")
            if isinstance(size, int):
                received = date.timestamp() if date else None
                label_free_id = reply.get(b"X-GM-MSGID")
                hint = str(label_free_id).encode() if label_free_id else identity.hint(header or b"", size, received)
                stubs.append(MessageStub(uid, size, received, hint))
        return stubs

    def headers(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        self._enter(folder, uidvalidity)
        for uid, reply in self._fetch(keys, [f"BODY.PEEK[HEADER]<0.{WHOLE_BELOW}>"]):
            if header := _section(reply, "HEADER]"):
                yield uid, header

    def fetch(
        self, folder: Folder, uidvalidity: int, wanted: Sequence[MessageStub]
    ) -> Iterator[tuple[MessageStub, bytes]]:
        self._enter(folder, uidvalidity)
        by_uid = {stub.key: stub for stub in wanted}
        for uid, raw in self._beginnings([one.key for one in wanted if one.size < WHOLE_BELOW]):
            yield by_uid[uid], raw
        large = [one.key for one in wanted if one.size >= WHOLE_BELOW]
        for start in range(0, len(large), LARGE_PER_COMMAND):
            for uid, raw in self._skeletons(large[start : start + LARGE_PER_COMMAND]):
                yield by_uid[uid], raw

    def _beginnings(self, uids: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        # Twice the limit, since some servers only estimate sizes.
        limit = 2 * WHOLE_BELOW
        for uid, reply in self._fetch(uids, [f"BODY.PEEK[]<0.{limit}>"]):
            if raw := _section(reply, "]"):
                yield uid, mime.whole_lines(raw) if len(raw) == limit else raw

    def _skeletons(self, uids: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        # Messages with their text in the same sections share a command.
        alike: defaultdict[tuple[tuple[str, int], ...], dict[Key, skeleton.Structure]] = defaultdict(dict)
        for uid, reply in self._fetch(uids, ["BODYSTRUCTURE"]):
            try:
                skeleton.rebuild(b"", reply[b"BODYSTRUCTURE"], {})
            except (LookupError, TypeError):
                continue
            alike[skeleton.wanted_sections(reply[b"BODYSTRUCTURE"])][uid] = reply[b"BODYSTRUCTURE"]
        for sections, structures in alike.items():
            items = [f"BODY.PEEK[HEADER]<0.{1 << 20}>", *(f"BODY.PEEK[{name}]<0.{size}>" for name, size in sections)]
            for uid, reply in self._fetch(list(structures), items):
                header = _section(reply, "HEADER]")
                contents = {name: part for name, _ in sections if (part := _section(reply, f"{name}]")) is not None}
                if header and len(contents) == len(sections):
                    yield uid, skeleton.rebuild(header, structures[uid], contents)
        described = {uid for structures in alike.values() for uid in structures}
        yield from self._beginnings([uid for uid in uids if uid not in described])

    def _fetch(self, uids: Sequence[Key], items: list[str]) -> Iterator[tuple[Key, Reply]]:
        """One bad message fails a whole command, so failed commands are halved until it stands alone."""
        batches = [uids[start : start + UIDS_PER_COMMAND] for start in range(0, len(uids), UIDS_PER_COMMAND)]
        while batches:
            batch = batches.pop(0)
            try:
                with talking_to(self._account):
                    replies = self._client.fetch(list(batch), items)
            except FolderError:
                self._client._imap.untagged_responses.pop("FETCH", None)
                if len(batch) > 1:
                    batches[:0] = [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            else:
                yield from replies.items()


def _section(reply: Reply, start: str) -> bytes | None:
    """Servers spell a section's name in their own way. NIL comes back as None."""
    prefix = f"BODY[{start}".encode()
    return next(
        (cast(bytes, data) for key, data in reply.items() if key.startswith(prefix) and isinstance(data, bytes)), None
    )


def _path(name: bytes, delimiter: bytes | None) -> str:
    levels = name.split(delimiter) if delimiter else [name]
    # A slash inside a level becomes a look-alike, so that it does not read as a level.
    return "/".join(decode_folder_name(level).replace("/", "∕") for level in levels)
