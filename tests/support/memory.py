"""A mailbox in memory. Its Source and Mover pass the contract of the real ones, in sources/test_contract.py."""

import hashlib
import itertools
import json
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from mailaudit.errors import FolderError, UsageError
from mailaudit.folders.folder import Folder, FolderStatus, Listing
from mailaudit.folders.uses import with_uses
from mailaudit.mail.fingerprint import IDENTITY_HEADERS, hint
from mailaudit.sources.base import Flags, MessageStub, encode_folder_path, still_there
from support.server import Mailbox

DELETED = b"\\Deleted"
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Mail:
    raw: bytes
    flags: frozenset[bytes]
    arrived: datetime

    @property
    def header(self):
        return re.split(rb"(?<=\n\r\n)", self.raw, maxsplit=1)[0]

    def fields(self, *names):
        """Those header fields, each with its name."""
        return re.findall(rb"(?im)^(?:%s):.*\n(?:[ \t].*\n)*" % "|".join(names).encode(), self.header)


@dataclass
class MemoryFolder:
    uidvalidity: int = field(default_factory=_numbers.__next__)
    uidnext: int = 1
    changes: int = 0
    messages: dict[int, Mail] = field(default_factory=dict)

    def append(self, mail):
        self.put(self.uidnext, mail)
        self.uidnext += 1

    def put(self, uid, mail):
        self.messages[uid] = mail
        self.changes += 1

    def take(self, uid):
        self.changes += 1
        return self.messages.pop(uid)


class MemoryServer(AbstractContextManager):
    """Stands where a test takes a server. The fixture `user` then gives a MemoryMailbox."""

    def __exit__(self, *failure):
        pass

    def renumber(self, user, path):
        user.renumber(path)


class MemoryMailbox(Mailbox):
    """An account that behaves as one on a server does. A test changes it as it changes a `User`."""

    server = MemoryServer()

    def __init__(self, clock):
        self.clock, self.name = clock, f"user{next(_numbers)}"
        self.folders = {"INBOX": MemoryFolder()}

    def section(self, directory=None, name="work", **settings):
        """It names no password, so a command that goes around the Workspace fails before it connects."""
        settings = {"host": "memory.invalid", "user": self.name} | settings
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items() if value is not None)
        return f"[accounts.{name}]\n{''.join(lines)}"

    def plugged_into(self, work):
        """The Workspace with this mailbox behind it, if it is this one's."""
        if (work.account.host, work.account.user) != ("memory.invalid", self.name):
            return work
        return replace(
            work,
            open_source=lambda account, takeouts: nullcontext(MemorySource(self)),
            open_mover=lambda account: nullcontext(MemoryMover(self)),
        )

    def add(self, path, *messages, flags=(), arrived=None):
        folder = self.folders.setdefault(path, MemoryFolder())
        arrived = (arrived or datetime.fromtimestamp(self.clock())).astimezone(UTC).replace(microsecond=0)
        for message in messages:
            folder.append(Mail(re.sub(rb"\r?\n", b"\r\n", message), _as_flags(flags), arrived))

    def add_letters(self, letters):
        for letter in letters:
            self.add(letter.folder, letter.raw, arrived=letter.sent)

    def copy(self, path, target, *criteria):
        self.add(target)
        for mail in self._matching(path, criteria).values():
            self.folders[target].append(mail)

    def flag(self, path, flag, *criteria):
        for uid, mail in self._matching(path, criteria).items():
            self.folders[path].put(uid, replace(mail, flags=mail.flags | _as_flags([flag])))

    def delete(self, path, *criteria):
        self.mark_deleted(path, *criteria)
        for uid in self._matching(path, ["DELETED"]):
            self.folders[path].take(uid)

    def rename(self, path, new_path):
        for old in [old for old in self.folders if f"{old}/".startswith(f"{path}/")]:
            self.folders[new_path + old.removeprefix(path)] = self.folders.pop(old)

    def remove(self, path):
        del self.folders[path]

    def renumber(self, path):
        former, self.folders[path] = self.folders[path], MemoryFolder()
        for mail in former.messages.values():
            self.folders[path].append(mail)

    def contents(self):
        return {
            path: {uid: (sorted(mail.flags), mail.arrived, mail.header) for uid, mail in folder.messages.items()}
            for path, folder in self.folders.items()
        }

    def whole(self, path, *criteria):
        return [mail.raw for mail in self._matching(path, criteria).values()]

    def _matching(self, path, criteria):
        return {uid: mail for uid, mail in self.folders[path].messages.items() if _matches(uid, mail, criteria)}


def _as_flags(flags):
    return frozenset(flag.encode() if isinstance(flag, str) else flag for flag in flags)


