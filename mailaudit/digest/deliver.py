"""Delivering the digest."""

from dataclasses import replace
from datetime import datetime

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from mailaudit import config
from mailaudit.accounts.workspace import Workspace
from mailaudit.digest.compose import compose, notices, remember
from mailaudit.digest.content import Digest
from mailaudit.digest.replies.return_path import open_return_path
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.errors import DeliveryError, SourceError
from mailaudit.sources.smtp import send


def send_digest(work: Workspace, configured: config.Config, *, only_trouble: bool = False) -> Digest:
    """Returns what was sent, which is empty after a quiet night."""
    settings = configured.digest
    # Also those of accounts that this run is not about.
    inboxes = [
        replace(work, name=name, account=item) for name, item in configured.accounts.items() if item.takes_changes
    ]
    with work.store() as store, store.locked():
        now = store.now()
        digest = Digest(work.name, notices=notices(store, now)) if only_trouble else compose(store, work, now)
        if settings.deliver == "none" or not digest:
            return Digest(work.name)
        own_inbox = next((folder for folder in inboxes if folder.name == settings.account), work)
        # Written down first, so that a digest which arrives can be answered whatever happens next.
        digest = replace(digest, back=open_return_path(store, work, configured, digest, now))
        try:
            _deliver(digest, configured, own_inbox)
        except SourceError:
            # An account that cannot be reached cannot take the news of that. Another may, without the findings.
            digest = Digest(work.name, notices=digest.notices)
            if not digest or not any(
                _accepts(digest, configured, folder) for folder in inboxes if folder.name != own_inbox.name
            ):
                raise
        else:
            SentDigests(store).confirm_delivery()
        remember(store, digest, now)
        return digest


def preview_digest(work: Workspace, settings: config.DigestSettings, suffix: str) -> tuple[Digest, bytes]:
    """As a file with that ending would hold it. Nothing is used up."""
    with work.store() as store:
        digest = compose(store, work, store.now())
    if suffix.lower() == ".eml":
        return digest, digest.as_mail(settings.sender, settings.to, _now(work)).as_bytes()
    return digest, (digest.text() if suffix.lower() == ".txt" else digest.html()).encode()


def _accepts(digest: Digest, configured: config.Config, inbox: Workspace) -> bool:
    try:
        _deliver(digest, configured, inbox)
    except (SourceError, DeliveryError):
        return False
    return True


def _deliver(digest: Digest, configured: config.Config, inbox: Workspace) -> None:
    settings, now = configured.digest, _now(inbox)
    if settings.deliver == "smtp":
        send(configured, digest.as_mail(settings.sender or settings.to, settings.to, now))
    elif not inbox.account.takes_changes:
        raise DeliveryError(
            "Mail on disk has no inbox that mailaudit may write to. "
            'Under [digest], set account, or deliver = "smtp" or "none"; or use `digest --preview FILE`.'
        )
    else:
        with inbox.mover() as mover:
            mover.deliver(digest.as_mail(settings.sender, settings.to, now).as_bytes())


class Digested(TypedDict):
    account: str
    delivered: bool
    findings: int
    waiting: int


def _now(work: Workspace) -> datetime:
    return datetime.fromtimestamp(work.clock()).astimezone()
