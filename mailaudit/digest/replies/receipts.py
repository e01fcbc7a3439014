"""What the next digest says about the replies to earlier ones."""

from mailaudit.digest.content import Digest, Receipt
from mailaudit.digest.records import Task
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.mail.digest_secret import hashed
from mailaudit.store.account import AccountStore
from mailaudit.views.plain import one_line


def untold_receipts(store: AccountStore) -> list[Receipt]:
    digests = SentDigests(store)
    return [_receipt(digests, task) for task in digests.tasks if task.told_in is None]


def mark_told(store: AccountStore, digest: Digest) -> None:
    """One that is still open is told again."""
    digests = SentDigests(store)
    for task in digests.tasks:
        if task.told_in is None and not task.is_open and digest.back:
            task.told_in = hashed(digest.back.secret)
    digests.save()


def _receipt(digests: SentDigests, task: Task) -> Receipt:
    said = one_line(f"Still trying to {task.verb} {task.title}. {task.said}" if task.is_open else task.said)
    if not (task.item and task.has_changed_mail):
        return Receipt(said, task.is_done, homeless=task.homeless)
    if digests.stands(task):
        return Receipt(said, task.is_done, task.item.id)
    return Receipt(f"{said} That has been undone since." if task.is_done else said, task.is_done)
