"""Mail that an older reader stored is read again, and keeps its id and its answers."""

import re
import sqlite3
from contextlib import closing

import pytest

from mailaudit.mail.reader import read_message
from mailaudit.sources.imap.source import ImapSource
from mailaudit.store.account import open_account
from mailaudit.store.cache import Cache
from mailaudit.store.database import open_database
from mailaudit.store.texts import Texts
from mailaudit.store.upgrade.queued import reread
from released import frozen
from support.command import Installation
from support.mail import deliver, raw
from support.proxy import Cut
from support.wrapped import tnef, with_winmail

BODIES = rb"BODY\.PEEK\[\]"
HEAD = b"From: ann@example.org\r\nMessage-ID: <%d@example.net>\r\n"
# Each message, and what format 4's reader made of its text.
MISREAD = {
    HEAD % 1 + "\r\nDie Gebühr für März ist überwiesen.".encode("latin-1"): "Die Geb\ufffdhr f\ufffdr M\ufffdrz",
    HEAD % 2 + b"Content-Type: text/plain; charset=us-ascii\r\n\r\n" + "Grüße".encode(): "GrÃ¼ÃŸe",
    HEAD % 3 + b"lost fold\r\nSubject: Ladder\r\n\r\nText": "lost fold\nSubject: Ladder\n\nText",
    with_winmail(tnef(text="Inside.")): "",
}
UNTIDY = {raw(text="Strom\xadrechnung"): "Strom\xadrechnung"}


def stored(installation):
    with open_database(installation.state) as db:
        rows = dict(db.execute("SELECT id, fingerprint FROM messages"))
        return dict(zip(rows.values(), Texts(db).read(list(rows)), strict=True))


@pytest.fixture
def right(remote, user):
    """The texts as they should be. The state holds them as an upgrade finds them."""
    for case in (*MISREAD, *UNTIDY, raw(text="Plain.")):
        user.add("Home", case)
    remote.sync()
    texts = stored(remote)
    with open_database(remote.state) as db:
        for item, text in (MISREAD | UNTIDY).items():
            query = "SELECT id FROM messages WHERE fingerprint = ?"
            [number] = db.execute(query, (read_message(item).envelope.fingerprint,)).fetchone()
            Texts(db).replace(number, text)
        db.execute("UPDATE messages SET subject = '' WHERE subject = 'Ladder'")
        db.execute("INSERT INTO rereads SELECT id, account, NULL FROM messages")
    assert stored(remote) != texts
    return texts


def test_only_what_was_misread_is_fetched_and_its_answers_stay(right, remote, user, proxy, monkeypatch):
    monkeypatch.setattr(reread, "FETCHED_PER_SYNC", 3)
    remote.run("keep", *(case[:12] for case in right))
    before = remote.rows("keep", "--list"), remote.rows("history"), user.contents(), len(proxy.sent(BODIES))
    assert "better" not in remote.run("sync").err
    assert "read 5 stored messages better" in remote.run("sync").err
    assert stored(remote) == right
    fetches = proxy.sent(BODIES)[before[3] :]
    assert sum(command.count(b",") + 1 for command in fetches) == len(MISREAD)
    remote.sync()
    assert len(proxy.sent(BODIES)) == before[3] + len(fetches)
    assert ([row["what"] for row in remote.rows("keep", "--list")], user.contents()) == (
        [row["what"] for row in before[0]],
        before[2],
    )
    assert len(remote.rows("history")) == len(before[1])


def test_a_server_that_locks_us_out_meanwhile_fails_no_sync(right, remote, proxy):
    def lock_out(tag, command):
        if b"BODY.PEEK[]" in command:
            raise Cut(b"* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.\r\n")

    proxy.answer = lock_out
    outcome = remote.run("sync")
    assert (outcome.code, "has to wait" in outcome.err) == (0, True)
    proxy.reset()
    remote.sync()
    assert stored(remote) == right


def test_it_leaves_half_of_a_daily_limit_to_new_mail(right, remote, proxy, monkeypatch):
    monkeypatch.setattr(ImapSource, "bytes_a_day", property(lambda _: 100, lambda *_: None), raising=False)
    monkeypatch.setattr(reread, "_BATCH", 1)
    before = len(proxy.sent(BODIES))
    remote.sync()
    remote.sync()
    assert len(proxy.sent(BODIES)) == before + 1


def facts_of_caches(installation):
    with open_account(installation.state, "work") as store:
        return [Cache(store.caches / name).load().facts for name in ("audit-weights", "beliefs")]


def test_the_models_learn_the_better_text(right, remote, user, letters, monkeypatch):
    user.add_letters(letters[::5])
    with monkeypatch.context() as patch:
        patch.setattr(reread, "EXAMINED_PER_SYNC", 0)
        remote.run("audit")
    before = facts_of_caches(remote)
    assert "new fit" in remote.run("audit").err
    assert all(old != new for old, new in zip(before, facts_of_caches(remote), strict=True))
    assert "new fit" not in remote.run("audit").err


