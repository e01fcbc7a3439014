"""The user's word that something is fine where it is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mailaudit.accounts.lookup import folder_named
from mailaudit.errors import UsageError
from mailaudit.findings.answer import Answer, Cover
from mailaudit.findings.stored import Reported, unanswered
from mailaudit.mail.message import ID_LENGTH
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.views.row import in_account


def keep(store: AccountStore, messages: Sequence[int], kind: AnswerKind, *, forget: bool = False) -> list[Answer]:
    """Keep these messages, or their senders, in their folders; or the pairs of folders that they are findings about."""
    with store.transaction():
        rules, alongside = _rules_for(store, messages, kind)
        # A rule that stands already covers its messages, and must not leave their keeps behind when it goes.
        alongside = [] if not forget and set(rules) <= set(store.answers.rules()) else alongside
        return _describe(store, rules, _answer(store, dict.fromkeys(rules + alongside, forget)))


def covers(store: AccountStore, messages: Sequence[int], kind: AnswerKind) -> list[Cover]:
    """What `keep` would come to. It changes nothing."""
    with store.transaction(write=False):
        rules, reported = _rules_for(store, messages, kind)[0], _open_by_rule(store)
        return [
            Cover(rule, _reach(store, one), tuple(found.finding.envelope for found in reported[one]))
            for one, rule in zip(rules, _describe(store, rules), strict=True)
        ]


def drop(store: AccountStore, rules: Iterable[Answer]) -> list[Answer]:
    """Those that are not in force are passed over."""
    with store.transaction():
        given, unwanted = store.answers.keeps(), set(in_account(store.name, rules))
        chosen = [one for one, rule in zip(given, _describe(store, given), strict=True) if rule in unwanted]
        return _describe(store, chosen, _answer(store, dict.fromkeys(chosen, True)))


def keep_folders(store: AccountStore, paths: tuple[str, str], *, forget: bool = False) -> list[Answer]:
    first, second = (folder_named(store, path).id for path in paths)
    rule = StoredAnswer(first, AnswerKind.PAIR, second)
    with store.transaction():
        return _describe(store, [rule], _answer(store, {rule: forget}))


def take_back(store: AccountStore, events: Sequence[Event], *, dry_run: bool) -> list[Answer]:
    """Undoes a batch of answers."""
    now_is, answers = store.folders.successors(), {}
    for event in events:
        kind, what = AnswerKind(event.detail["keep"]), event.detail.get("what", event.fingerprint)
        kept = StoredAnswer(now_is[event.target or 0], kind, now_is[what] if kind == AnswerKind.PAIR else what)
        answers[kept] = event.kind == Change.KEPT
    if dry_run:
        return _describe(store, answers)
    with store.transaction():
        for event in events:
            store.events.set_state(event.id, State.UNDONE)
        return _describe(store, answers, _answer(store, answers))


def answers_given(store: AccountStore) -> list[Answer]:
    return _describe(store, store.answers.keeps())


def _rules_for(
    store: AccountStore, messages: Sequence[int], kind: AnswerKind
) -> tuple[list[StoredAnswer], list[StoredAnswer]]:
    """The answers that are asked for, and the keeps of the messages themselves, which go with them."""
    rules, alongside = [], []
    now_is, bins = store.folders.successors(), {one.id for one in store.folders.trash()}
    for message, envelope in zip(messages, store.messages.envelopes(messages), strict=True):
        if not (folders := store.mirror.folders_holding([message])):
            raise UsageError(f"{envelope.id} is no longer in any folder.")
        subject: str | int = envelope.fingerprint
        if kind == AnswerKind.SENDER:
            subject = envelope.sender or envelope.sender_name
        elif kind == AnswerKind.PAIR:
            if not (other := store.findings.suggestion_for(message)):
                raise UsageError(f"{envelope.id} is not reported as misfiled. Name the folders with --folders A B.")
            subject = now_is[other]
        rules += [StoredAnswer(folder, kind, subject) for folder in folders]
        alongside += [StoredAnswer(folder, AnswerKind.MESSAGE, envelope.fingerprint) for folder in folders]
        # The trash is emptied, and an answer about its messages alone would go with them.
        rules += [
            StoredAnswer(folder, AnswerKind.SENDER, envelope.origin)
            for folder in folders & bins
            if kind == AnswerKind.MESSAGE
        ]
    return list(dict.fromkeys(rules)), alongside


def _reach(store: AccountStore, rule: StoredAnswer) -> int:
    if rule.kind == AnswerKind.PAIR:
        return store.mirror.size_of(rule.folder) + store.mirror.size_of(rule.subject)
    return store.mirror.count_from(rule.subject, rule.folder) if rule.kind == AnswerKind.SENDER else 1


def _answer(store: AccountStore, answers: dict[StoredAnswer, bool]) -> int | None:
    """answers: whether each is to be forgotten. Those that change something are one batch, which it returns."""
    now, batch, before = store.now(), store.events.new_batch(), set(store.answers.keeps())
    before |= {StoredAnswer(one.subject, one.kind, one.folder) for one in before if one.kind == AnswerKind.PAIR}
    dropped = [rule for rule, forget in answers.items() if forget and rule.kind != AnswerKind.MESSAGE]
    answers = dict.fromkeys((single for rule in dropped for single in _made_from(store, rule)), True) | answers
    store.answers.withdraw(one for one, forget in answers.items() if forget)
    store.answers.keep((one for one, forget in answers.items() if not forget), now)
    for one, forget in answers.items():
        is_message = one.kind == AnswerKind.MESSAGE
        if is_message and (message := store.messages.number_of(one.subject)):
            store.findings.answer(message, one.folder, None if forget else False, now)
        if (one in before) == forget:
            change, detail = Change.FORGOT if forget else Change.KEPT, {} if is_message else {"what": one.subject}
            about = one.subject if is_message else ""
            store.events.add(
                Event(batch, now, Actor.MAILAUDIT, change, about, None, one.folder, {"keep": one.kind} | detail)
            )
    if rules := [one for one in answers if one.kind != AnswerKind.MESSAGE]:
        if any(answers[one] for one in rules):
            store.findings.reopen_withdrawn()
        reported = _open_by_rule(store)
        for covered in (one for rule in store.answers.rules() for one in reported[rule]):
            store.findings.withdraw(covered.message, covered.folder, now)
    return batch if any((one in before) == forget for one, forget in answers.items()) else None


def _made_from(store: AccountStore, rule: StoredAnswer) -> list[StoredAnswer]:
    """The keeps of the messages that a rule was made from, which go when it goes."""
    singles = store.answers.given_with(rule)
    if rule.kind == AnswerKind.PAIR:
        return singles
    senders = (store.messages.named(single.subject) for single in singles)
    return [
        single
        for single, envelope in zip(singles, senders, strict=True)
        if rule.subject in (envelope.origin, envelope.sender or envelope.sender_name)
    ]


def _open_by_rule(store: AccountStore) -> defaultdict[StoredAnswer, list[Reported]]:
    """The open findings, under each answer that would settle them."""
    ids, found = {one.folder.path: one.id for one in store.folders.present()}, defaultdict(list)
    for one in unanswered(store):
        envelope, other = one.finding.envelope, ids.get(one.finding.suggested or "", 0)
        for rule in (
            StoredAnswer(one.folder, AnswerKind.MESSAGE, envelope.fingerprint),
            StoredAnswer(one.folder, AnswerKind.SENDER, envelope.sender or envelope.sender_name),
            StoredAnswer(one.folder, AnswerKind.PAIR, other),
            StoredAnswer(other, AnswerKind.PAIR, one.folder),
        ):
            found[rule].append(one)
    return found


def _describe(store: AccountStore, keeps: Iterable[StoredAnswer], batch: int | None = None) -> list[Answer]:
    paths = store.folders.paths()
    return [
        Answer(
            kind,
            paths[folder],
            paths[what] if kind == AnswerKind.PAIR else what[:ID_LENGTH] if kind == AnswerKind.MESSAGE else what,
            batch,
            account=store.name,
        )
        for folder, kind, what in keeps
    ]
