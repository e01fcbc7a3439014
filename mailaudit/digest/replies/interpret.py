"""From the lines of a reply to tasks: which findings and folders they mean."""

import difflib
import re
from collections import defaultdict
from dataclasses import replace

from mailaudit.config import caseless
from mailaudit.digest.records import DigestItem, Edition, Task, Verb
from mailaudit.digest.replies.asides import has_a_limit
from mailaudit.digest.replies.orders import ALL, FILED, Order, orders_in, spellings
from mailaudit.digest.replies.reading import MOST_LINES, Reply
from mailaudit.digest.replies.return_path import as_items
from mailaudit.digest.replies.sent_digests import ANSWERABLE_DAYS, SentDigests
from mailaudit.findings.finding import by_thread
from mailaudit.findings.open import proposals
from mailaudit.findings.stored import unanswered
from mailaudit.folders.names import folded
from mailaudit.mail.message import Envelope
from mailaudit.views.plain import day, one_line


class _Unclear(Exception):
    """Why a line cannot be followed."""

    homeless = ""  # as in Receipt


def tasks_of(reply: Reply, envelope: Envelope, edition: Edition, digests: SentDigests) -> list[Task]:
    blank = Task(edition.secret, envelope.fingerprint, written=envelope.sent or 0)
    reading, which = _Reading(blank, edition, digests), f"the digest of {day(edition.at)}"
    if edition.secret not in reply.secrets:
        # It may be a word with someone to whom the digest was forwarded.
        return [
            reading.refusal(f"Not done: {_quoted(line)} was in a reply to a reply. Reply to {which} itself.")
            for line in reply.lines
            if orders_in(line)
        ]
    if digests.store.now() - edition.at > ANSWERABLE_DAYS * 86400:
        return [reading.refusal(f"Not done: {which} can no longer be answered. It lasted {ANSWERABLE_DAYS} days.")]
    if reply.is_cut:
        return [reading.refusal(f"Not done: a reply to {which} had more than {MOST_LINES} lines.")]
    if not reply.lines:
        return [reading.refusal(f"Not understood: a reply to {which} had nothing above its quotation and signature.")]
    return reading.read(reply)


def _quoted(line: str) -> str:
    return f"“{one_line(line)[:80]}”"


