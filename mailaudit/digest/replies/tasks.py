"""Carrying out what replies have asked for. A task that is broken off goes on later, and does nothing twice."""

from collections.abc import Sequence

from mailaudit.accounts.workspace import Workspace
from mailaudit.digest.records import DigestItem, Task, Verb
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.digest.replies.staleness import has_moved_unseen
from mailaudit.errors import SourceError, UsageError
from mailaudit.findings.keep import keep
from mailaudit.plans.folder_moves import rename_back
from mailaudit.plans.history import mail_of_folder
from mailaudit.plans.move import Route, move
from mailaudit.plans.moved import Moved
from mailaudit.plans.undo import undo
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.events import Change, Event, State
from mailaudit.views.plain import counted

MOST_TRIES = 5
_UNCONFIRMED = "The mailbox has not confirmed it."
_STALE = "it has been moved or renumbered since mailaudit last saw it. If you still want this, send the order again"


def carry_out(work: Workspace, digests: SentDigests) -> None:
    """In the order asked for. The caller holds the account's lock, and has just synced."""
    for task in (task for task in digests.tasks if task.is_open):
        run, what = _TaskRunner(work, digests, task), f"{task.verb} {task.title}"
        # Also where each try has ended the process.
        if task.tries >= MOST_TRIES:
            run.end(f"Gave up trying to {what}. {task.said} `mailaudit history` shows what was done.")
            continue
        try:
            run.start()
        except UsageError as error:
            run.end(f"Could not {what}. {error}")
        except SourceError as error:
            task.said = str(error)
            digests.save()
            return


