"""Imitations of the big providers, played by a proxy in front of Dovecot."""

import re
import time
import zlib
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from mailaudit.jobs.sync import fetch
from mailaudit.jobs.sync import run as sync
from mailaudit.sources.imap import source
from mailaudit.store.account import open_account
from support.mail import raw
from support.proxy import Cut

BODY = rb"BODY\.PEEK\[\]"


def advertising(extra, response):
    return re.sub(rb"(CAPABILITY IMAP4rev1)", rb"\1 " + extra, response)


@pytest.fixture
def gmail(user, proxy):
    """Messages have an id across labels, and a label is a set: giving one twice gives it once."""
    user.add("[Gmail]/All Mail")
    user.add("[Gmail]/Wichtig")
    by_subject = b"BODY.PEEK[HEADER.FIELDS (SUBJECT)]"

    def rewrite(command, response):
        if b"X-GM-MSGID" in command:
            response = re.sub(
                rb"(?s)BODY\[HEADER.*\r\n\r\n", lambda head: b"X-GM-MSGID %d" % (2**63 + zlib.crc32(head[0])), response
            )
        if re.match(rb"UID (MOVE|COPY)", command) and response[:1] != b"*":
            for label, messages in user.contents().items():
                heads = [head for _, _, head in messages.values()]
                if repeats := [uid for at, uid in enumerate(messages) if heads[at] in heads[:at]]:
                    user.delete(label, "UID", ",".join(map(str, repeats)))
        for name, flag in ((b"All Mail", rb"\\All"), (b"Wichtig", rb"\\Important")):
            response = re.sub(rb"(\* LIST \()(.*%s)" % name, rb"\1%s \2" % flag, response)
        return advertising(b"X-GM-EXT-1", response)

    proxy.alter, proxy.rewrite = lambda command: command.replace(b"X-GM-MSGID", by_subject), rewrite

    def label(message, *labels):
        for name in (*labels, "[Gmail]/All Mail"):
            user.add(name, message, arrived=datetime(2024, 3, 1, tzinfo=UTC))

    return label


def test_gmail_downloads_each_message_once(gmail, remote, proxy):
    gmail(raw("no id", Message_ID=None), "A", "B", "[Gmail]/Wichtig")
    assert (remote.sync()["fetched"], len(proxy.sent(BODY))) == (1, 1)
    assert remote.mirror() == {"INBOX": [], "A": ["no id"], "B": ["no id"]}
    assert [row["folder"] for row in remote.rows("folders") if row["role"] == "topic"] == ["A", "B"]


@pytest.mark.parametrize("labels", [["A", "To-do"], ["A", "B", "To-do"]], ids=["new label", "had it already"])
def test_gmail_moves_and_undo_keep_the_other_labels(gmail, remote, user, labels):
    user.add("B")
    gmail(raw("x"), *labels)
    remote.sync()
    before = user.without_uids()
    remote.rows("move", remote.id_of("x"), "--from", "A", "--to", "B")
    assert {label: len(mail) for label, mail in user.contents().items() if mail} == {
        "B": 1,
        "To-do": 1,
        "[Gmail]/All Mail": 1,
    }
    remote.rows("undo")
    assert user.without_uids() == before


def test_gmail_stops_short_of_the_daily_limit_and_goes_on_the_next_day(gmail, remote, proxy, monkeypatch):
    monkeypatch.setattr(source, "GMAIL_BYTES_A_DAY", 100)
    monkeypatch.setattr(fetch, "BATCH", 2)
    for number in range(3):
        gmail(raw(f"m{number}"), "A")
    assert [(one["fetched"], one["postponed"]) for one in (remote.sync(), remote.sync())] == [(2, 1), (0, 1)]
    with open_account(remote.state, "work") as store:
        store.notes.put("downloaded", [store.notes.get("downloaded")[0] - 90_000, 500])
    assert remote.sync()["fetched"] == 1

    def lock_out(tag, command):
        raise Cut(b"* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.\r\n")

    proxy.answer = lock_out
    assert "Run again tomorrow" in remote.run("sync").err


def as_microsoft(command, response):
    return re.sub(rb" (CONDSTORE|QRESYNC)", b"", response).replace(b"Dovecot", b"The Microsoft Exchange IMAP4 service")


@pytest.mark.parametrize("status", [b"NO", b"BAD"])
def test_microsoft_throttling_is_waited_out(remote, user, proxy, monkeypatch, status):
    user.add("A", *(raw(f"m{number}") for number in range(8)))
    pauses = []
    monkeypatch.setattr(sync, "time", SimpleNamespace(time=time.time, sleep=pauses.append))

    def throttle(tag, command):
        if re.search(BODY, command) and len(pauses) < 2:
            return b"%s %s Request is throttled. Suggested Backoff Time: 45000 milliseconds\r\n" % (tag, status)
        return None

    proxy.answer, proxy.rewrite = throttle, as_microsoft
    assert (remote.sync()["fetched"], pauses, len(proxy.sent(BODY)), proxy.sent(rb"MODSEQ")) == (8, [45, 45], 3, [])


def test_microsofts_calendar_and_contacts_are_no_topics(remote, user, proxy):
    for name in ("Calendar", "Kontakte/Firma", "Tax"):
        user.add(name, raw())
    user.add("Kalendarz", raw("Retrieval using the IMAP4 protocol failed for the following message: 1"))
    assert len([row for row in remote.rows("folders") if row["role"] == "topic"]) == 3
    proxy.rewrite = as_microsoft
    assert [row["folder"] for row in remote.rows("folders") if row["role"] == "topic"] == ["Tax"]


def test_mail_that_slides_out_of_yahoos_window_is_not_taken_for_deleted(remote, user, proxy):
    user.add("A", raw("oldest"), raw("deleted"), raw("kept"), raw("deleted later"))
    remote.sync()
    shown = [3, *range(5, 10_004)]

    def window(tag, command):
        if asked := re.match(rb"UID SEARCH (\d+):(\d+) (\w+)", command):
            assert int(asked[2]) - int(asked[1]) < 1000
            uids = shown[int(asked[1]) - 1 : int(asked[2])] if asked[3] == b"ALL" else []
            return b"* SEARCH %s\r\n%s OK done\r\n" % (" ".join(map(str, uids)).encode(), tag)
        return None

    user.add("A", raw("newest"))
    proxy.answer = window
    proxy.rewrite = lambda command, response: advertising(
        b"MESSAGELIMIT=1000", response.replace(b"* 5 EXISTS", b"* 10000 EXISTS")
    )
    remote.sync()
    assert remote.mirror()["A"] == ["deleted", "kept", "newest", "oldest"]


def test_proton_bridges_own_certificate_and_labels(configure, user, tmp_path):
    for name in ("Folders/Tax", "Labels/Red"):
        user.add(name, raw())
    pinned = {"host": "127.0.0.1", "port": user.server.plain_port, "security": "starttls"}
    proton = configure(user.section(tmp_path, ca_file=str(user.server.certificates.cert_file), **pinned))
    assert [row["folder"] for row in proton.rows("folders") if row["role"] == "topic"] == ["Folders/Tax"]
