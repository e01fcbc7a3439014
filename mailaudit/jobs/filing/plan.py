"""Where each message of one folder belongs. It works from the mirror and the flags, and moves nothing."""

import time
from dataclasses import replace

import numpy as np

from mailaudit.domain import Envelope, Sorting, SortPlan
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.answers.years import Years
from mailaudit.jobs.filing.sketches import sketches_of
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.learning.live.lessons import Lesson, lessons_of
from mailaudit.jobs.learning.load import load_placements
from mailaudit.jobs.moves.stays import what_stays
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.sorting.sort import sort_heap
from mailaudit.model.sorting.terms import terms_and_lexicon
from mailaudit.model.tables import MessageArrays, membership
from mailaudit.model.ties import DAY, Traits
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder

NO_TOPICS = "No other folder holds filed mail, so there is nothing to sort into. `mailaudit organise` proposes folders."


def plan_sort(work: Workspace, path: str | None) -> SortPlan:
    """path: by default the inbox."""
    with work.store() as store:
        if store.notes.get("roles by mail") is None:
            load_placements(store, work.account)
        # The lock keeps a sync from erasing mail while other processes read it.
        with store.locked():
            labels = Labels.read(store, work.account)
            folder = folder_named(store, path) if path else _inbox(store, labels)
            heap, own = store.mirror.newest_in(folder.id, -1), labels.of_folder.get(folder.id)
            filed = {
                number: replace(lesson, labels=kept)
                for number, lesson in lessons_of(store, labels, None, time.time()).items()
                if (kept := {label: weight for label, weight in lesson.labels.items() if label not in (LEAVE, own)})
            }
            if not (heap and filed):
                return SortPlan(
                    folder.folder.path, list(map(Sorting, store.messages.envelopes(heap))), NO_TOPICS * (not filed)
                )
            with work.source() as source:
                stays = what_stays(source, store, labels, dict.fromkeys(heap, folder.id), time.time())
            reasons = _filed_already(store, labels, folder.id, heap) | stays.reasons
            sortings = [
                replace(sorting, unread=number in stays.unread)
                for number, sorting in zip(heap, sortings_of(store, work, labels, filed, heap, reasons), strict=True)
            ]
    return SortPlan(folder.folder.path, sorted(sortings, key=lambda one: (not one.sure, -one.confidence)))


def _inbox(store: AccountStore, labels: Labels) -> StoredFolder:
    if not (inboxes := [one for one in store.folders.present() if one.id in labels.inboxes]):
        raise UsageError("This account has no inbox. Name the folder to sort; `mailaudit folders` lists them.")
    return min(inboxes, key=lambda one: len(one.folder.path))


def _filed_already(store: AccountStore, labels: Labels, folder: int, heap: list[int]) -> dict[int, str]:
    elsewhere = (trace for trace in store.mishaps.traces_of(heap) if trace.folder != folder)
    return {trace.message: "it is filed already" for trace in elsewhere if labels.of_folder.get(trace.folder)}


def sortings_of(
    store: AccountStore,
    work: Workspace,
    labels: Labels,
    filed: dict[int, Lesson],
    heap: list[int],
    stay: dict[int, str],
) -> list[Sorting]:
    numbers = sorted({*filed, *heap})
    envelopes = store.messages.envelopes(numbers)
    traits = Traits.of(envelopes)
    # Copies share a row, so that none vouches for another.
    firsts, rows = np.unique(traits.originals(), return_inverse=True)
    row_of, used = (
        dict(zip(numbers, rows.tolist(), strict=True)),
        sorted({label for one in filed.values() for label in one.labels}),
    )
    topics, column_of = [labels.topics[label] for label in used], {label: at for at, label in enumerate(used)}
    placed = [
        (row_of[number], column_of[label], weight)
        for number, one in filed.items()
        for label, weight in one.labels.items()
    ]
    at_rows, at_topics, weights = map(np.array, zip(*placed, strict=True))
    members, proven = membership(at_rows, at_topics, (len(firsts), len(topics)), weights), np.zeros(len(firsts), bool)
    proven[[row_of[number] for number, one in filed.items() if one.is_proof]] = True
    terms, lexicon = terms_and_lexicon(
        sketches_of(store, work, [numbers[at] for at in firsts]), [one.stem[-1] for one in topics]
    )
    days = np.array([(envelopes[at].sent or time.time()) / DAY for at in firsts])
    asked = np.array([row_of[number] for number in heap])
    with work.progress("Sorting", len(heap)) as advance:
        best, trust = sort_heap(
            MessageArrays(days, traits.keys()[firsts], terms), lexicon, members, proven, asked, advance
        )
    by_number, has_a_home = dict(zip(numbers, envelopes, strict=True)), np.diff(members.indptr) > 0
    years = Years(store)

    def sorting(at: int, envelope: Envelope) -> Sorting:
        if envelope.is_digest:
            return Sorting(envelope, stays="it is a digest, or a reply to one")
        folder = topics[best[at]].folder_for(envelope.year)
        stays = stay.get(heap[at], "a copy of it is filed already" if has_a_home[asked[at]] else "")
        stays = stays or years.objection(folder, envelope.year)
        return Sorting(
            envelope,
            folder,
            float(trust.confidence[at]),
            bool(trust.sure[at]) and not stays,
            float(trust.wrong[at]),
            stays,
        )

    return [sorting(at, by_number[number]) for at, number in enumerate(heap)]
