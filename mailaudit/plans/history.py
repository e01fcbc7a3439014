"""What has happened to an account, from the state alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from mailaudit.accounts.workspace import Workspace
from mailaudit.plans.moved import Moved
from mailaudit.store.account import AccountStore
from mailaudit.store.events import ANSWERS, MOVES, Actor, Change, Event, State
from mailaudit.views.row import InAccount, Mail, Time, described

EXAMPLES = 3


@dataclass(frozen=True)
class Batch(InAccount):
    """Events that belong together, as the user reads them."""

    number: Annotated[int, described("What `undo` knows it by", "batch")]
    at: Time
    actor: Actor
    kind: Change
    count: int
    undoable: Annotated[int, described("How many of its events can still be undone")]
    unconfirmed: Annotated[int, described("How many of its moves have no known outcome yet")]
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    examples: tuple[Mail, ...]


def own_moves(store: AccountStore, *, unconfirmed: bool = False) -> list[Event]:
    """Those made through mailaudit that `undo` would take back, oldest first."""
    now_is = store.folders.successors()

    def is_in_place(event: Event) -> bool:
        message = store.messages.number_of(event.fingerprint)
        return bool(message and store.mirror.keys_of(message, now_is[event.target or 0]))

    return [
        event
        for event in store.events.own_moves()
        if event.state == State.DONE or (unconfirmed if event.state == State.BEGUN else is_in_place(event))
    ]


def undoable_moves(works: Sequence[Workspace]) -> list[Moved]:
    """Oldest first."""
    made = []
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            made += as_moved(store, own_moves(store))
    return sorted(made, key=lambda moved: moved.at or 0)


def as_moved(store: AccountStore, events: Iterable[Event]) -> list[Moved]:
    paths = store.folders.paths()
    return [
        Moved(
            store.messages.named(event.fingerprint),
            paths[event.source or 0],
            paths[event.target or 0],
            event.batch,
            at=event.at,
            account=store.name,
        )
        for event in events
    ]


def history(work: Workspace, most: int, before: int | None = None, *, arrivals: bool = False) -> list[Batch]:
    """The latest first. before: a batch, for the page after it."""
    if not work.is_known():
        return []
    with work.store() as store, store.transaction(write=False):
        folders, paths = store.folders.ever(), store.folders.paths()
        # A folder that was dissolved keeps its own name here, or its merge would read "Travel → Travel".
        own = {id_: item.folder.path for id_, item in folders.items()}
        return [
            _summed_up(store, store.events.of_batch(number), paths, own)
            for number in store.events.batches(most, before, arrivals=arrivals)
        ]


def _summed_up(store: AccountStore, events: list[Event], paths: dict[int, str], own: dict[int, str]) -> Batch:
    first = events[0]
    sources = [
        own[event.source] if event.target and paths[event.source] == paths[event.target] else paths[event.source]
        for event in events
        if event.source
    ]
    targets = [event.detail.get("path") or paths[event.target] for event in events if event.target]
    return Batch(
        account=store.name,
        number=first.batch,
        at=first.at,
        actor=first.actor,
        kind=first.kind,
        count=len(events),
        undoable=sum(event.kind in (*MOVES, *ANSWERS) and event.in_force for event in events),
        unconfirmed=sum(event.state == State.BEGUN for event in events),
        sources=(first.detail["was"],) if "was" in first.detail else tuple(dict.fromkeys(sources)),
        targets=tuple(dict.fromkeys(targets)),
        examples=tuple(
            store.messages.named(change.fingerprint)
            for change in [event for event in events if event.fingerprint][:EXAMPLES]
        ),
    )