class _TaskRunner:
    def __init__(self, work: Workspace, digests: SentDigests, task: Task) -> None:
        self._work, self._digests, self._store, self._task = work, digests, digests.store, task

    def start(self) -> None:
        task, store = self._task, self._store
        task.tries += 1
        if task.verb == Verb.MOVE and not task.batch:
            batches = (
                other_task.batch
                for other_task in self._digests.tasks
                if other_task.reply == task.reply and other_task.batch
            )
            task.batch, task.after = next(batches, None) or store.events.new_batch(), store.events.last_id()
        self._digests.save()
        if not task.item:
            self._undo(task.title, [task])
        elif task.verb == Verb.UNDO:
            self._undo(task.title, self._earlier_answers(task.item)[-1:])
        elif task.verb == Verb.MOVE and not (task.target or any(task.item.targets.values())):
            task.homeless = task.item.id
            self.end(f"Could not move {task.title}: no folder is suggested, and you named none.")
        else:
            # The owner has changed their mind.
            for earlier_task in self._earlier_answers(task.item):
                if (earlier_task.verb, earlier_task.target) != (task.verb, task.target) and self._digests.stands(
                    earlier_task
                ):
                    self._take_back(earlier_task)
            (self._move if task.verb == Verb.MOVE else self._keep)(task.item)

    def end(self, said: str, *, is_done: bool = False) -> None:
        self._task.said, self._task.is_done, self._task.is_open = said, is_done, False
        self._digests.save()

    def _earlier_answers(self, item: DigestItem) -> list[Task]:
        answers = (task for task in self._digests.tasks if task.has_changed_mail)
        return [answer for answer in answers if answer.item and answer.item.targets.keys() & item.targets.keys()]

    def _in_place(self, item: DigestItem) -> dict[str, int]:
        """By fingerprint, the numbers of those that still lie where the digest saw them."""
        store, folder = self._store, self._store.folders.successors()[item.folder]
        numbers = {fingerprint: store.messages.number_of(fingerprint) or 0 for fingerprint in item.targets}
        return {item: number for item, number in numbers.items() if store.mirror.keys_of(number, folder)}

    def _whereabouts(self, item: DigestItem) -> str:
        numbers, paths = filter(None, map(self._store.messages.number_of, item.targets)), self._store.folders.paths()
        folders = sorted(paths[folder] for folder in self._store.mirror.folders_holding(numbers))
        return f"it is in {' and '.join(folders[:3])} by now" if folders else "it has been deleted since"

    def _unanswered(self, item: DigestItem) -> dict[str, int]:
        """Those in place that no keep covers."""
        store, now_is, in_place = self._store, self._store.folders.successors(), self._in_place(item)
        folder, keeps = now_is[item.folder], set(store.answers.keeps())
        return {
            envelope.fingerprint: in_place[envelope.fingerprint]
            for envelope in store.messages.envelopes(in_place.values())
            if keeps.isdisjoint(
                (
                    StoredAnswer(folder, AnswerKind.MESSAGE, envelope.fingerprint),
                    StoredAnswer(folder, AnswerKind.SENDER, envelope.sender or envelope.sender_name),
                    StoredAnswer(
                        folder, AnswerKind.PAIR, other := now_is.get(item.targets[envelope.fingerprint] or 0, 0)
                    ),
                    StoredAnswer(other, AnswerKind.PAIR, folder),
                )
            )
        }

    def _keep(self, item: DigestItem) -> None:
        here, in_place = self._store.folders.paths()[item.folder], self._in_place(item)
        if not in_place:
            self.end(f"Could not keep {item.title} in {here}: {self._whereabouts(item)}.")
        elif not (unanswered := self._unanswered(item)):
            self.end(f"You had kept {item.title} in {here} already.", is_done=True)
        else:
            with self._store.transaction():
                keep(self._store, list(unanswered.values()), AnswerKind.MESSAGE)
                self._task.kept = list(unanswered)
                gone = len(item.targets) - len(in_place)
                self.end(
                    f"Kept {item.title} in {here}{f', but for {gone} that had left it' * bool(gone)}.", is_done=True
                )

    def _move(self, item: DigestItem) -> None:
        task, store = self._task, self._store
        targets = {listed: task.target or suggested for listed, suggested in item.targets.items()}
        made = {event.fingerprint for event in store.events.with_ids(self._note_moves()) if event.state != State.BEGUN}
        waiting = {listed: number for listed, number in self._unanswered(item).items() if listed not in made}
        stale = {
            fingerprint for fingerprint in waiting if has_moved_unseen(self._digests, task, fingerprint, item.folder)
        }
        routes = [
            Route(number, item.folder, targets[listed]) for listed, number in waiting.items() if listed not in stale
        ]
        try:
            results = move(self._work, routes, batch=task.batch, create=isinstance(task.target, str)) if routes else []
        finally:
            self._note_moves()
        _raise_if_unconfirmed(results)
        events, paths = store.events.with_ids(task.events), store.folders.paths()
        if not routes and any(event.state == State.BEGUN for event in events):
            raise SourceError(_UNCONFIRMED)
        arrived = {event.fingerprint for event in events if event.state != State.BEGUN}
        for event in (event for event in events if event.moves_a_folder):
            arrived |= {envelope.fingerprint for envelope in store.messages.envelopes(mail_of_folder(store, event))}
        moved = len(arrived & targets.keys())
        named = {target if isinstance(target, str) else paths[target] for target in targets.values() if target}
        homes = " and ".join(sorted(named))
        why = next((moved.problem for moved in results if moved.problem), _STALE if stale else "")
        if moved >= len(targets):
            self.end(f"Moved {item.title} from {paths[item.folder]} to {homes}.", is_done=True)
        elif moved:
            rest = why or "you had moved or kept them meanwhile"
            self.end(f"Moved {moved} of {item.title} to {homes}. Not the rest: {rest}.", is_done=not why)
        elif why or self._in_place(item):
            self.end(f"Did not move {item.title}: {why or f'you have said that it is fine in {paths[item.folder]}'}.")
        elif (where := self._whereabouts(item)) == f"it is in {homes} by now":
            self.end(f"You had moved {item.title} to {homes} already.", is_done=True)
        else:
            self.end(f"Did not move {item.title}: {where}.")

    def _note_moves(self) -> list[int]:
        """From the events, which also know of those that a kill has cut off."""
        task = self._task
        task.events = [event.id for event in self._store.events.of_batch(task.batch or 0) if event.id > task.after]
        return task.events

    def _undo(self, title: str, answers: Sequence[Task]) -> None:
        if not answers:
            self.end(f"Nothing to undo: no reply has changed {title}.")
            return
        [answer] = answers
        if answer.verb == Verb.KEEP and answer.item:
            self._take_back(answer)
            if self._digests.stands(answer):
                self.end(f"Could not undo keeping {title}: {self._whereabouts(answer.item)}.")
            else:
                self.end(f"Undone: {title} is no longer marked as fine where it is.", is_done=True)
            return
        why, events = self._take_back(answer), self._store.events.with_ids(answer.events)
        if stuck := sum(event.in_force for event in events):
            why = why or "it has been moved again since"
            self.end(f"Could not put back {counted(stuck, 'message')} of {title}: {why}.")
        else:
            paths = self._store.folders.paths()
            homes = " and ".join(sorted({event.detail.get("was") or paths[event.source or 0] for event in events}))
            self.end(f"Undone: put {title} back in {homes}.", is_done=True)

    def _take_back(self, answer: Task) -> str:
        """Returns a problem, if there was one."""
        store = self._store
        if answer.item and answer.kept:
            kept = [number for item, number in self._in_place(answer.item).items() if item in answer.kept]
            keep(store, kept, AnswerKind.MESSAGE, forget=True)
            return ""
        events = store.events.with_ids(answer.events)
        if folders := [event for event in events if event.moves_a_folder and event.in_force]:
            with self._work.mover() as mover:
                rename_back(mover, store, self._work, folders, dry_run=False)
        moves = [event for event in events if event.fingerprint and self._is_its_last_move(event)]
        stale = [
            move for move in moves if has_moved_unseen(self._digests, self._task, move.fingerprint, move.target or 0)
        ]
        latest = [move.fingerprint for move in moves if move not in stale]
        results = undo(self._work, latest).moved if latest else []
        _raise_if_unconfirmed(results)
        return next((moved.problem for moved in results if moved.problem), _STALE if stale else "")

    def _is_its_last_move(self, event: Event) -> bool:
        moves = self._store.events.moves_of(event.fingerprint)
        return [move.id for move in moves if move.kind == Change.MOVED and move.in_force][-1:] == [event.id]


def _raise_if_unconfirmed(results: Sequence[Moved]) -> None:
    if any(moved.unconfirmed for moved in results):
        raise SourceError(_UNCONFIRMED)
