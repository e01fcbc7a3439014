"""The user's word that something is fine where it is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mailaudit.accounts.lookup import folder_named
from mailaudit.errors import UsageError
from mailaudit.findings.answer import Answer, Cover
from mailaudit.findings.stored import Reported, unanswered
from mailaudit.mail.message import ID_LENGTH
from mailaudit.mishaps.mishap import Cause
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.views.row import in_account


def keep(store: AccountStore, messages: Sequence[int], kind: AnswerKind, *, forget: bool = False) -> list[Answer]:
    """Keep these messages, or their senders, in their folders; or the pairs of folders that they are findings about."""
    with store.transaction():
        asked, alongside = _answers_for(store, messages, kind)
        # A rule that stands already covers its messages, and must not leave their keeps behind when it goes.
        alongside = [] if not forget and set(asked) <= set(store.answers.rules()) else alongside
        return _describe(store, asked, _answer(store, dict.fromkeys(asked + alongside, forget)))


def covers(store: AccountStore, messages: Sequence[int], kind: AnswerKind) -> list[Cover]:
    """What `keep` would come to. It changes nothing."""
    with store.transaction(write=False):
        asked, reported = _answers_for(store, messages, kind)[0], _open_by_answer(store)
        return [
            Cover(answer, _reach(store, stored), tuple(found.finding.envelope for found in reported[stored]))
            for stored, answer in zip(asked, _describe(store, asked), strict=True)
        ]


def drop(store: AccountStore, asked: Iterable[Answer]) -> list[Answer]:
    """Those that are not in force are passed over."""
    with store.transaction():
        given, unwanted = store.answers.keeps(), set(in_account(store.name, asked))
        chosen = [stored for stored, answer in zip(given, _describe(store, given), strict=True) if answer in unwanted]
        return _describe(store, chosen, _answer(store, dict.fromkeys(chosen, True)))


def keep_folders(store: AccountStore, paths: tuple[str, str], *, forget: bool = False) -> list[Answer]:
    first, second = (folder_named(store, path).id for path in paths)
    answer = StoredAnswer(first, AnswerKind.PAIR, second)
    with store.transaction():
        return _describe(store, [answer], _answer(store, {answer: forget}))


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


def _answers_for(
    store: AccountStore, messages: Sequence[int], kind: AnswerKind
) -> tuple[list[StoredAnswer], list[StoredAnswer]]:
    """The answers that are asked for, and the keeps of the messages themselves, which go with them."""
    asked, alongside = [], []
    now_is, trash = store.folders.successors(), {folder.id for folder in store.folders.trash()}
    misdelivered = {member.message for member in store.mishaps.members() if member.cause == Cause.FILTER}
    for message, envelope in zip(messages, store.messages.envelopes(messages), strict=True):
        if not (folders := store.mirror.folders_holding([message])):
            raise UsageError(f"{envelope.id} is no longer in any folder.")
        subject: str | int = envelope.fingerprint
        if kind == AnswerKind.SENDER:
            if not (subject := envelope.sender or envelope.sender_name):
                raise UsageError(f"{envelope.id} names no sender. Keep the message itself.")
        elif kind == AnswerKind.PAIR:
            if not (other := store.findings.suggestion_for(message)):
                raise UsageError(f"{envelope.id} is not reported as misfiled. Name the folders with --folders A B.")
            subject = now_is[other]
        asked += [StoredAnswer(folder, kind, subject) for folder in folders]
        alongside += [StoredAnswer(folder, AnswerKind.MESSAGE, envelope.fingerprint) for folder in folders]
        # The trash is emptied, and an answer about its messages alone would go with them.
        asked += [
            StoredAnswer(folder, AnswerKind.SENDER, envelope.origin)
            for folder in folders & trash
            if kind == AnswerKind.MESSAGE and message in misdelivered
        ]
    return list(dict.fromkeys(asked)), alongside


def _reach(store: AccountStore, answer: StoredAnswer) -> int:
    if answer.kind == AnswerKind.PAIR:
        return store.mirror.size_of(answer.folder) + store.mirror.size_of(answer.subject)
    return store.mirror.count_from(answer.subject, answer.folder) if answer.kind == AnswerKind.SENDER else 1


def _answer(store: AccountStore, answers: dict[StoredAnswer, bool]) -> int | None:
    """answers: whether each is to be forgotten. Those that change something are one batch, which it returns."""
    now, batch, before = store.now(), store.events.new_batch(), set(store.answers.keeps())
    before |= {
        StoredAnswer(answer.subject, answer.kind, answer.folder) for answer in before if answer.kind == AnswerKind.PAIR
    }
    dropped = [answer for answer, forget in answers.items() if forget and answer.kind != AnswerKind.MESSAGE]
    answers = dict.fromkeys((single for answer in dropped for single in _made_from(store, answer)), True) | answers
    store.answers.withdraw(item for item, forget in answers.items() if forget)
    store.answers.keep((item for item, forget in answers.items() if not forget), now)
    for listed, forget in answers.items():
        is_message = listed.kind == AnswerKind.MESSAGE
        if is_message and (message := store.messages.number_of(listed.subject)):
            store.findings.answer(message, listed.folder, None if forget else False, now)
        if (listed in before) == forget:
            change, detail = Change.FORGOT if forget else Change.KEPT, {} if is_message else {"what": listed.subject}
            about = listed.subject if is_message else ""
            store.events.add(
                Event(batch, now, Actor.MAILAUDIT, change, about, None, listed.folder, {"keep": listed.kind} | detail)
            )
    if asked := [answer for answer in answers if answer.kind != AnswerKind.MESSAGE]:
        if any(answers[letter] for letter in asked):
            store.findings.reopen_withdrawn()
        reported = _open_by_answer(store)
        for covered in (found for answer in store.answers.rules() for found in reported[answer]):
            store.findings.withdraw(covered.message, covered.folder, now)
    return batch if any((item in before) == forget for item, forget in answers.items()) else None


def _made_from(store: AccountStore, answer: StoredAnswer) -> list[StoredAnswer]:
    """The keeps of the messages that a rule was made from, which go when it goes."""
    singles = store.answers.given_with(answer)
    if answer.kind == AnswerKind.PAIR:
        return singles
    senders = (store.messages.named(single.subject) for single in singles)
    return [
        single
        for single, envelope in zip(singles, senders, strict=True)
        if answer.subject in (envelope.origin, envelope.sender or envelope.sender_name)
    ]


def _open_by_answer(store: AccountStore) -> defaultdict[StoredAnswer, list[Reported]]:
    """The open findings, under each answer that would settle them."""
    ids, found = {folder.folder.path: folder.id for folder in store.folders.present()}, defaultdict(list)
    for reported in unanswered(store):
        envelope, other = reported.finding.envelope, ids.get(reported.finding.suggested or "", 0)
        for answer in (
            StoredAnswer(reported.folder, AnswerKind.MESSAGE, envelope.fingerprint),
            StoredAnswer(reported.folder, AnswerKind.SENDER, envelope.sender or envelope.sender_name),
            StoredAnswer(reported.folder, AnswerKind.PAIR, other),
            StoredAnswer(other, AnswerKind.PAIR, reported.folder),
        ):
            found[answer].append(reported)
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
