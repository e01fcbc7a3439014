"""Whether there is a heap that would be worth sorting, or organising."""

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.filing.records import Backlog
from mailaudit.filing.sort import draft_sort
from mailaudit.model.suggestion import LEAVE

WEEK_SECONDS = 7 * 86400
# So many more sure messages than the last digest told of are news.
WORTH_TELLING = 20


def look_for_a_backlog(work: Workspace) -> None:
    """Once a week: in the inbox, and in the largest archive. The digest finds the result in the record."""
    with work.store() as store:
        if abs(store.now() - store.records.get(Backlog).sought) < WEEK_SECONDS:
            return
        labels, sizes = (
            Labels.read(store, work.account),
            {folder: store.mirror.size_of(folder.id) for folder in store.folders.present()},
        )
        large = sorted(
            (folder for folder in sizes if sizes[folder] >= WORTH_TELLING), key=lambda folder: -sizes[folder]
        )
        archives = [folder for folder in large if labels.of_folder.get(folder.id) == LEAVE]
        heaps = [folder for folder in large if folder.id in labels.inboxes][:1] + archives[:1]
        told, news = store.records.get(Backlog).told, {}
        for path in (folder.folder.path for folder in heaps if labels.topics):
            sure = len(draft_sort(work, path).ticked)
            told[path] = min(sure, told.get(path, 0))
            if sure >= told[path] + WORTH_TELLING:
                news[path] = sure
        store.records.put(Backlog(store.now(), news, told))
