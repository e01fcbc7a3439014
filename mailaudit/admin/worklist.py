"""What is worth doing with the mail that is not filed. Nothing moves, and no plan is stored."""

from dataclasses import dataclass
from typing import Annotated

from mailaudit.accounts.labels import Labels, inbox_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.filing.backlog import WORTH_TELLING
from mailaudit.filing.sort import draft_sort
from mailaudit.learning.guide import answers_given
from mailaudit.model.suggestion import SETTLED_FROM
from mailaudit.questions.ask import inquiry
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.views.row import Mail, Row, described


@dataclass(frozen=True)
class HeapCount(Row):
    folder: str
    is_inbox: bool
    messages: int
    ready: Annotated[int, described("How many a new plan to sort it would tick")]


@dataclass(frozen=True)
class QuestionsAhead(Row):
    folder: str
    unsettled: int
    more: Annotated[int, described("How many of those ten answers would be likely to settle")]
    first: Mail


@dataclass(frozen=True)
class Worklist(Row):
    heaps: list[HeapCount]
    questions: Annotated[QuestionsAhead | None, described("About the heap with the most mail that is not ready")]


def heaps_of(store: AccountStore, labels: Labels) -> dict[StoredFolder, int]:
    """The inbox and the largest archive, with their sizes."""
    present = store.folders.present()
    archives = {folder: store.mirror.size_of(folder.id) for folder in present if folder.id in labels.archives}
    largest = [folder for folder in sorted(archives, key=lambda archive: -archives[archive])[:1] if archives[folder]]
    return {folder: store.mirror.size_of(folder.id) for folder in (inbox_of(store, labels), *largest) if folder}


def make_worklist(work: Workspace) -> Worklist:
    with work.store() as store:
        labels = Labels.read(store, work.account)
        sizes, answered = heaps_of(store, labels), {answer.heap for answer in answers_given(store, labels)}
    heaps = []
    for folder, size in sizes.items():
        bar = SETTLED_FROM if folder.id in answered else None
        ready = len(draft_sort(work, folder.folder.path).at_bar(bar).ticked) if size else 0
        heaps.append(HeapCount(folder.folder.path, folder.id in labels.inboxes, size, ready))
    fullest = max(heaps, key=lambda heap: heap.messages - heap.ready, default=None)
    if not fullest or fullest.messages - fullest.ready < WORTH_TELLING:
        return Worklist(heaps, None)
    asked = inquiry(work, fullest.folder)
    if not (asked.question and asked.more):
        return Worklist(heaps, None)
    unsettled = asked.messages - asked.settled
    return Worklist(heaps, QuestionsAhead(asked.folder, unsettled, min(asked.more, unsettled), asked.question.envelope))
