"""Where the replies to a digest go, and in whose Sent folder they will lie."""

import re
from collections import Counter
from collections.abc import Sequence

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Config
from mailaudit.digest.content import Digest, ReturnPath
from mailaudit.digest.records import DigestItem, Edition
from mailaudit.digest.replies.readers import accounts_of, sent_folders
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.digest.replies.staleness import place_mark
from mailaudit.findings.finding import Finding
from mailaudit.mail.digest_secret import hashed, new_secret
from mailaudit.store.account import AccountStore
from mailaudit.views.plain import counted, one_line

LATEST_SENT = 200
# It comes from mail, and goes into a header and a link.
_PLAIN_ADDRESS = re.compile(r"[\w+'=-]+(?:\.[\w+'=-]+)*@[\w-]+(?:\.[\w-]+)+", re.ASCII)


def open_return_path(store: AccountStore, work: Workspace, config: Config, digest: Digest, now: float) -> ReturnPath:
    """Gives the digest a secret, and writes down what its numbers stand for."""
    settings, accounts = config.digest, accounts_of(work, config)
    recipient = accounts.get(settings.account, work)
    if settings.deliver == "smtp":
        owners = (address for address in (recipient, *accounts.values()) if settings.to.lower() in _addresses(address))
        recipient = next(owners, recipient)
    address, secret = next(filter(None, (settings.to, *_addresses(recipient), settings.sender)), ""), new_secret()
    SentDigests(store).add(
        Edition(
            hashed(secret),
            now,
            store.messages.last_number(),
            list(dict.fromkeys((work.name, recipient.name))),
            as_items(store, digest.threads),
            sorted({moved.batch for moved in digest.filed if moved.batch}),
        )
    )
    return ReturnPath(secret, address, work.account.takes_changes, _caveat(recipient, address))


def as_items(store: AccountStore, threads: Sequence[Sequence[Finding]]) -> list[DigestItem]:
    # Mail in the trash may belong in a folder that is gone.
    folders = sorted(store.folders.ever().values(), key=lambda folder: (folder.present, folder.id))
    ids = {folder.folder.path: folder.id for folder in folders}
    return [
        DigestItem(
            thread[0].envelope.id,
            _title(thread),
            ids[thread[0].folder],
            {finding.envelope.fingerprint: ids.get(finding.suggested or "") for finding in thread},
            {
                finding.envelope.fingerprint: place_mark(store, finding.envelope.fingerprint, ids[finding.folder])
                for finding in thread
            },
        )
        for thread in threads
    ]


def _title(thread: Sequence[Finding]) -> str:
    subject = f"“{one_line(thread[0].envelope.subject)[:60] or '(no subject)'}”"
    return f"{subject} and {counted(len(thread) - 1, 'other')}" if thread[1:] else subject


def _addresses(work: Workspace) -> list[str]:
    """The owner's, the likeliest first. A sign-in name may look like an address and take no mail."""
    senders: Counter[str] = Counter()
    if work.is_known():
        with work.store() as store:
            latest = (
                number for folder in sent_folders(store) for number in store.mirror.newest_in(folder.id, LATEST_SENT)
            )
            senders.update(envelope.sender for envelope in store.messages.envelopes(latest))
    user = work.account.user.lower()
    ranked = [user] * (user in senders) + [sender for sender, _ in senders.most_common()] + [user]
    return list(filter(_PLAIN_ADDRESS.fullmatch, ranked))


def _caveat(recipient: Workspace, address: str) -> str:
    if recipient.is_known():
        with recipient.store() as store:
            if not sent_folders(store):
                return f"Replies are read only in the Sent folder of {recipient.name}, and mailaudit sees none yet."
    if not address:
        return "mailaudit does not know your address. Address each reply to yourself, or set `to` under [digest]."
    if address.lower() not in _addresses(recipient):
        return f"Reply from your account {recipient.name}: mailaudit reads replies only in its Sent folder."
    return ""
