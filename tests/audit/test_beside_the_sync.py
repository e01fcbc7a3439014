"""An audit holds up no move and no sync, and reports nothing that they have outdated."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.run import audit
from mailaudit.config import Account
from mailaudit.findings.keep import keep
from mailaudit.findings.stored import unanswered
from mailaudit.learning.build import build
from mailaudit.learning.online import up_to_date
from mailaudit.plans.move import Route, move
from mailaudit.store.answers import AnswerKind
from mailaudit.sync.run import sync
from support.mail import deliver, raw


@pytest.fixture
def work(mail, files, tmp_path):
    sync(work := Workspace("own", Account(mailbox=mail, writable=True), tmp_path / "state"))
    return work


@contextmanager
def paused(job, work, step):
    """The job waits at that step until the block ends. Yields its future."""
    reached, released = threading.Event(), threading.Event()

    @contextmanager
    def progress(description, total):
        if description == step:
            reached.set()
            assert released.wait(60), "what ran beside it was held up"
        yield lambda *steps: None

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job, replace(work, progress=progress))
        try:
            assert reached.wait(120)
            yield running
        finally:
            released.set()


def open_now(work):
    with work.store() as store:
        return {found.finding.envelope.message_id: found.finding for found in unanswered(store)}


def test_mail_is_moved_kept_and_synced_while_an_audit_runs(work, mail, letters):
    moved, kept, *others = (letter for letter in letters if letter.fault == "misfiled")
    renamed = next(letter for letter in others if letter.home not in (moved.home, moved.folder, kept.folder))
    with paused(audit, work, "Judging") as running, work.store() as store:
        [[first], [second]] = (store.messages.with_message_id(letter.message_id) for letter in (moved, kept))
        assert [result.problem for result in move(work, [Route(first)], moved.home)] == [""]
        keep(store, [second], AnswerKind.MESSAGE)
        (mail / renamed.home).rename(mail / "Renamed")
        deliver(mail / "INBOX", raw())
        assert sync(work).renamed == {renamed.home: "Renamed"}
    running.result()
    findings = open_now(work)
    assert {moved.message_id, kept.message_id}.isdisjoint(findings)
    assert findings[renamed.message_id].suggested == "Renamed"


def test_mail_that_comes_during_a_build_is_learnt(work, mail):
    def built(work):
        with work.store() as store:
            return build(store, work)

    with paused(built, work, "Learning the topics") as running:
        deliver(mail / "Travel", raw(Message_ID="<late@example.org>"))
        sync(work)
    running.result()
    with work.store() as store:
        assert set(store.messages.with_message_id("late@example.org")) < set(up_to_date(store, work).numbers.tolist())


def test_an_audit_drops_what_it_has_read_of_a_folder_that_is_excluded_meanwhile(work, letters, monkeypatch):
    monkeypatch.setattr("mailaudit.store.account.LEARNER_SECONDS", 0)
    stray = next(letter for letter in letters if letter.fault == "stray" and "dumpling" in letter.raw.decode())
    without = replace(work, account=Account(mailbox=work.account.mailbox, exclude=[stray.folder]))
    with paused(audit, work, "Judging") as running:
        assert "An audit is still reading" in sync(without).unforgotten
    assert running.result().findings and stray.message_id not in open_now(work)
    assert not sync(without).unforgotten
    assert [file for file in work.state.rglob("*") if file.is_file() and b"dumpling" in file.read_bytes()] == []