HEADERS = rb"BODY\.PEEK\[HEADER\]"
# Oldest first.
WITH_UNREAD_HEADERS = [
    HEAD % 11 + b"Date: 31 Dec 2021 23:30 -0800\r\n\r\nOne",
    HEAD % 12 + b"Date: 1 Mar 2022 10:00 +0000\r\nReply-To: bo@example.org\r\n\r\nTwo",
    HEAD % 13 + b"Date: 1 Apr 2022 10:00 +0000\r\nDuck-Original-From: cy@example.org\r\n\r\nThree",
    HEAD % 14 + b"Date: 1 May 2022 10:00 +0200\r\nX-Original-To: golf@example.org\r\n\r\nFour",
]


def envelopes(installation):
    """Oldest first, and how often the caches were outdated."""
    with open_database(installation.state) as db:
        name = db.value("SELECT name FROM accounts")
    with open_account(installation.state, name) as store:
        numbers = {message for message, _ in store.mirror.placements()}
        return sorted(store.messages.envelopes(numbers), key=lambda envelope: envelope.sent), store.messages.reading()


def as_after_an_upgrade(installation):
    """The envelopes as they should be."""
    installation.sync()
    right, _ = envelopes(installation)
    with closing(sqlite3.connect(installation.state / "mailaudit.db")) as db, db:
        db.execute("UPDATE messages SET writer = '', utc_offset = NULL, delivered_to = '', reply_to = ''")
        db.execute("INSERT INTO header_rereads SELECT id, account, 0, sent FROM messages")
    return right


def test_headers_are_read_again_newest_first_and_without_bodies(remote, user, proxy, monkeypatch):
    user.add("Home", *WITH_UNREAD_HEADERS[::-2])
    user.add("Work", *WITH_UNREAD_HEADERS[::2])
    right, bodies = as_after_an_upgrade(remote), len(proxy.sent(BODIES))
    before, _ = envelopes(remote)
    monkeypatch.setattr(reread, "HEADERS_PER_SYNC", 2)
    remote.sync()
    assert envelopes(remote) == (before[:2] + right[2:], 0)
    assert "headers of 4 stored messages" in remote.run("sync").err
    asked = len(proxy.sent(HEADERS))
    remote.sync()
    assert envelopes(remote) == (right, 1)
    assert (len(proxy.sent(BODIES)), len(proxy.sent(HEADERS))) == (bodies, asked)


def test_the_headers_of_mail_on_disk_are_read_again(local, mail):
    for message in WITH_UNREAD_HEADERS:
        deliver(mail / "Home", message)
    right = as_after_an_upgrade(local)
    local.sync()
    assert envelopes(local) == (right, 1)


def test_a_time_zone_outdates_nothing_unless_it_changes_the_year(remote, user):
    user.add("Home", HEAD % 1 + b"Date: 1 May 2022 10:00 +0200\r\n\r\nOne")
    # Its time of arrival stands in for its date.
    user.add("Home", HEAD % 2 + b"Date: 1 May 2097 10:00 +0200\r\n\r\nTwo")
    right = as_after_an_upgrade(remote)
    remote.sync()
    assert envelopes(remote) == (right, 0)
    assert [envelope.utc_offset for envelope in right] == [7200, None]


def test_headers_wait_for_a_server_that_locks_us_out(remote, user, proxy):
    def lock_out(tag, command):
        if re.search(HEADERS, command):
            raise Cut(b"* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.\r\n")

    user.add("Home", *WITH_UNREAD_HEADERS)
    right, proxy.answer = as_after_an_upgrade(remote), lock_out
    outcome = remote.run("sync")
    assert (outcome.code, "has to wait" in outcome.err) == (0, True)
    proxy.reset()
    remote.sync()
    assert envelopes(remote) == (right, 1)


def test_headers_count_towards_a_daily_limit(remote, user, proxy, monkeypatch):
    user.add("Home", *WITH_UNREAD_HEADERS)
    as_after_an_upgrade(remote)
    monkeypatch.setattr(ImapSource, "bytes_a_day", property(lambda _: 100, lambda *_: None), raising=False)
    monkeypatch.setattr(reread, "_BATCH", 1)
    remote.sync()
    remote.sync()
    assert len(proxy.sent(HEADERS)) == 1


@pytest.mark.parametrize("release", frozen.FORMATS, ids=lambda directory: directory.name)
def test_a_released_state_ends_with_the_envelopes_of_a_fresh_one(release, remote, user, proxy, tmp_path):
    frozen.thaw(release, remote.state, user)
    remote.sync()
    assert proxy.sent(HEADERS)
    assert not proxy.sent(BODIES)
    fresh = Installation(tmp_path / "fresh", *remote.options)
    fresh.sync()
    assert set(envelopes(remote)[0]) == set(envelopes(fresh)[0])
