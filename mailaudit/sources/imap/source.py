"""Reading an IMAP account: EXAMINE and BODY.PEEK only."""

import logging
import re
import time
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import FolderError, SourceError
from mailaudit.folders.folder import Folder, FolderStatus, Key, LastListing, Listing
from mailaudit.folders.names import UNLABELLED
from mailaudit.folders.uses import with_uses
from mailaudit.mail import fingerprint as identity
from mailaudit.mail import mime
from mailaudit.sources.base import Flags, MessageStub, decode_folder_name, with_distinct_paths
from mailaudit.sources.imap import body_structure, fetch_replies, gmail, internals, listed_uids, replies
from mailaudit.sources.imap.connection import is_passing, talking_to
from mailaudit.sources.imap.quirks import GMAIL_BYTES_A_DAY, SMALLEST_WINDOW, Quirks
from mailaudit.sources.imap.throttle import Stalled, Throttle
from mailaudit.sources.notes import without_notes

log = logging.getLogger(__name__)

# Larger messages are fetched part by part, without their attachments.
WHOLE_BELOW = 64 << 10
# Ten-digit UIDs: keeps commands under 8,192 bytes.
UIDS_PER_COMMAND = 500
LARGE_PER_COMMAND = 100
# So few are asked about one at a time, which spares the server other people's folders.
FEW_FOLDERS = 8

_COUNTS = ["UIDVALIDITY", "UIDNEXT", "MESSAGES"]
# By flag; of several, the first counts. Servers from before RFC 6154 say \Spam.
_SPECIAL_USES = {use: use for use in ("trash", "junk", "all", "archive", "drafts", "flagged", "important", "sent")}
_SPECIAL_USES["spam"] = "junk"
_TOKEN = re.compile(r"(\d+) \d+ (\d+) (\d+)")  # of a status with a mod-sequence
_UNSELECTABLE = {"noselect", "nonexistent"}
_IDENTITY = f"BODY.PEEK[HEADER.FIELDS ({' '.join(identity.IDENTITY_HEADERS)})]"

Reply = dict[bytes, Any]


