"""What the daemon's watching costs in sign-ins, and how it heals."""

import threading
import time
from contextlib import closing

import pytest
import watchfiles

from mailaudit.accounts.workspace import configured_accounts
from mailaudit.config import Account, load_config
from mailaudit.server.daemon import model_host
from mailaudit.sources.imap import kept, watch
from mailaudit.sources.local import watch as disk
from mailaudit.sources.local.source import LocalSource
from mailaudit.sources.opening import open_mover, open_source
from mailaudit.sources.outline import outline
from support.mail import deliver, raw
from support.server import wait_until


@pytest.fixture
def account(remote):
    return configured_accounts(load_config(remote.options[1]))["work"]


def test_the_daemon_signs_in_twice_whatever_happens_and_again_after_a_cut(configure, user, proxy, tmp_path):
    user.add("INBOX", raw("first"))
    # A sync each second stands for those of many quiet hours.
    remote = configure(
        user.section(tmp_path, port=proxy.port)
        + '[schedule]\nsync_minutes = 0.02\n[digest]\ndeliver = "none"\n[bridge]\nenabled = false\n'
    )
    with remote.daemon():
        wait_until(lambda: proxy.sent(b"IDLE") and remote.status()["last_audit"], "it has settled")
        user.flag("INBOX", b"\\Seen")
        user.add("INBOX", raw("second"))
        wait_until(lambda: len(remote.mirror()["INBOX"]) == 2, "it has synced")
        user.flag("INBOX", b"\\Flagged")
        wait_until(lambda: len(proxy.sent(b"NOOP")) >= 4, "it has synced again and again")
        assert len(proxy.sent(b"LOGIN")) == 2
        proxy.drop_connections()
        user.add("INBOX", raw("third"))
        wait_until(lambda: len(remote.mirror()["INBOX"]) == 3 and len(proxy.sent(b"NOTIFY")) == 2, "it has healed")
        wait_until(lambda: remote.status()["ok"], "all is well")
        assert len(proxy.sent(b"LOGIN")) == 4


def count_in_the_inbox(account, connection):
    with open_source(account, {}, connection) as source:
        [inbox] = source.folders()
        status, keys = source.status(inbox), source.listing(inbox).keys
        assert status.messages == len(keys)
        return len(keys)


@pytest.mark.parametrize("mishap", ["cut", "suspend", "age"])
def test_a_kept_connection_that_is_of_no_use_is_replaced(account, user, proxy, monkeypatch, mishap):
    with closing(kept.KeptConnection(account)) as connection:
        assert count_in_the_inbox(account, connection) == 0
        user.add("INBOX", raw())
        assert (count_in_the_inbox(account, connection), len(proxy.sent(b"LOGIN"))) == (1, 1)
        monkeypatch.setattr(kept, "ANSWER_SECONDS", 0.1)
        {
            "cut": proxy.drop_connections,
            "suspend": proxy.mute_connections,
            "age": lambda: monkeypatch.setattr(kept, "OLDEST_SECONDS", 0),
        }[mishap]()
        assert (count_in_the_inbox(account, connection), len(proxy.sent(b"LOGIN"))) == (1, 2)


@pytest.mark.parametrize("has_unselect", [True, False])
def test_one_connection_is_kept_alive_and_leaving_a_folder_expunges_nothing(
    account, user, proxy, monkeypatch, has_unselect
):
    proxy.always = lambda line: line if has_unselect else line.replace(b" UNSELECT", b"")
    user.add("INBOX", raw("marked"), flags=[b"\\Deleted"])
    monkeypatch.setattr(kept, "KEEP_ALIVE_SECONDS", 0.05)
    with closing(kept.KeptConnection(account)) as connection:
        with connection.borrow() as client, open_mover(account, connection):
            client.select_folder("INBOX")
        wait_until(lambda: len(proxy.sent(b"NOOP")) > 2 and proxy.sent(b"LOGOUT"), "one is kept and one is closed")
        assert (len(proxy.sent(b"LOGOUT")), bool(proxy.sent(b"UNSELECT"))) == (1, has_unselect)
    wait_until(lambda: len(proxy.sent(b"LOGOUT")) == 2, "both are closed")
    assert user.subjects()["INBOX"] == ["marked"]


def test_notify_tells_of_a_drag_long_before_the_counts_are_due(account, user, monkeypatch):
    user.add("Tax", raw())
    user.add("Choir", raw())
    monkeypatch.setattr(watch, "SETTLE_SECONDS", 0.05)
    with closing(watch.mailbox_events(account, every=50)) as events:
        assert next(events)
        user.move("Tax", "Choir")
        began = time.monotonic()
        assert any(events) and time.monotonic() - began < 25


@pytest.mark.parametrize("mishap", ["drop_connections", "mute_connections"])
def test_a_watch_that_has_lasted_is_renewed_without_a_failure(account, proxy, monkeypatch, mishap):
    monkeypatch.setattr(watch, "LASTING_SECONDS", 0)
    with closing(watch.mailbox_events(account.model_copy(update={"timeout": 1}), every=0.01)) as events:
        assert next(events) and not next(events)
        getattr(proxy, mishap)()
        assert any(events) and len(proxy.sent(b"EXAMINE")) == 2


@pytest.mark.parametrize("kind", ["Maildir", "mbox", "no events"])
def test_a_change_on_disk_is_seen_and_reading_is_none(mail, monkeypatch, kind):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached")

    def add_mail():
        if kind == "mbox":
            (mail / "next").write_bytes(b"From a@b Thu Jan  1 00:00:00 2026\n" + raw())
            (mail / "next").replace(root)
        else:
            deliver(root / "Tax", raw())

    def look():
        looks.append(outline(LocalSource(root), Account(mailbox=root)))
        return looks[-1]

    def follow():
        for _ in disk.disk_changes(root, look, stop, every=0.05 if kind == "no events" else 600):
            told.append(looks[-1])

    root, stop, looks, told = mail / "Inbox" if kind == "mbox" else mail, threading.Event(), [], []
    monkeypatch.setattr(disk, "STEP_MS", 20)
    if kind == "no events":
        monkeypatch.setattr(watchfiles, "watch", refuse)
    add_mail()
    (following := threading.Thread(target=follow)).start()
    try:
        wait_until(lambda: told and "" not in told[-1].values(), "it has looked")
        before, count = told[:], len(looks)
        assert [path.read_bytes() for path in mail.rglob("*") if path.is_file()]
        time.sleep(0.2)
        assert told == before and (kind == "no events" or len(looks) == count)
        add_mail()
        wait_until(lambda: told != before, "it tells", 20)
    finally:
        stop.set()
        following.join()


def test_a_stopping_daemon_waits_for_the_thread_that_builds_the_model(monkeypatch):
    building, built = threading.Event(), threading.Event()
    monkeypatch.setattr(model_host.ModelHost, "catch_up", lambda host: (building.set(), built.wait()))
    host = model_host.ModelHost(None)
    building.wait()
    host.retire()
    assert not host.has_finished(0.05)
    built.set()
    assert host.has_finished(30)
