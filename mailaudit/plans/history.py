"""What has happened to an account, from the state alone."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from mailaudit.accounts.workspace import Workspace
from mailaudit.mail.message import Envelope
from mailaudit.plans.moved import Moved
from mailaudit.store.account import AccountStore
from mailaudit.store.events import ANSWERS, MOVES, RULINGS, Actor, Change, Event, State
from mailaudit.sync.records import ListedFolders
from mailaudit.views.row import AboutMail, InAccount, Mail, Time, described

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
    rules: Annotated[tuple[int, ...], described("Those that it made or dropped, or that filed its mail")]


@dataclass(frozen=True)
class MessageEvent(AboutMail, InAccount):
    """What a batch did to one message."""

    batch: int
    at: Time
    actor: Actor
    kind: Change
    source: Annotated[str | None, described("Null if it came from no folder")]
    target: Annotated[str | None, described("Null if it was deleted, and not seen in the trash or junk")]
    undone: bool
    rule: Annotated[int | None, described("The rule that filed it")]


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


def messages_of(work: Workspace, batch: int) -> list[MessageEvent] | None:
    """None if there is no such batch. For a folder that was moved, they are the messages that it holds now."""
    if not work.is_known():
        return None
    with work.store() as store, store.transaction(write=False):
        events, paths, rows = store.events.of_batch(batch), store.folders.paths(), []
        for event in events:
            if event.fingerprint:
                rows.append(_about(store, event, store.messages.named(event.fingerprint), paths))
            elif event.moves_a_folder:
                mail = store.messages.envelopes(mail_of_folder(store, event))
                rows += (_about(store, event, envelope, paths) for envelope in mail)
        return rows if events else None


def deletion_of(store: AccountStore, message: int) -> MessageEvent | None:
    """For mail that is in no folder but the trash: when it was deleted, alone or with its folder."""
    folders, [envelope] = store.folders.ever(), store.messages.envelopes([message])
    if not all(folders[holder].is_trash for holder in store.mirror.folders_holding([message])):
        return None
    events = [*store.events.removals_of(envelope.fingerprint), *store.events.moves_of(envelope.fingerprint)]
    events += filter(None, map(store.events.trashing_of, store.trashed.left(message)))
    deletions = [
        event
        for event in events
        if event.in_force
        and (event.kind not in MOVES or folders[event.target or 0].is_trash)
        and not (event.source and folders[event.source].is_trash)
    ]
    last = max(deletions, key=lambda event: event.id, default=None)
    return _about(store, last, envelope, store.folders.paths()) if last else None


def mail_of_folder(store: AccountStore, event: Event) -> list[int]:
    """Of a folder that was moved, wherever it is now."""
    folder = store.folders.ever()[store.folders.successors()[event.target or 0]]
    paths = (event.detail["path"], event.detail["was"])
    for trash in store.folders.trash():
        if trash.folder.path in paths:
            return store.trashed.messages_in(trash.id)
    return store.mirror.newest_in(folder.id, -1)


def ends_of(store: AccountStore, event: Event, paths: dict[int, str]) -> tuple[str | None, str | None]:
    """Its source and its target, by their present names."""
    source = event.detail.get("was") or paths.get(event.source or 0)
    target = event.detail.get("path") or paths.get(event.target or 0)
    if event.source and source == target:
        source = store.folders.get(event.source).path
    return source, target


def _about(store: AccountStore, event: Event, envelope: Envelope, paths: dict[int, str]) -> MessageEvent:
    (source, target), is_undone, rule = (
        ends_of(store, event, paths),
        event.state == State.UNDONE,
        event.detail.get("rule"),
    )
    return MessageEvent(
        envelope, event.batch, event.at, event.actor, event.kind, source, target, is_undone, rule, account=store.name
    )


def _can_be_undone(store: AccountStore, event: Event, listed: Container[str]) -> bool:
    if not event.in_force:
        return False
    if event.kind == Change.REMOVED:
        return bool(event.target and store.trashed.places(store.messages.number_of(event.fingerprint) or 0))
    return event.detail["path"] in listed if event.moves_a_folder else event.kind in (*MOVES, *ANSWERS, *RULINGS)


def _summed_up(store: AccountStore, events: list[Event], paths: dict[int, str], own: dict[int, str]) -> Batch:
    first, listed = events[0], store.records.get(ListedFolders).paths or () if events[0].moves_a_folder else ()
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
        undoable=sum(_can_be_undone(store, event, listed) for event in events),
        unconfirmed=sum(event.state == State.BEGUN for event in events),
        sources=tuple(dict.fromkeys([event.detail["was"] for event in events if event.moves_a_folder] + sources)),
        targets=tuple(dict.fromkeys(targets)),
        examples=tuple(
            store.messages.named(change.fingerprint)
            for change in [event for event in events if event.fingerprint][:EXAMPLES]
        ),
        rules=tuple(sorted({event.detail["rule"] for event in events if "rule" in event.detail})),
    )
