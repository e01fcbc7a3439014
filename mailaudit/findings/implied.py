"""What moves say about answers: a finding that is moved is answered, and keeps go with a folder's parts."""

from collections import defaultdict
from collections.abc import Sequence

from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.events import Actor, Change, Event
from mailaudit.store.folders import YOUNG_SECONDS, StoredFolder


def take_as_answers(store: AccountStore, moves: Sequence[Event]) -> None:
    """A finding that was moved is accepted, and fine where it went. One put back is open; one moved back, rejected."""
    if not moves:
        return
    now_is, findings, now = store.folders.successors(), store.findings, moves[-1].at
    withdrawn, implied, meant = [], [], []
    for move in moves:
        message = store.messages.number_of(move.fingerprint)
        if not (message and move.source and move.target) or move.actor == Actor.AUTOMATIC or "unseen" in move.detail:
            continue
        source, target = now_is[move.source], now_is[move.target]
        left, came = (StoredAnswer(folder, AnswerKind.MESSAGE, move.fingerprint) for folder in (source, target))
        is_back = findings.outcome_of(message, target) == "accepted"
        if source != target and (is_back or move.kind == Change.PUT_BACK):
            withdrawn.append(left)
        if is_back:
            findings.answer(message, target, None if move.kind == Change.PUT_BACK else False, now)
            meant += [came] if move.kind == Change.MOVED else []
        elif move.kind == Change.MOVED and findings.outcome_of(message, move.source) == "open":
            findings.answer(message, move.source, True, now)
            implied.append(came)
    store.answers.withdraw(withdrawn, only_implied=True)
    store.answers.keep(implied, now, implied=True)
    store.answers.keep(meant, now)
    _carry_keeps(store, [move for move in moves if move.kind == Change.MOVED])


def call_off_answers(store: AccountStore, moves: Sequence[Event]) -> None:
    """These moves have turned out to be copies."""
    for target, at in {(move.target or 0, move.at) for move in moves}:
        store.answers.withdraw_implied(target, at)
    store.answers.hand_back(
        (StoredAnswer(move.target or 0, AnswerKind.MESSAGE, move.fingerprint), move.source or 0, move.at)
        for move in moves
    )
    for move in moves:
        message = store.messages.number_of(move.fingerprint) or 0
        if store.findings.outcome_of(message, move.source or 0) == "accepted":
            store.findings.answer(message, move.source or 0, None, move.at)


def follow_emptied_folder(store: AccountStore, gone: StoredFolder) -> None:
    """Its mail was moved out first, and the folder deleted later."""
    if not (gone.lost or gone.successor):
        _carry_keeps(store, store.events.moves_from(gone.id))


def _carry_keeps(store: AccountStore, moves: Sequence[Event]) -> None:
    folders, now_is = store.folders.ever(), store.folders.successors()
    parts = defaultdict(list)
    for move in moves:
        source, target = folders[move.source or 0], folders[now_is[move.target or 0]]
        if not source.present or move.at - target.born < YOUNG_SECONDS:
            parts[source, target].append(move)
    given = defaultdict(list)
    for answer in store.answers.as_stored() if parts else ():
        given[now_is[answer.folder]].append(answer)
        if answer.kind == AnswerKind.PAIR:
            given[now_is[answer.subject]].append(StoredAnswer(answer.subject, AnswerKind.PAIR, answer.folder))
    for (source, target), part in parts.items():
        envelopes = [store.messages.named(move.fingerprint) for move in part]
        covered = {(AnswerKind.MESSAGE, envelope.fingerprint) for envelope in envelopes}
        covered |= {(AnswerKind.SENDER, envelope.sender or envelope.sender_name) for envelope in envelopes}
        is_most_of_it = 2 * len(part) > store.mirror.size_of(target.id)
        keeps = [
            answer
            for answer in given[now_is[source.id]]
            if now_is[answer.folder] != target.id
            and ((answer.kind, answer.subject) in covered or (answer.kind == AnswerKind.PAIR and is_most_of_it))
        ]
        # A folder that is still there keeps its own, for mail that comes back.
        going = {answer for answer in keeps if answer.kind == AnswerKind.MESSAGE and not source.present}
        store.answers.hand_over((answer, target.id) for answer in going)
        store.answers.keep(
            [answer._replace(folder=target.id) for answer in keeps if answer not in going], part[-1].at, implied=True
        )
