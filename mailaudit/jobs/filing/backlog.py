"""Whether there is a heap that would be worth sorting, or organising."""

import time

from mailaudit.config import Account
from mailaudit.domain import LEAVE
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore

WEEK_SECONDS = 7 * 86400
# So many more sure messages than the last digest told of are news.
WORTH_TELLING = 20
WORTH_ORGANISING = 30


def look_for_a_backlog(work: Workspace) -> None:
    """Once a week: in the inbox, and in the largest archive. The digest finds the result in the notes."""
    with work.store() as store:
        if abs(time.time() - store.notes.get("backlog sought", 0)) < WEEK_SECONDS:
            return
        labels, sizes = (
            Labels.read(store, work.account),
            {one: store.mirror.size_of(one.id) for one in store.folders.present()},
        )
        large = sorted((one for one in sizes if sizes[one] >= WORTH_TELLING), key=lambda one: -sizes[one])
        archives = [one for one in large if labels.of_folder.get(one.id) == LEAVE]
        heaps = [one for one in large if one.id in labels.inboxes][:1] + archives[:1]
        told, news = store.notes.get("backlog told", {}), {}
        for path in (one.folder.path for one in heaps if labels.topics):
            from mailaudit.jobs.filing.plan import plan_sort

            sure = len(plan_sort(work, path).chosen(None))
            told[path] = min(sure, told.get(path, 0))
            if sure >= told[path] + WORTH_TELLING:
                news[path] = sure
        with store.transaction():
            store.notes.put("backlog told", told)
            store.notes.put("backlog", news)
            store.notes.put("backlog sought", time.time())


def needs_folders(store: AccountStore, account: Account) -> bool:
    """Whether there is a heap of mail, and at most one topic that holds any."""
    labels = Labels.read(store, account)
    used = (
        label
        for one in store.folders.present()
        if (label := labels.of_folder.get(one.id)) and store.mirror.holds_any(one.id)
    )
    return len(set(used)) < 2 and store.mirror.message_count() >= WORTH_ORGANISING
