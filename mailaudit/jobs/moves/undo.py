"""Taking moves back."""

from collections.abc import Callable, Sequence

from mailaudit.domain import ID_LENGTH, Envelope, Moved
from mailaudit.errors import UsageError
from mailaudit.jobs.moves.move import perform
from mailaudit.jobs.sync.run import sync_from
from mailaudit.jobs.sync.transfer import Step
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.journal import Entry


def undo(work: Workspace, ids: Sequence[str] = (), batch: int | None = None, *, dry_run: bool = False) -> list[Moved]:
    """The last move of each of these messages, or else a batch, by default the last."""
    with work.mover() as mover, work.store() as store, store.locked():
        mover.require_safe_moves()
        sync_from(mover, work)
        successors, paths, folders = (
            store.mirror.successors(),
            store.mirror.paths(),
            {one.id: one for one in store.mirror.folders()},
        )
        steps: list[Step] = []
        skipped, taken = [], set()
        for entry in _chosen(store.journal.undoable(), ids, batch):
            envelope, message = envelope_of(store, entry), store.messages.number_of(entry.fingerprint)
            now, before = successors[entry.target], successors[entry.source]
            places = [place for place in store.mirror.places(message or 0) if place[0] == now and place not in taken]
            if not places or before not in folders or before == now:
                problem = "its old folder is gone" if places else "it is no longer there"
                skipped.append(Moved(envelope, paths[now], paths[before], problem=problem))
                continue
            taken.add(places[-1])
            # A label that it had before the move must stay.
            copy_only = bool(entry.was_in_target) and mover.quirks.gmail
            steps.append(Step(envelope, folders[now], int(places[-1][1]), folders[before], False, copy_only, entry.id))
        moved = perform(mover, store, work, steps, dry_run)
        for one in moved:
            if one.batch and (message := store.messages.number_of(one.envelope.fingerprint)):
                store.mirror.forget_refilings(message)
        return moved + skipped


def _chosen(undoable: list[Entry], ids: Sequence[str], batch: int | None) -> list[Entry]:
    def latest(wanted: Callable[[Entry], bool], what: str) -> list[Entry]:
        if not (matching := list(filter(wanted, undoable))):
            raise UsageError(f"There is no move {what} to undo. `mailaudit undo --list` shows those that there are.")
        return [entry for entry in matching if entry.batch == matching[-1].batch]

    def of_message(id_: str) -> list[Entry]:
        start = id_.strip().lower()
        return latest(lambda entry: len(start) >= 4 and entry.fingerprint.startswith(start), f"of {id_[:ID_LENGTH]}")

    if ids:
        return list(dict.fromkeys(entry for id_ in ids for entry in of_message(id_)))
    return latest(lambda entry: batch in (None, entry.batch), f"in batch {batch}" if batch else "left")


def envelope_of(store: AccountStore, entry: Entry) -> Envelope:
    message = store.messages.number_of(entry.fingerprint)
    return store.messages.envelopes([message])[0] if message else Envelope(entry.fingerprint)


def history(works: Sequence[Workspace]) -> list[tuple[float, Workspace, Moved]]:
    """The moves that can be undone and when they were made, oldest first."""
    made = []
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            paths = store.mirror.paths()
            made += [
                (
                    entry.at,
                    work,
                    Moved(envelope_of(store, entry), paths[entry.source], paths[entry.target], entry.batch),
                )
                for entry in store.journal.undoable()
            ]
    return sorted(made, key=lambda one: one[0])


def account_to_undo(works: Sequence[Workspace], ids: Sequence[str], batch: int | None) -> Workspace | None:
    """The one with the latest such move; None if nothing at all can be undone."""
    made, wanted = history(works), tuple(id_.strip().lower() for id_ in ids or [""])
    fitting = [
        work
        for _, work, moved in made
        if moved.envelope.fingerprint.startswith(wanted) and batch in (None, moved.batch)
    ]
    if batch and len({work.name for work in fitting}) > 1:
        raise UsageError("Several accounts have that batch. Choose one with --account.")
    return fitting[-1] if fitting else made[-1][1] if made else None
