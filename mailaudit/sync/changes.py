"""From what came and went, to events with their actors."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

from mailaudit.findings.implied import take_as_answers
from mailaudit.folders.names import system_use
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.store.mirror import LocationChange
from mailaudit.sync.lineage import revise_for_returned_folders
from mailaudit.sync.traffic import Traffic
from mailaudit.sync.transfers import places_under_way

# A move that is reversed this soon was undone, as with Ctrl+Z. Later, moving it back is a choice of its own.
UNDO_OWN_SECONDS, UNDO_ANY_SECONDS = 3600, 600


class Changes:
    """The caller holds a transaction."""

    def __init__(
        self, store: AccountStore, now: float, is_watched: Callable[[], bool], traffic: Traffic | None
    ) -> None:
        """is_watched: whether a daemon follows the account, so that a move's time is about that of its sync.

        traffic: None unless every folder was read, so that half a move is all there is.
        """
        self._traffic = traffic
        self._store, self._now, self._is_watched = store, now, is_watched
        self._folders, self._successors = store.folders.ever(), store.folders.successors()
        self._announced = store.transfers.announced(now)
        self._batches: dict[Hashable, int] = {}

    def record(self, renames: dict[int, int]) -> list[Event]:
        """Returns the moves."""
        store, moves, unpaired = self._store, [], []
        if self._traffic:
            revise_for_returned_folders(store)
        departures, arrivals = store.mirror.location_changes()
        by_message: defaultdict[int, tuple[list[LocationChange], list[LocationChange]]] = defaultdict(lambda: ([], []))
        under_way = places_under_way(store)
        for side, found in enumerate((departures, arrivals)):
            for change in found:
                if (change.message, self._successors[change.folder]) not in under_way:
                    by_message[change.message][side].append(change)
        for message, (left, came) in by_message.items():
            self._cancel_out(message, left, came, renames)
            for arrival in list(came):
                if self._shows_late(arrival, left):
                    store.mirror.account_for(message, left[0].folder, arrival.folder)
                    left.pop(0)
                    came.remove(arrival)
                # A folder that has vanished may only be hidden, so an earlier copy is no proof that its mail has moved.
                elif origin := next(
                    (
                        departure
                        for departure in left
                        if arrival.event is None or self._folders[departure.folder].present
                    ),
                    None,
                ):
                    moves += self._moves(origin, arrival)
                    left.remove(origin)
                    came.remove(arrival)
            for change in left if self._traffic else ():
                self._removal(change)
            unpaired += [change for change in came if change.event is None]
        if self._traffic:
            undelivered = self._traffic.undelivered(unpaired)
            for change in unpaired:
                self._arrival(change, undelivered.get(change, ""))
            self._traffic.remember()
        take_as_answers(store, moves)
        return moves

    def _cancel_out(
        self, message: int, left: list[LocationChange], came: list[LocationChange], renames: dict[int, int]
    ) -> None:
        """Drops what only got a new key or folder name, or came and went unseen."""
        mirror = self._store.mirror
        holders = mirror.folders_holding([message])
        for arrival in list(came):
            stayed = arrival.folder in holders
            same = [departure for departure in left if self._is_one_folder(departure.folder, arrival.folder, renames)]
            if stayed and not same:
                continue
            if stayed and same[0].event:  # it was recorded as removed, and is back
                left.remove(same[0])
                mirror.account_for(message, same[0].folder, None)
                continue
            came.remove(arrival)
            mirror.account_for(message, None, arrival.folder)
            for departure in same if stayed or arrival.event is None else ():
                left.remove(departure)
                mirror.account_for(message, departure.folder, None)

    def _shows_late(self, arrival: LocationChange, left: list[LocationChange]) -> bool:
        """Whether Gmail's search has only now caught up with a label that mailaudit took off."""
        if not (self._folders[arrival.folder].is_unlabelled and left and left[0].event == 0):
            return False
        [envelope] = self._store.messages.envelopes([arrival.message])
        return any(event.target == arrival.folder for event in self._store.events.moves_of(envelope.fingerprint)[-1:])

    def _is_one_folder(self, then: int, now: int, renames: dict[int, int]) -> bool:
        same_name = self._folders[then].folder.name == self._folders[now].folder.name
        return then == now or renames.get(then) == now or (same_name and self._successors[then] == now)

    def _moves(self, departure: LocationChange, arrival: LocationChange) -> list[Event]:
        """One for each duplicate."""
        store, [envelope] = self._store, self._store.messages.envelopes([arrival.message])
        for event in filter(None, (departure.event, arrival.event)):
            store.events.drop(event)
        store.mirror.account_for(arrival.message, departure.folder, arrival.folder)
        move = Event(0, self._now, Actor.OWNER, Change.MOVED, envelope.fingerprint, departure.folder, arrival.folder)
        announced = self._announced.get((self._folders[arrival.folder].folder.path, envelope.message_id), [])
        undone, made = self._undone_by(move), []
        for _ in range(min(departure.copies, arrival.copies)):
            if announced:
                handle, batch = announced.pop()
                store.transfers.fulfilled(handle)
                made.append(store.events.add(replace(move, actor=Actor.MAILAUDIT, batch=batch)))
            elif undone:
                store.events.set_state(undone[-1].id, State.UNDONE)
                made.append(self._add(replace(move, kind=Change.PUT_BACK, undoes=undone.pop().id)))
            else:
                made.append(self._add(move))
        return made

    def _undone_by(self, move: Event) -> list[Event]:
        """The message's last move, of each duplicate, if this one reverses it so soon."""
        earlier = self._store.events.moves_of(move.fingerprint)
        return [last for last in earlier if last.batch == earlier[-1].batch and self._reverses(move, last)]

    def _reverses(self, move: Event, last: Event) -> bool:
        back, age = [self._successors[folder or 0] for folder in (last.target, last.source)], self._now - last.at
        if not (last.kind == Change.MOVED and last.in_force and back == [move.source, move.target]):
            return False
        return age < UNDO_OWN_SECONDS if last.actor != Actor.OWNER else age < UNDO_ANY_SECONDS and self._is_watched()

    def _removal(self, change: LocationChange) -> None:
        if change.event is None:
            # The mail of a folder that has vanished goes with that one event.
            is_news = self._folders[change.folder].present
            places = self._store.trashed.places(change.message)
            trash = next((folder for folder, _ in places if folder != change.folder), None)
            event = (
                self._add(self._about(change, Actor.OWNER, Change.REMOVED, change.folder, trash)).id if is_news else 0
            )
            self._store.mirror.recorded(change, event, arrival=False)

    def _arrival(self, change: LocationChange, undelivered: str) -> None:
        """undelivered: as Traffic tells."""
        if not change.is_new and len(self._store.mirror.places(change.message)) > 1:
            event = self._add(self._about(change, Actor.OWNER, Change.COPIED, target=change.folder))
            self._store.mirror.recorded(change, event.id, arrival=True)
            return
        if undelivered != "old":
            actor = Actor.OWNER if undelivered == "rescued" else self._deliverer(change)
            arrival = self._about(change, actor, Change.ARRIVED, target=change.folder)
            self._add(replace(arrival, detail={undelivered: True}) if undelivered else arrival)
        self._store.mirror.account_for(change.message, None, change.folder)

    def _deliverer(self, change: LocationChange) -> Actor:
        folder, [envelope] = self._folders[change.folder].folder, self._store.messages.envelopes([change.message])
        if not change.is_new or system_use(folder) == "sent":
            return Actor.OWNER
        return (
            Actor.AUTOMATIC if self._store.transfers.take_referral(envelope.message_id, folder.path) else Actor.SERVER
        )

    def _about(
        self, change: LocationChange, actor: Actor, kind: Change, source: int | None = None, target: int | None = None
    ) -> Event:
        [envelope] = self._store.messages.envelopes([change.message])
        return Event(0, self._now, actor, kind, envelope.fingerprint, source, target)

    def _add(self, event: Event) -> Event:
        """What one sync saw go from one folder to another is a batch, and so is all that was delivered."""
        alike = (event.kind, event.actor, event.source, event.kind != Change.ARRIVED and event.target)
        if alike not in self._batches:
            self._batches[alike] = self._store.events.new_batch()
        return self._store.events.add(replace(event, batch=self._batches[alike]))
