"""Where each message of one folder belongs. It works from the mirror and the flags, and moves nothing."""

import time

import numpy as np

from mailaudit.domain import Envelope, Ranking, Sorting, SortPlan
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.answers.years import Years
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.learning.follower import up_to_date
from mailaudit.jobs.learning.stored import traits_of
from mailaudit.jobs.learning.suggest import Suggester
from mailaudit.jobs.moves.stays import what_stays
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder

NO_TOPICS = "No other folder holds filed mail, so there is nothing to sort into. `mailaudit organise` proposes folders."


def plan_sort(work: Workspace, path: str | None) -> SortPlan:
    """path: by default the inbox."""
    # The lock keeps a sync from erasing mail while it is read.
    with work.store() as store, store.locked():
        follower, labels = up_to_date(store, work), Labels.read(store, work.account)
        folder = folder_named(store, path) if path else _inbox(store, labels)
        heap, own = store.mirror.newest_in(folder.id, -1), labels.of_folder.get(folder.id)
        if follower and own:
            follower.without(store, [own])
        envelopes, has_topics = store.messages.envelopes(heap), follower is not None and follower.has_topics
        if not (heap and follower and has_topics):
            return SortPlan(folder.folder.path, list(map(Sorting, envelopes)), NO_TOPICS * (not has_topics))
        with work.source() as source:
            stays = what_stays(source, store, labels, dict.fromkeys(heap, folder.id), time.time())
        reasons = _filed_already(store, labels, own, heap) | stays.reasons
        rankings, years = Suggester(follower, store).best_folders(heap), Years(store)
        sortings = [
            _sorting(envelope, rankings[number], reasons.get(number, ""), years, unread=number in stays.unread)
            for number, envelope in zip(heap, envelopes, strict=True)
        ]
    sortings.sort(key=lambda sorting: (not sorting.sure, -sorting.confidence))
    return SortPlan(folder.folder.path, sortings)


def _inbox(store: AccountStore, labels: Labels) -> StoredFolder:
    if not (inboxes := [one for one in store.folders.present() if one.id in labels.inboxes]):
        raise UsageError("This account has no inbox. Name the folder to sort; `mailaudit folders` lists them.")
    return min(inboxes, key=lambda one: len(one.folder.path))


def _filed_already(store: AccountStore, labels: Labels, own: int | None, heap: list[int]) -> dict[int, str]:
    filed = store.lessons.lying_in([folder for folder in labels.topic_folders if labels.of_folder[folder] != own])
    numbers = np.union1d(filed, heap).astype(np.int64)
    originals = traits_of(store, numbers).originals()
    copies = numbers[np.isin(originals, originals[np.isin(numbers, filed)])]
    reasons = dict.fromkeys(np.intersect1d(copies, heap).tolist(), "a copy of it is filed already")
    return reasons | dict.fromkeys(np.intersect1d(filed, heap).tolist(), "it is filed already")


def _sorting(envelope: Envelope, ranking: Ranking, stays: str, years: Years, *, unread: bool) -> Sorting:
    if envelope.is_digest:
        return Sorting(envelope, stays="it is a digest, or a reply to one", unread=unread)
    if not ranking.suggestions:
        return Sorting(envelope, stays=stays, unread=unread)
    best = ranking.suggestions[0]
    stays = stays or years.objection(best.folder, envelope.year)
    return Sorting(envelope, best.folder, best.confidence, best.sure and not stays, stays, unread)