def _matches(uid, mail, criteria):
    """The part of IMAP's SEARCH that the tests use."""
    match list(criteria):
        case [] | ["ALL"]:
            return True
        case ["NOT", *rest]:
            return not _matches(uid, mail, rest)
        case ["DELETED" | "UNDELETED" as which]:
            return (DELETED in mail.flags) == (which == "DELETED")
        case ["UID", uids]:
            spans = [[int(end) for end in span.split(":")] for span in str(uids).split(",")]
            return any(min(span) <= uid <= max(span) for span in spans)
        case ["HEADER", name, text] | ["SUBJECT" | "FROM" as name, text]:
            return any(text.lower().encode() in line.partition(b":")[2].lower() for line in mail.fields(name))
    raise NotImplementedError(f"The mailbox in memory cannot search for {criteria}")


class MemorySource:
    tokens_cover_flags, bytes_a_day, reuses_marks = True, None, False

    def __init__(self, mailbox):
        self._mailbox, self.trash_days = mailbox, {}

    def folders(self):
        return with_uses(
            [
                Folder(encode_folder_path(path).encode(), path, "inbox" * (path == "INBOX"))
                for path in sorted(self._mailbox.folders)
            ]
        )

    def status(self, folder):
        found = self._folder(folder)
        token = f"{found.uidvalidity} {found.changes}"
        return FolderStatus(token, str(found.uidvalidity), uidnext=found.uidnext, messages=len(found.messages))

    def statuses(self, folders):
        return {}

    def listing(self, folder, last=None):
        found = self._folder(folder)
        uids = [uid for uid, mail in found.messages.items() if DELETED not in mail.flags]
        return Listing(found.uidvalidity, sorted(uids, reverse=True), count=len(found.messages))

    def stubs_of(self, folder, uidvalidity, keys):
        stubs = []
        for uid, mail in self._present(folder, uidvalidity, keys).items():
            size, received = len(mail.raw), mail.arrived.timestamp()
            stubs.append(
                MessageStub(uid, size, received, hint(b"".join(mail.fields(*IDENTITY_HEADERS)), size, received))
            )
        return stubs

    def flags(self, folder, uidvalidity, keys):
        present = self._present(folder, uidvalidity, keys)
        return {uid: Flags(b"\\Seen" in mail.flags, b"\\Flagged" in mail.flags) for uid, mail in present.items()}

    def headers(self, folder, uidvalidity, keys):
        for uid, mail in self._present(folder, uidvalidity, keys).items():
            yield uid, mail.header

    def fetch(self, folder, uidvalidity, wanted):
        present = self._present(folder, uidvalidity, [stub.key for stub in wanted])
        yield from ((stub, present[stub.key].raw) for stub in wanted if stub.key in present)

    def _folder(self, folder, uidvalidity=None):
        if folder.path not in self._mailbox.folders:
            raise FolderError("there is no such folder")
        found = self._mailbox.folders[folder.path]
        if uidvalidity not in (None, found.uidvalidity):
            raise FolderError("the server has just renumbered the folder")
        return found

    def _present(self, folder, uidvalidity, keys):
        messages = self._folder(folder, uidvalidity).messages
        return {uid: messages[uid] for uid in keys if uid in messages}


class MemoryMover(MemorySource):
    has_labels = copies_first = False

    def plan(self, originals, target):
        marked = {uid for uid, mail in self._mail(originals).items() if DELETED in mail.flags}
        return dict.fromkeys(originals.messages.keys() - (self.check(originals) - marked), "it is no longer there")

    def apply(self, originals, target, *, copy_only):
        destination = self._folder(target)
        for mail in self._mail(originals).values():
            destination.append(mail)
        if not copy_only:
            self.finish(originals)

    def check(self, copies):
        return still_there(self, copies)

    def checksums(self, copies):
        return {uid: hashlib.sha256(mail.raw).digest() for uid, mail in self._mail(copies).items()}

    def finish(self, originals):
        for uid in self._mail(originals):
            self._folder(originals.folder).take(uid)

    def undo(self, originals, copies):
        for uid, mail in self._mail(originals).items():
            self._folder(originals.folder).put(uid, replace(mail, flags=mail.flags - {DELETED}))
        self.finish(copies)

    def create(self, path, *, subscribed=True):
        self._check_is_free(path)
        self._mailbox.add(path)
        return path

    def rename(self, folder, path):
        self._folder(folder)
        self._check_is_free(path)
        self._mailbox.rename(folder.path, path)

    def deliver(self, message):
        self._mailbox.add("INBOX", message)

    def _mail(self, copies):
        return self._present(copies.folder, copies.uidvalidity, copies.messages)

    def _check_is_free(self, path):
        if not path.isprintable() or not all(level.strip() for level in path.split("/")):
            raise UsageError(f"{path!r} cannot be a folder's name here; levels must not be empty.")
        if path in self._mailbox.folders:
            raise FolderError("the folder exists already")
