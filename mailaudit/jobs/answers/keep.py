"""The user's word that something is fine where it is."""

import time
from collections.abc import Iterable, Sequence

from mailaudit.domain import ID_LENGTH, Actor, Change, Keep, Rule
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import Kept
from mailaudit.store.events import Event, State


def keep(store: AccountStore, messages: Sequence[int], kind: Keep, *, forget: bool = False) -> list[Rule]:
    """Keep these messages, or their senders, in their folders; or the pairs of folders that they are findings about."""
    rules, alongside = [], []
    with store.transaction():
        now_is, bins = store.folders.successors(), {one.id for one in store.folders.bins()}
        for message, envelope in zip(messages, store.messages.envelopes(messages), strict=True):
            if not (folders := store.mirror.folders_holding([message])):
                raise UsageError(f"{envelope.id} is no longer in any folder.")
            subject: str | int = envelope.fingerprint
            if kind == Keep.SENDER:
                subject = envelope.sender or envelope.sender_name
            elif kind == Keep.PAIR:
                if not (other := store.findings.suggestion_for(message)):
                    raise UsageError(f"{envelope.id} is not reported as misfiled. Name the folders with --folders A B.")
                subject = now_is[other]
            rules += [Kept(folder, kind, subject) for folder in folders]
            alongside += [Kept(folder, Keep.MESSAGE, envelope.fingerprint) for folder in folders]
            # The trash is emptied, and an answer about its messages alone would go with them.
            rules += [Kept(folder, Keep.SENDER, envelope.origin) for folder in folders & bins if kind == Keep.MESSAGE]
        _answer(store, dict.fromkeys(rules + alongside, forget))
        return _describe(store, dict.fromkeys(rules))


def keep_folders(store: AccountStore, paths: tuple[str, str], *, forget: bool = False) -> list[Rule]:
    first, second = (folder_named(store, path).id for path in paths)
    rule = Kept(first, Keep.PAIR, second)
    with store.transaction():
        _answer(store, {rule: forget})
        return _describe(store, [rule])


def take_back(store: AccountStore, events: Sequence[Event], *, dry_run: bool) -> list[Rule]:
    """Undoes a batch of answers."""
    now_is, answers = store.folders.successors(), {}
    for event in events:
        kind, what = Keep(event.detail["keep"]), event.detail.get("what", event.fingerprint)
        kept = Kept(now_is[event.target or 0], kind, now_is[what] if kind == Keep.PAIR else what)
        answers[kept] = event.kind == Change.KEPT
    if not dry_run:
        with store.transaction():
            _answer(store, answers)
            for event in events:
                store.events.set_state(event.id, State.UNDONE)
    return _describe(store, answers)


def rules_given(store: AccountStore) -> list[Rule]:
    return _describe(store, store.answers.keeps())


def _answer(store: AccountStore, answers: dict[Kept, bool]) -> None:
    """answers: whether each is to be forgotten. Those that change something are one batch of events."""
    now, batch, before = time.time(), store.events.new_batch(), set(store.answers.keeps())
    before |= {Kept(one.subject, one.kind, one.folder) for one in before if one.kind == Keep.PAIR}
    store.answers.withdraw(one for one, forget in answers.items() if forget)
    store.answers.keep((one for one, forget in answers.items() if not forget), now)
    for one, forget in answers.items():
        is_message = one.kind == Keep.MESSAGE
        if is_message and (message := store.messages.number_of(one.subject)):
            store.findings.answer(message, one.folder, None if forget else False, now)
        if (one in before) == forget:
            change, detail = Change.FORGOT if forget else Change.KEPT, {} if is_message else {"what": one.subject}
            about = one.subject if is_message else ""
            store.events.add(
                Event(batch, now, Actor.MAILAUDIT, change, about, None, one.folder, {"keep": one.kind} | detail)
            )
    if rules := {one for one, forget in answers.items() if not forget and one.kind != Keep.MESSAGE}:
        _withdraw_covered_findings(store, rules)


def _withdraw_covered_findings(store: AccountStore, rules: set[Kept]) -> None:
    ids = {one.folder.path: one.id for one in store.folders.present()}
    for one in store.findings.open():
        envelope, other = one.finding.envelope, ids.get(one.finding.suggested or "", 0)
        sender = Kept(one.folder, Keep.SENDER, envelope.sender or envelope.sender_name)
        if rules & {sender, Kept(one.folder, Keep.PAIR, other), Kept(other, Keep.PAIR, one.folder)}:
            store.findings.withdraw(one.message, one.folder)


def _describe(store: AccountStore, keeps: Iterable[Kept]) -> list[Rule]:
    paths = store.folders.paths()
    return [
        Rule(
            kind,
            paths[folder],
            paths[what] if kind == Keep.PAIR else what[:ID_LENGTH] if kind == Keep.MESSAGE else what,
        )
        for folder, kind, what in keeps
    ]
