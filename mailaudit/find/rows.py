"""A message that was found: where it lies now, and how it came there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from mailaudit.accounts.workspace import Workspace
from mailaudit.find.search import Wanted, search
from mailaudit.plans.history import ends_of
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.views.row import AboutMail, InAccount, Row, Time, described


@dataclass(frozen=True)
class Passage(Row):
    """One step of a message's way."""

    kind: Change
    source: Annotated[str | None, described("Null if it came from no folder")]
    target: Annotated[str | None, described("Null if it was deleted, and not seen in the trash or junk")]
    at: Annotated[Time, described("When it was done, or when a sync saw it")]
    actor: Actor
    batch: int
    rule: Annotated[int | None, described("The rule that filed it")]
    undone: bool


@dataclass(frozen=True)
class FoundMessage(AboutMail, InAccount):
    folder: Annotated[str | None, described("Where it is, which may be the trash. Null if it was deleted")]
    folders: Annotated[list[str], described("All that hold it")]
    deleted: Annotated[bool, described("Whether it is at most in the trash or junk")]
    arrived: Annotated[Passage | None, described("Null if it was there at the first sync")]
    moves: Annotated[list[Passage], described("Its moves, copies and deletions, the oldest first")]


@dataclass(frozen=True)
class FoundMail(Row):
    messages: Annotated[list[FoundMessage], described("The newest first, or the most alike")]
    more: Annotated[bool, described("Whether the limit has left some out")]


def find(work: Workspace, wanted: Wanted, limit: int | None = None) -> FoundMail:
    with work.store() as store, store.transaction(write=False):
        numbers = list(islice(search(store, wanted), limit and limit + 1))
        return FoundMail(as_found(store, numbers[:limit]), len(numbers) > len(numbers[:limit]))


def as_found(store: AccountStore, numbers: Sequence[int]) -> list[FoundMessage]:
    folders, paths, events, rows = store.folders.ever(), store.folders.paths(), store.events.about(numbers), []

    def passage(event: Event) -> Passage:
        rule, is_undone = event.detail.get("rule"), event.state == State.UNDONE
        return Passage(event.kind, *ends_of(store, event, paths), event.at, event.actor, event.batch, rule, is_undone)

    for number, envelope in zip(numbers, store.messages.envelopes(numbers), strict=True):
        holders = [folder for folder, _ in store.mirror.places(number) or store.trashed.places(number)]
        where, way = sorted({paths[folder] for folder in holders}), list(map(passage, events.get(number, ())))
        rows.append(
            FoundMessage(
                envelope,
                next(iter(where), None),
                where,
                all(folders[folder].is_trash for folder in holders),
                next((step for step in way if step.kind == Change.ARRIVED), None),
                [step for step in way if step.kind != Change.ARRIVED],
                account=store.name,
            )
        )
    return rows