class _Reading:
    def __init__(self, blank: Task, edition: Edition, digests: SentDigests) -> None:
        self._blank, self._edition, self._digests, self._store = blank, edition, digests, digests.store
        self._tasks: list[Task] = []
        self._named: set[str] = set()

    def refusal(self, said: str) -> Task:
        return replace(self._blank, is_open=False, said=said)

    def read(self, reply: Reply) -> list[Task]:
        # A folder's name under "move 1" looks like a signature.
        is_folder = any(
            folded(reply.signed) in _ends_of(folder.folder.path) for folder in self._store.folders.present()
        )
        lines = list(dict.fromkeys(reply.lines + [reply.signed] * bool(reply.signed and is_folder)))
        unfollowed = [line for line in reply.afterthoughts if line not in lines]
        if unfollowed:
            said = "Not followed: a line in or below the signature or the quotation. Write orders above both"
            self._tasks.append(self.refusal(f"{said}, and begin a signature with a line “-- ”."))
        self._named = {name for line in lines for order in orders_in(line) for name in order.items}
        for line in lines:
            try:
                if not (orders := orders_in(line)):
                    raise _Unclear("")
                self._tasks += [task for order in orders for task in self._tasks_for(order)]
            except _Unclear as why:
                refusal = self.refusal(f"Not understood: {_quoted(line)}. {why}".strip())
                self._tasks.append(replace(refusal, homeless=why.homeless))
                unfollowed.append(line)
        withheld = [
            task for task in self._tasks if task.verb and any(self._might_limit(folder, task) for folder in unfollowed)
        ]
        self._tasks = [task for task in self._tasks if task not in withheld]
        if withheld:
            verbs = " or ".join(dict.fromkeys(f"“{task.verb}”" for task in withheld))
            said = f"Not done: an order to {verbs} in that reply, which the line that was not followed might limit."
            self._tasks.append(self.refusal(f"{said} Send it again, as in “move all” with “keep 2” below it."))
        return self._without_contradictions()

    def _might_limit(self, line: str, task: Task) -> bool:
        """line: one that is not followed. Only a whole order that is plainly about other mail does not."""
        orders = orders_in(line)
        return not orders or any(self._might_be_about(order, task) for order in orders)

    def _might_be_about(self, order: Order, task: Task) -> bool:
        # All that follows "to" was taken for the folder's name.
        if order.folder and (has_a_limit(order.folder) or re.search(r"\b\d\d?\b", order.folder)):
            return True
        if (order.verb, order.folder) == (task.verb, None) and task.target is None:
            return False
        try:
            items = [self._item(name).id for name in order.items]
        except _Unclear:
            return True
        return not (items and task.item) or task.item.id in items

    def _task(
        self, verb: Verb, item: DigestItem | None, target: int | str | None = None, events: tuple[int, ...] = ()
    ) -> Task:
        return replace(self._blank, verb=verb, item=item, target=target, events=list(events), kept=[])

    def _tasks_for(self, order: Order) -> list[Task]:
        if order.verb == Verb.UNDO:
            return [task for name in order.items or (ALL,) for task in self._undoing(name)]
        items = [item for name in order.items for item in (self._the_rest() if name == ALL else [self._item(name)])]
        if not items:
            raise _Unclear("That digest has no other items.")
        try:
            target = None if order.folder is None else self._folder(order.folder)
        except _Unclear as why:
            why.homeless = " ".join(item.id for item in items)
            raise
        return [self._task(order.verb, item, target) for item in items]

    def _the_rest(self) -> list[DigestItem]:
        """So that "move all" and "keep 3" go together."""
        return [
            item
            for number, item in enumerate(self._edition.items, 1)
            if str(number) not in self._named and not any(_is_called(item, name) for name in self._named)
        ]

    def _item(self, name: str) -> DigestItem:
        items = self._edition.items
        if name.isdecimal() and len(name) < 4:
            if not 0 < int(name) <= len(items):
                raise _Unclear(f"The digest of {day(self._edition.at)} has no item {name}.")
            return items[int(name) - 1]
        shown = [
            *(edition.items for edition in reversed(self._digests.editions)),
            [o.item for o in self._digests.tasks if o.item],
        ]
        for known in (items, *shown):
            if len(matches := {item.id: item for item in known if _is_called(item, name)}) == 1:
                return matches.popitem()[1]
        still_open = as_items(self._store, by_thread(found.finding for found in unanswered(self._store)))
        if len(found := [item for item in still_open if _is_called(item, name)]) != 1:
            raise _Unclear(f"{'Several findings have' if found else 'No finding has'} the ID {name}.")
        return found[0]

    def _folder(self, typed: str) -> int | str:
        """By its path, or by as much of its end as only one folder has. A proposed folder has no id yet."""
        ids = {folder.folder.path: folder.id for folder in self._store.folders.present()}
        if not (wanted := folded(bare := spellings(typed)[-1])) and typed not in ids:
            raise _Unclear("A folder's name must follow the “to”.")
        for matches in (
            [path for path in ids if path in spellings(typed)],
            [path for path in ids if caseless(path) == caseless(bare)],
            [path for path in ids if folded(path) == wanted],
            [path for path in ids if wanted in _ends_of(path)],
        ):
            if len(matches) == 1:
                return ids[matches[0]]
            if matches:
                raise _Unclear(f"It could mean {' or '.join(matches[:3])}.")
        if proposed := next((new.name for new in proposals(self._store) if folded(new.name) == wanted), None):
            return proposed
        by_end = {end: path for path in ids for end in _ends_of(path)}
        close = "".join(f" Did you mean {by_end[end]}?" for end in difflib.get_close_matches(wanted, by_end, 1))
        raise _Unclear(f"No folder that mailaudit reads has that name.{close}")

    def _undoing(self, name: str) -> list[Task]:
        if name == FILED:
            if not self._edition.filed:
                raise _Unclear("That digest lists nothing as filed.")
            moves = (event.id for batch in self._edition.filed for event in self._store.events.of_batch(batch))
            return [self._task(Verb.UNDO, None, events=tuple(moves))]
        if name != ALL:
            return [self._task(Verb.UNDO, self._item(name))]
        secret = self._edition.secret
        answers = [task for task in (*self._digests.tasks, *self._tasks) if task.verb in (Verb.MOVE, Verb.KEEP)]
        answers = [answer for answer in answers if answer.edition == secret] or [
            answer for answer in answers if answer.told_in == secret
        ]
        if not answers:
            raise _Unclear(
                f"No reply to that digest has changed anything.{' Try “undo filed”.' * bool(self._edition.filed)}"
            )
        last = [answer for answer in answers if answer.reply == answers[-1].reply]
        return [self._task(Verb.UNDO, task.item) for task in last if task.is_open or task.has_changed_mail] or [
            self.refusal("Nothing to undo: your last reply changed nothing.")
        ]

    def _without_contradictions(self) -> list[Task]:
        orders_by_item = defaultdict(set)
        for task in self._tasks:
            if task.item and task.verb != Verb.UNDO:
                orders_by_item[task.item.id].add((task.verb, task.target))
        tasks: list[Task] = []
        for task in self._tasks:
            if task.item and len(orders_by_item[task.item.id]) > 1:
                task = self.refusal(f"Not done: one reply gave different answers about {task.item.title}.")
            tasks += [task] * (task not in tasks)
        return tasks


def _is_called(item: DigestItem, id_: str) -> bool:
    return len(id_) >= 4 and any(fingerprint.startswith(id_) for fingerprint in item.targets)


def _ends_of(path: str) -> list[str]:
    levels = path.split("/")
    return [folded("/".join(levels[start:])) for start in range(len(levels))]