class ImapSource:
    reuses_marks = False

    def __init__(self, client: IMAPClient, account: Account) -> None:
        self._client, self._account = client, account
        self._examined: tuple[bytes, int] | None = None
        self._is_readonly, self._exists = True, 0
        self._throttle = Throttle(client, account, self._reopen)
        with talking_to(account):
            self.quirks = Quirks.of(client)
            # Gmail has one HIGHESTMODSEQ for the account, by which any change would have every label listed.
            self.tokens_cover_flags: bool = client.has_capability("CONDSTORE") and not self.quirks.gmail
            log.debug("Signed in. The server offers %s.", b" ".join(client.capabilities()).decode("latin-1"))
        self.bytes_a_day = GMAIL_BYTES_A_DAY if self.quirks.gmail else None
        self.trash_days = self.quirks.trash_days(account.host or "")

    def folders(self) -> list[Folder]:
        try:
            prefix, shared = self._namespaces()
            listed = self._throttle.ask(partial(replies.list_folders, self._client))
        except FolderError as error:
            raise SourceError(f"Cannot list the folders: {error}. Try again later.") from None
        folders, unselectable, containers = {}, [], containers_among(listed)
        for flags, delimiter, name in listed:
            flagged = next((use for flag, use in _SPECIAL_USES.items() if flag in flags), "")
            use = "inbox" if name.upper() == b"INBOX" else flagged
            folder = Folder(name, _path(name.removeprefix(prefix), delimiter), use)
            if flags & _UNSELECTABLE:
                unselectable.append(folder)
            elif not name.startswith(shared):
                folders[name] = replace(folder, special_use=self._use_of(folder, containers))
        return with_distinct_paths(with_uses(list(folders.values()), unselectable))

    def _use_of(self, folder: Folder, containers: set[str]) -> str:
        # With a role in the configuration, All Mail is read whole or not at all.
        if self.quirks.gmail and folder.special_use == "all" and not self._account.role_of(folder.path):
            return UNLABELLED
        return folder.special_use or self.quirks.use_of(folder.path, containers)

    def _namespaces(self) -> tuple[bytes, tuple[bytes, ...]]:
        try:
            if self._client.has_capability("NAMESPACE"):
                return self._throttle.ask(partial(replies.namespaces, self._client))
        except FolderError as error:
            # Doing without for one sync would rename every folder.
            if is_passing(error) or isinstance(error, Stalled):
                raise
            log.debug("Doing without namespaces: %s", error)
        return b"", ()

    def status(self, folder: Folder) -> FolderStatus:
        has_modseq = self.tokens_cover_flags or (
            folder.special_use == UNLABELLED and self._client.has_capability("CONDSTORE")
        )
        items = _COUNTS + ["HIGHESTMODSEQ"] * has_modseq
        return self._as_status(self._throttle.ask(partial(replies.folder_status, self._client, folder.name, items)))

    def statuses(self, folders: Sequence[Folder]) -> dict[bytes, FolderStatus]:
        names = [folder.name for folder in folders if folder.special_use != UNLABELLED]
        if len(names) <= FEW_FOLDERS:
            return {}
        items = _COUNTS + ["HIGHESTMODSEQ"] * self.tokens_cover_flags
        try:
            found = self._throttle.ask(partial(replies.folder_statuses, self._client, names, items), twice=False)
        except FolderError as error:
            log.debug("Asking about one folder at a time: %s", error)
            return {}
        return {name: self._as_status(found[name]) for name in names if found.get(name, {}).keys() >= set(items)}

    @staticmethod
    def _as_status(reply: dict[str, int]) -> FolderStatus:
        mark, uidnext, messages = (reply.get(item) for item in _COUNTS)
        # Where flags leave no trace, look again each day.
        flags = reply.get("HIGHESTMODSEQ") or f"day {time.time() // 86400:.0f}"
        return FolderStatus(
            token=f"{mark} {uidnext} {messages} {flags}" if uidnext else "",
            mark=str(mark or ""),
            uidnext=uidnext or 0,
            messages=messages or 0,
        )

    def listing(self, folder: Folder, last: LastListing | None = None) -> Listing:
        listing = self._throttle.ask(partial(self._list, folder, last))
        if folder.special_use == UNLABELLED and listing.keys:
            unlabelled = self._unlabelled(listing.keys)
            return replace(listing, keys=[uid for uid in listing.keys if uid in unlabelled])
        return without_notes(self, folder, listing)

    def _unlabelled(self, keys: list[Key]) -> Container[Key]:
        try:
            return self._throttle.ask(partial(self._search, self._exists, gmail.UNLABELLED_SEARCH))
        except Stalled:
            raise
        except FolderError as refusal:
            found = {uid: reply for uid, reply in self._fetch(keys, [gmail.LABELS]) if gmail.LABELS.encode() in reply}
            # A server that understands neither question has no labels to tell of.
            if len(found) < len(keys) and (found or "command error: BAD" not in str(refusal)):
                raise
            return {uid for uid, reply in found.items() if gmail.is_unlabelled(reply)}

    def _list(self, folder: Folder, last: LastListing | None) -> Listing:
        for attempt in range(3):
            reply = self._select(folder, readonly=True)
            uidvalidity, exists = reply[b"UIDVALIDITY"], reply[b"EXISTS"]
            # Not from STATUS, where Cyrus 3.6 answers with random bytes.
            mailbox_id = b"".join(reply.get(b"MAILBOXID", ())).strip(b"()").decode("latin-1")
            marks = self._marks_since(last, uidvalidity, exists) or self._marks(exists, reply.get(b"UIDNEXT"))
            if max(uidvalidity, *marks, 0).bit_length() > 63:
                raise OverflowError
            is_paged = internals.is_enabled(self._client, "UIDONLY")
            # At the first attempt, mail may only have left between two pages.
            is_cut_off = is_paged and attempt > 0 and SMALLEST_WINDOW <= len(marks) < exists
            if len(marks) == exists or is_cut_off or (is_paged and len(marks) > exists):
                hidden_below = min(marks) if marks and (is_cut_off or self._may_hide_mail(folder, len(marks))) else 0
                # Clients without MOVE leave the original behind, marked as deleted.
                keys: list[Key] = sorted((uid for uid, is_marked in marks.items() if not is_marked), reverse=True)
                return Listing(uidvalidity, keys, mailbox_id, hidden_below, exists)
        raise FolderError(f"the server counts {exists} messages in it but lists {len(marks)}")

    def _marks_since(self, last: LastListing | None, uidvalidity: int, exists: int) -> listed_uids.Marks | None:
        """None unless the changes since then add up to the server's count."""
        if not (last and self.tokens_cover_flags and (then := _TOKEN.fullmatch(last.token))):
            return None
        mark, messages, modseq = map(int, then.groups())
        # Mail that was marked then is not known, and a great many UIDs that have gone would not fit a line.
        if mark != uidvalidity or messages != len(last.keys) or messages - exists > listed_uids.SEARCH_WINDOW:
            return None
        try:
            with talking_to(self._account):
                marks = listed_uids.after_changes(self._client, map(int, last.keys), modseq)
        except FolderError as error:
            log.debug("Listing the whole folder: %s", error)
            return None
        return marks if len(marks) == exists else None

    def _marks(self, exists: int, uidnext: int | None) -> listed_uids.Marks:
        marks: listed_uids.Marks = {}
        if internals.is_enabled(self._client, "UIDONLY"):
            for page in self._pages() if exists else ():
                marks |= page
            return marks
        for first, last in listed_uids.windows(exists, self.quirks.message_limit):
            span = f"{first}:{last} " * (last - first + 1 < exists)
            found = dict.fromkeys(listed_uids.search(self._client, f"{span}UNDELETED"), False)
            # iCloud finds marked mail that it does not count, so that is asked for only where some is missing.
            if len(found) <= last - first:
                found |= dict.fromkeys(listed_uids.search(self._client, f"{span}DELETED"), True)
            # A count that is far too high must not cost a command for each window.
            if not found:
                break
            marks |= found
        # What has arrived since the folder was opened is left for the next sync.
        return {uid: marks[uid] for uid in marks if uid < uidnext} if uidnext and len(marks) > exists else marks

    def _pages(self) -> Iterator[listed_uids.Marks]:
        return listed_uids.pages(self._client, self.quirks.message_limit or UIDS_PER_COMMAND)

    def _may_hide_mail(self, folder: Folder, shown: int) -> bool:
        if self.quirks.may_show_only_the_newest(shown) and not internals.is_enabled(self._client, "UIDONLY"):
            return True
        return self.quirks.yahoo and (
            replies.folder_status(self._client, folder.name, ["MESSAGES"]).get("MESSAGES", 0) > shown
        )

    def _select(self, folder: Folder, *, readonly: bool) -> Reply:
        self._examined, self._is_readonly = None, readonly
        try:
            reply = self._client.select_folder(folder.name.decode("latin-1"), readonly=readonly)
        finally:
            # Or imaplib would refuse every later command, after a folder that cannot be written.
            internals.take_untagged(self._client, "READ-ONLY")
        self._examined, self._exists = (folder.name, reply[b"UIDVALIDITY"]), reply.get(b"EXISTS", 0)
        return reply

    def _reopen(self) -> None:
        if before := self._examined:
            self._select(Folder(before[0], ""), readonly=self._is_readonly)
            if self._examined != before:
                raise FolderError("the server renumbered it during the sync")

    def _search(self, exists: int, criterion: str) -> set[int]:
        spans = listed_uids.windows(exists, self.quirks.message_limit)
        return {uid for first, last in spans for uid in listed_uids.search(self._client, f"{first}:{last} {criterion}")}

    def _some_uids(self, count: int) -> set[int]:
        if internals.is_enabled(self._client, "UIDONLY"):
            return set(next(self._pages(), {}))
        return self._search(min(self._exists, count), "ALL")

    def _enter(self, folder: Folder, uidvalidity: int) -> None:
        if self._examined != (folder.name, uidvalidity):
            self._throttle.ask(partial(self._select, folder, readonly=True))
        if self._examined != (folder.name, uidvalidity):
            raise FolderError("the server renumbered it during the sync")

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        self._enter(folder, uidvalidity)
        stubs, items = [], ["RFC822.SIZE", "INTERNALDATE", "X-GM-MSGID" if self.quirks.gmail else _IDENTITY]
        # Gmail's search may lag behind its labels.
        only_unlabelled = folder.special_use == UNLABELLED
        for uid, reply in self._fetch(keys, items + [gmail.LABELS] * only_unlabelled):
            header, size, date = _section(reply, "HEADER.FIELDS"), reply.get(b"RFC822.SIZE"), reply.get(b"INTERNALDATE")
            if isinstance(size, int) and (not only_unlabelled or gmail.is_unlabelled(reply)):
                received = date.timestamp() if date else None
                label_free_id = reply.get(b"X-GM-MSGID")
                hint = str(label_free_id).encode() if label_free_id else identity.hint(header or b"", size, received)
                stubs.append(MessageStub(uid, size, received, hint))
        return stubs

    def flags(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> dict[Key, Flags]:
        self._enter(folder, uidvalidity)
        found = {
            uid: {flag.lower() for flag in reply[b"FLAGS"] if isinstance(flag, bytes)}
            for uid, reply in self._fetch(keys, ["FLAGS"])
            if isinstance(reply.get(b"FLAGS"), tuple)
        }
        return {uid: Flags(b"\\seen" in flags, b"\\flagged" in flags) for uid, flags in found.items()}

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
        for uid, raw in self._beginnings([stub.key for stub in wanted if stub.size < WHOLE_BELOW]):
            yield by_uid[uid], raw
        large = [stub.key for stub in wanted if stub.size >= WHOLE_BELOW]
        for start in range(0, len(large), LARGE_PER_COMMAND):
            for uid, raw in self._without_attachments(large[start : start + LARGE_PER_COMMAND]):
                yield by_uid[uid], raw

    def _beginnings(self, uids: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        # Twice the limit, since some servers only estimate sizes.
        limit = 2 * WHOLE_BELOW
        for uid, reply in self._fetch(uids, [f"BODY.PEEK[]<0.{limit}>"]):
            if raw := _section(reply, "]"):
                self._throttle.hang_ups = 0
                yield uid, mime.whole_lines(raw) if len(raw) == limit else raw

    def _without_attachments(self, uids: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        # Messages with their text in the same sections share a command.
        alike: defaultdict[tuple[tuple[str, int], ...], dict[Key, body_structure.Structure]] = defaultdict(dict)
        for uid, reply in self._fetch(uids, ["BODYSTRUCTURE"]):
            if body_structure.is_sound(structure := reply.get(b"BODYSTRUCTURE")):
                alike[body_structure.wanted_sections(structure)][uid] = structure
        described = {uid for structures in alike.values() for uid in structures}
        for sections, structures in alike.items():
            items = [f"BODY.PEEK[HEADER]<0.{1 << 20}>", *(f"BODY.PEEK[{name}]<0.{size}>" for name, size in sections)]
            for uid, reply in self._fetch(list(structures), items):
                header = _section(reply, "HEADER]")
                contents = {name: part for name, _ in sections if (part := _section(reply, f"{name}]")) is not None}
                if header and len(contents) == len(sections):
                    self._throttle.hang_ups = 0
                    yield uid, body_structure.rebuild(header, structures[uid], contents)
                elif header:  # it lacks a part that its structure names
                    described.remove(uid)
        yield from self._beginnings([uid for uid in uids if uid not in described])

    def _fetch(self, uids: Sequence[Key], items: list[str]) -> Iterator[tuple[Key, Reply]]:
        size = min(UIDS_PER_COMMAND, self.quirks.message_limit or UIDS_PER_COMMAND)
        return self._throttle.ask_in_halves(
            partial(self._fetch_once, items=items),
            [uids[start : start + size] for start in range(0, len(uids), size)],
            partial(self._gives_other_mail, uids, items),
        )

    def _gives_other_mail(self, failed: Sequence[Key], items: list[str]) -> bool:
        """Tells bad messages from a bad connection."""
        try:
            others = self._throttle.ask(partial(self._some_uids, len(failed) + 1))
            other = sorted(others.difference(failed))[:1]
            return bool(self._throttle.ask(partial(self._fetch_once, other, items), twice=False))
        except FolderError:
            return False

    def _fetch_once(self, uids: Sequence[Key], items: list[str]) -> dict[Key, Reply]:
        return fetch_replies.fetch(self._client, uids, items)


def containers_among(listed: list[replies.ListReply]) -> set[str]:
    return {_path(entry.name, entry.delimiter) for entry in listed if entry.flags & _UNSELECTABLE}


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
