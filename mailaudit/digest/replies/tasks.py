"""Carrying out what replies have asked for. A task that is broken off goes on later, and does nothing twice."""

from collections.abc import Sequence

from mailaudit.accounts.workspace import Workspace
from mailaudit.digest.records import DigestItem, Task, Verb
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.digest.replies.staleness import has_moved_unseen
from mailaudit.errors import SourceError, UsageError
from mailaudit.findings.keep import keep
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
    for task in (one for one in digests.tasks if one.is_open):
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
            batches = (one.batch for one in self._digests.tasks if one.reply == task.reply and one.batch)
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
            for one in self._earlier_answers(task.item):
                if (one.verb, one.target) != (task.verb, task.target) and self._digests.stands(one):
                    self._take_back(one)
            (self._move if task.verb == Verb.MOVE else self._keep)(task.item)

    def end(self, said: str, *, is_done: bool = False) -> None:
        self._task.said, self._task.is_done, self._task.is_open = said, is_done, False
        self._digests.save()

    def _earlier_answers(self, item: DigestItem) -> list[Task]:
        answers = (one for one in self._digests.tasks if one.has_changed_mail)
        return [one for one in answers if one.item and one.item.targets.keys() & item.targets.keys()]

    def _in_place(self, item: DigestItem) -> dict[str, int]:
        """By fingerprint, the numbers of those that still lie where the digest saw them."""
        store, folder = self._store, self._store.folders.successors()[item.folder]
        numbers = {one: store.messages.number_of(one) or 0 for one in item.targets}
        return {one: number for one, number in numbers.items() if store.mirror.keys_of(number, folder)}

    def _whereabouts(self, item: DigestItem) -> str:
        numbers, paths = filter(None, map(self._store.messages.number_of, item.targets)), self._store.folders.paths()
        folders = sorted(paths[one] for one in self._store.mirror.folders_holding(numbers))
        return f"it is in {' and '.join(folders[:3])} by now" if folders else "it has been deleted since"

    def _unanswered(self, item: DigestItem) -> dict[str, int]:
        """Those in place that no keep covers."""
        store, now_is, in_place = self._store, self._store.folders.successors(), self._in_place(item)
        folder, keeps = now_is[item.folder], set(store.answers.keeps())
        return {
            one.fingerprint: in_place[one.fingerprint]
            for one in store.messages.envelopes(in_place.values())
            if keeps.isdisjoint(
                (
                    StoredAnswer(folder, AnswerKind.MESSAGE, one.fingerprint),
                    StoredAnswer(folder, AnswerKind.SENDER, one.sender or one.sender_name),
                    StoredAnswer(folder, AnswerKind.PAIR, other := now_is.get(item.targets[one.fingerprint] or 0, 0)),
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
        targets = {one: task.target or suggested for one, suggested in item.targets.items()}
        made = {one.fingerprint for one in store.events.with_ids(self._note_moves()) if one.state != State.BEGUN}
        waiting = {one: number for one, number in self._unanswered(item).items() if one not in made}
        stale = {one for one in waiting if has_moved_unseen(self._digests, task, one, item.folder)}
        routes = [Route(number, item.folder, targets[one]) for one, number in waiting.items() if one not in stale]
        try:
            results = move(self._work, routes, batch=task.batch) if routes else []
        finally:
            self._note_moves()
        _raise_if_unconfirmed(results)
        events, paths = store.events.with_ids(task.events), store.folders.paths()
        if not routes and any(one.state == State.BEGUN for one in events):
            raise SourceError(_UNCONFIRMED)
        moved = len({one.fingerprint for one in events if one.state != State.BEGUN})
        homes = " and ".join(sorted({paths[one] for one in targets.values() if one}))
        why = next((one.problem for one in results if one.problem), _STALE if stale else "")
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
        task.events = [one.id for one in self._store.events.of_batch(task.batch or 0) if one.id > task.after]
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
        if stuck := sum(one.in_force for one in events):
            why = why or "it has been moved again since"
            self.end(f"Could not put back {counted(stuck, 'message')} of {title}: {why}.")
        else:
            homes = " and ".join(sorted({self._store.folders.paths()[one.source or 0] for one in events}))
            self.end(f"Undone: put {title} back in {homes}.", is_done=True)

    def _take_back(self, answer: Task) -> str:
        """Returns a problem, if there was one."""
        store = self._store
        if answer.item and answer.kept:
            kept = [number for one, number in self._in_place(answer.item).items() if one in answer.kept]
            keep(store, kept, AnswerKind.MESSAGE, forget=True)
            return ""
        moves = [one for one in store.events.with_ids(answer.events) if self._is_its_last_move(one)]
        stale = [one for one in moves if has_moved_unseen(self._digests, self._task, one.fingerprint, one.target or 0)]
        latest = [one.fingerprint for one in moves if one not in stale]
        results = undo(self._work, latest).moved if latest else []
        _raise_if_unconfirmed(results)
        return next((one.problem for one in results if one.problem), _STALE if stale else "")

    def _is_its_last_move(self, event: Event) -> bool:
        moves = self._store.events.moves_of(event.fingerprint)
        return [one.id for one in moves if one.kind == Change.MOVED and one.in_force][-1:] == [event.id]


def _raise_if_unconfirmed(results: Sequence[Moved]) -> None:
    if any(one.unconfirmed for one in results):
        raise SourceError(_UNCONFIRMED)
