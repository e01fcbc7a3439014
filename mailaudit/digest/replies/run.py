"""Finding the owner's replies to digests, and reading each once."""

import hashlib
import logging
from collections.abc import Container, Iterator
from dataclasses import dataclass

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Config
from mailaudit.digest.records import Edition
from mailaudit.digest.replies.readers import accounts_of, sent_folders
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.errors import SourceError
from mailaudit.folders.folder import Key
from mailaudit.mail.message import DIGEST_DOMAIN, Envelope
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.run import sync_from
from mailaudit.views.plain import counted

log = logging.getLogger(__name__)

# A client may save its copy in Sent this long after the reply has come to the inbox.
COPY_SECONDS = 300


@dataclass(frozen=True)
class _Lead:
    """A message that the mirror shows to be about a digest. Only the mailbox has the secret that proves it."""

    envelope: Envelope
    editions: list[Edition]
    in_sent: tuple[StoredFolder, Key] | None

    def is_awaited(self, now: float) -> bool:
        return not self.in_sent and abs(now - (self.envelope.sent or 0)) < COPY_SECONDS


def act_on_replies(work: Workspace, config: Config, kept_synced: Container[str] = ()) -> bool:
    """Right after a sync. Returns whether to look again soon. kept_synced: the accounts that need no sync here."""
    with work.store() as store:
        if not (editions := SentDigests(store).editions):
            return False
        accounts, leads = accounts_of(work, config), []
        readers = [item for name, item in accounts.items() if any(name in edition.readers for edition in editions)]
        # Before the lock is taken: two accounts may each read the other's Sent folder.
        for other in (reader for reader in readers if reader is not work and reader.name not in kept_synced):
            _sync_sent(other)
        with store.locked():
            digests = SentDigests(store)
            found: list[tuple[_Lead, bytes]] = []
            for reader in readers:
                leads += (own := _leads(reader, digests))
                found += _fetched(reader, [lead for lead in own if lead.in_sent])
            for lead, raw in sorted(found, key=lambda match: match[0].envelope.sent or 0):
                _read(lead, raw, digests)
            digests.save()
            if waiting := [task for task in digests.tasks if task.is_open]:
                from mailaudit.digest.replies.tasks import carry_out  # noqa: PLC0415 (Jinja)

                carry_out(work, digests)
                done = sum(task.is_done for task in waiting)
                log.info("%s: did %d of %s asked for by reply.", work.name, done, counted(len(waiting), "thing"))
            return any(lead.is_awaited(store.now()) for lead in leads) or any(task.is_open for task in digests.tasks)


def has_mail_in(reader: Workspace, work: Workspace) -> bool:
    """Whether reader's mirror has a new reply to one of work's digests."""
    with work.store() as store:
        return any(lead.in_sent for lead in _leads(reader, SentDigests(store)))


def _sync_sent(other: Workspace) -> None:
    try:
        with other.source() as source, other.store() as store:
            sync_from(source, other, {folder.id for folder in sent_folders(store)})
    except SourceError as error:
        log.warning("Could not look for replies in %s: %s", other.name, error)


def _leads(reader: Workspace, digests: SentDigests) -> list[_Lead]:
    """Those that have not been read, in the order stored."""
    if not (editions := [edition for edition in digests.editions if reader.name in edition.readers]):
        return []
    with reader.store() as store, store.transaction(write=False):
        numbers = store.messages.digests_and_replies(min(edition.last_message for edition in editions))
        sent, leads = {folder.id: folder for folder in sent_folders(store)}, []
        for number, envelope in zip(numbers, store.messages.envelopes(numbers), strict=True):
            written = " ".join((envelope.subject, *envelope.references))
            about = [
                edition
                for edition in editions
                if edition.secret in written and envelope.fingerprint not in edition.read
            ]
            if about and not envelope.message_id.endswith(f"@{DIGEST_DOMAIN}"):
                places = ((sent[folder], key) for folder, key in store.mirror.places(number) if folder in sent)
                leads.append(_Lead(envelope, about, next(places, None)))
        return leads


def _fetched(reader: Workspace, leads: list[_Lead]) -> Iterator[tuple[_Lead, bytes]]:
    """One that cannot be had now is asked for again after the next sync."""
    if not leads:
        return
    try:
        with reader.source() as source:
            for lead in leads:
                if lead.in_sent:
                    stored, key = lead.in_sent
                    # On disk, a message can be fetched only once it has been listed.
                    if reader.account.mailbox and key not in source.listing(stored.folder).keys:
                        continue
                    stubs = source.stubs_of(stored.folder, stored.uidvalidity, [key])
                    yield from ((lead, raw) for _, raw in source.fetch(stored.folder, stored.uidvalidity, stubs))
    except SourceError as error:
        log.warning("Could not read a reply in %s: %s", reader.name, error)


def _read(lead: _Lead, raw: bytes, digests: SentDigests) -> None:
    from mailaudit.digest.replies.interpret import tasks_of  # noqa: PLC0415 (only for a reply)
    from mailaudit.digest.replies.reading import read_reply  # noqa: PLC0415 (only for a reply)

    envelope = lead.envelope
    for edition in lead.editions:
        edition.read.append(envelope.fingerprint)
    try:
        reply = read_reply(raw)
    except Exception as error:  # the parsers raise all kinds; their messages may quote mail
        log.warning("The reply %s could not be read (%s).", envelope.id, type(error).__name__)
        return
    if not (reply and (answered := digests.edition(reply.secrets + reply.earlier))) or answered not in lead.editions:
        return
    # Where the server saves a copy beside the client's, it may encode it anew and change its Message-ID or its date.
    marks = {_mark(text, reply.lines) for text in (envelope.message_id, envelope.sent) if text}
    if marks.isdisjoint(answered.read):
        digests.tasks += tasks_of(reply, envelope, answered, digests)
    answered.read += sorted(marks)


def _mark(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
