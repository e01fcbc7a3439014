"""When filing by itself must stop."""

from math import comb

from mailaudit.accounts.labels import Labels
from mailaudit.config import Account, AutoFile
from mailaudit.filing.claim import filed_elsewhere
from mailaudit.filing.records import AutoFiling
from mailaudit.findings.last_word import corrections
from mailaudit.model.suggestion import MOST_WRONG
from mailaudit.store.account import AccountStore

DAY_SECONDS = 86400
# Of the latest so many: it stops once a kept promise would give that many corrections this rarely.
WINDOWS, BY_CHANCE, FEWEST_CORRECTIONS = (10, 50, 200), 0.02, 3


def filed_today(store: AccountStore, account: Account, now: float) -> int:
    latest = store.events.automatic_moves(account.auto_file_limit, by_rules=False)
    return sum(now - event.at < DAY_SECONDS for event in latest)


def broken_promise(store: AccountStore, account: Account) -> str:
    if account.auto_file != AutoFile.OFF and (stopped := store.records.get(AutoFiling).stopped):
        return (
            f"Filing by itself has stopped: you took back {stopped[0]} of the last {stopped[1]} that it filed. "
            "It has learnt from those. `mailaudit autofile --resume` starts it again."
        )
    return ""


def why_stopped(store: AccountStore, account: Account, now: float) -> str:
    if account.auto_file == AutoFile.OFF:
        return ""
    if why := filed_elsewhere(store) or broken_promise(store, account):
        return why
    if filed_today(store, account, now) >= account.auto_file_limit:
        return (
            f"Filing by itself has paused at its limit of {account.auto_file_limit} messages in 24 hours. "
            "New mail stays in the inbox meanwhile. `auto_file_limit` raises the limit."
        )
    return ""


def check_the_promise(store: AccountStore, labels: Labels) -> None:
    since = store.records.get(AutoFiling).judged_from
    numbers = [
        store.messages.number_of(event.fingerprint) or 0
        for event in store.events.automatic_moves(max(WINDOWS), by_rules=False)
        if event.at > since
    ]
    taken_back = corrections(store, labels, numbers)
    for latest in (numbers[-window:] for window in WINDOWS):
        wrong = len(taken_back.intersection(latest))
        if wrong >= FEWEST_CORRECTIONS and _at_least(wrong, len(latest)) < BY_CHANCE:
            with store.records.edit(AutoFiling) as filing:
                filing.stopped = filing.stopped or (wrong, len(latest))


def resume(store: AccountStore) -> None:
    with store.records.edit(AutoFiling) as filing:
        if filing.stopped:
            filing.stopped, filing.judged_from = None, store.now()


def _at_least(wrong: int, filed: int) -> float:
    return 1 - sum(comb(filed, k) * MOST_WRONG**k * (1 - MOST_WRONG) ** (filed - k) for k in range(wrong))
