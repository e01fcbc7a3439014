"""The user's answers: "it is fine there", and moves made in any client."""

import time
from collections.abc import Iterable
from typing import Any

from mailaudit.domain import ID_LENGTH, Keep, Rule
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.store.account import AccountStore


def note_moves(store: AccountStore, now: float) -> None:
    """After a sync. A finding that was moved is accepted, and fine where it went; one moved back is rejected."""
    with store.transaction():
        store.findings.follow_renames()
        for back in (False, True):
            for message, folder in store.findings.moved(back=back):
                if holders := store.mirror.folders_holding([message]):
                    store.findings.answer(message, folder, not back, now)
                    _keep_message(store, message, [folder] if back else holders, now)


def keep(store: AccountStore, messages: Iterable[int], kind: Keep, *, forget: bool = False) -> list[Rule]:
    """Keep these messages, or their senders, in their folders; or the pairs of folders that they are findings about."""
    now, rules = time.time(), []
    with store.transaction():
        for message in messages:
            [envelope], folders = store.messages.envelopes([message]), store.mirror.folders_holding([message])
            if not folders:
                raise UsageError(f"{envelope.id} is no longer in any folder.")
            subject: str | int = envelope.fingerprint
            if kind == Keep.SENDER:
                subject = envelope.sender or envelope.sender_name
            elif kind == Keep.PAIR:
                if not (other := store.findings.suggestion_for(message)):
                    raise UsageError(f"{envelope.id} is not reported as misfiled. Name the folders with --folders A B.")
                subject = store.mirror.successors()[other]
            for folder in folders:
                rules.append((folder, kind, subject))
                store.findings.answer(message, folder, None if forget else False, now)
                if not forget and kind != Keep.MESSAGE:
                    _keep_message(store, message, [folder], now)
                elif forget:
                    _withdraw(store, folder, Keep.MESSAGE, envelope.fingerprint)
        return _apply_rules(store, list(dict.fromkeys(rules)), forget=forget)


def keep_folders(store: AccountStore, paths: tuple[str, str], *, forget: bool = False) -> list[Rule]:
    first, second = (folder_named(store, path).id for path in paths)
    return _apply_rules(store, [(first, Keep.PAIR, second)], forget=forget)


def rules_given(store: AccountStore) -> list[Rule]:
    return _describe(store, store.answers.keeps())


def _apply_rules(store: AccountStore, rules: list[tuple[int, Keep, Any]], *, forget: bool) -> list[Rule]:
    with store.transaction():
        reported, paths = store.findings.open(), store.mirror.paths()
        for folder, kind, subject in rules:
            if forget:
                _withdraw(store, folder, kind, subject)
                continue
            store.answers.keep(folder, kind, subject, time.time())
            for one in reported:
                finding = one.finding
                by_sender = one.folder == folder and subject == (
                    finding.envelope.sender or finding.envelope.sender_name
                )
                if by_sender or (
                    kind == Keep.PAIR and {finding.folder, finding.suggested} == {paths[folder], paths[subject]}
                ):
                    store.findings.withdraw(one.message, one.folder)
        return _describe(store, rules)


def _describe(store: AccountStore, rules: Iterable[tuple[int, Keep, Any]]) -> list[Rule]:
    paths = store.mirror.paths()
    return [
        Rule(
            kind,
            paths[folder],
            paths[subject] if kind == Keep.PAIR else subject[:ID_LENGTH] if kind == Keep.MESSAGE else subject,
        )
        for folder, kind, subject in rules
    ]


def _keep_message(store: AccountStore, message: int, folders: Iterable[int], now: float) -> None:
    for folder in folders:
        store.answers.keep(folder, Keep.MESSAGE, store.messages.envelopes([message])[0].fingerprint, now)


def _withdraw(store: AccountStore, folder: int, kind: Keep, subject: Any) -> None:
    """Under whatever names the folders had when it was given, and a pair in either order."""
    successors = store.mirror.successors()
    for then, stored_kind, stored in store.answers.keeps():
        same = (
            {successors[then], successors[stored]} == {folder, subject}
            if stored_kind == Keep.PAIR
            else (successors[then], stored) == (folder, subject)
        )
        if same and stored_kind == kind:
            store.answers.withdraw(then, kind, stored)
