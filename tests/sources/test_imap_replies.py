"""Replies that servers really give, played by a proxy in front of Dovecot."""

import re

import pytest

from mailaudit.accounts.workspace import Workspace, configured_accounts
from mailaudit.config import load_config
from mailaudit.folders.folder import Folder
from mailaudit.mail.reader import read_message
from mailaudit.store.account import open_account
from support.mail import deliver, letter, raw
from support.wrapped import opaque_signed, tnef, with_winmail


@pytest.fixture
def synced(remote, user):
    user.add("A", raw("one"), raw("two"))
    remote.sync()
    user.add("A", raw("three"))
    return remote


@pytest.fixture
def source(remote, user):
    user.add("A", raw("one"))
    account = configured_accounts(load_config(remote.options[1]))["work"]
    with Workspace("work", account, remote.state).source() as opened:
        yield opened


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        (rb"LIST", b"%s NO try later"),
        (rb"LIST", b"%s OK nothing here"),
        (rb'STATUS "A"', b"%s NO try later"),
        (rb'EXAMINE "A"', b"%s NO try later"),
        (rb"UID SEARCH", b"%s NO try later"),
        (rb"UID SEARCH", b"%s OK no SEARCH line"),
        (rb"UID SEARCH", b"* ESEARCH UID ALL 1:4000000000\r\n%s OK done"),
        (rb"UID SEARCH", b"* SEARCH 1\r\n%s OK done"),
    ],
)
def test_a_failed_listing_is_not_an_empty_folder(synced, proxy, command, reply):
    proxy.answer = lambda tag, sent: reply % tag + b"\r\n" if re.match(command, sent) else None
    assert synced.run("sync").code == 1
    assert synced.mirror()["A"] == ["one", "two"]
    proxy.reset()
    assert synced.sync()["fetched"] == 1


def test_fetch_data_that_nobody_asked_for_is_ignored(synced, proxy):
    noise = b"* 3 FETCH (FLAGS (\\Deleted))\r\n* 1 FETCH (UID 1 FLAGS (\\Seen))\r\n* 9 FETCH (UID 99 FLAGS ())\r\n"
    proxy.rewrite = lambda command, response: noise + response if b"FETCH" in command else response
    synced.sync()
    assert synced.mirror()["A"] == ["one", "three", "two"]


def test_a_body_that_is_nil_is_asked_for_again_next_time(synced, proxy):
    proxy.rewrite = lambda command, response: re.sub(rb"(?s)(BODY\[\]<0>) \{.*", rb"\1 NIL)\r\n", response)
    assert synced.sync()["unavailable"] == 1
    assert synced.mirror()["A"] == ["one", "two"]
    proxy.reset()
    synced.sync()
    assert synced.mirror()["A"] == ["one", "three", "two"]


def test_one_message_that_the_server_refuses_does_not_stop_its_batch(remote, user, proxy):
    user.add("A", *(raw(f"m{number}") for number in range(1, 8)))
    refused = re.compile(rb"UID FETCH [\d,]*4\b.*BODY\.PEEK\[\]")
    proxy.answer = lambda tag, command: tag + b" NO [UNAVAILABLE] no\r\n" if refused.match(command) else None
    assert remote.sync()["unavailable"] == 1
    assert remote.mirror()["A"] == ["m1", "m2", "m3", "m5", "m6", "m7"]


def test_a_large_message_that_the_server_cannot_describe_is_read_from_its_start(remote, user, proxy):
    message = letter("large", "The text.")
    message.add_attachment(bytes(1_000_000), "application", "zip", filename="a.zip")
    user.add("A", message.as_bytes())
    proxy.rewrite = lambda command, response: re.sub(rb"BODYSTRUCTURE .*", b'BODYSTRUCTURE ("text"))\r', response)
    remote.sync()
    assert remote.mirror()["A"] == ["large"]
    assert proxy.bytes_down < 200_000


def test_the_text_of_large_wrapped_mail_is_fetched(remote, user):
    inner = letter("signed", "Words under a signature.")
    inner.add_attachment(bytes(70_000), "application", "zip", filename="a.zip")
    winmail = tnef("Words from Outlook.", files=[("a.zip", bytes(70_000))])
    messages = [with_winmail(winmail), with_winmail(winmail, kind="octet-stream"), opaque_signed(inner.as_bytes())]
    user.add("A", *messages)
    remote.sync()
    with open_account(remote.state, "work") as store:
        stored = {message.envelope.fingerprint: message.text for message in store.messages.read([1, 2, 3])}
    assert stored == {message.envelope.fingerprint: message.text for message in map(read_message, messages)}
    assert all("Words" in text for text in stored.values())


def test_a_winmail_that_is_fetched_in_part_is_named(remote, user):
    user.add("A", with_winmail(tnef("Words.", files=[("a.zip", bytes(300_000)), ("b.pdf", b"%PDF")])))
    assert "its winmail.dat is larger than 256 KB" in remote.run("sync").err


def test_no_open_range_can_bring_back_an_old_message(synced, user, proxy):
    user.delete("A", "SUBJECT", "three")
    assert synced.sync()["fetched"] == 0
    assert not proxy.sent(rb":\*")


def test_a_folder_too_large_for_one_search_reply_is_listed_whole(source, proxy):
    size, first_uid = 160_000, 4_000_000_000

    def search(tag, command):
        if window := re.match(rb"UID SEARCH (\d+):(\d+) UNDELETED", command):
            uids = b" ".join(b"%d" % (first_uid + n) for n in range(int(window[1]), int(window[2]) + 1))
            return b"* SEARCH %s\r\n%s OK done\r\n" % (uids, tag)
        return b"* SEARCH\r\n%s OK done\r\n" % tag if b"SEARCH" in command else None

    proxy.answer = search
    proxy.rewrite = lambda command, response: response.replace(b"* 1 EXISTS", b"* %d EXISTS" % size)
    assert source.listing(Folder(b"A", "A")).keys == list(range(first_uid + size, first_uid, -1))


def test_no_command_is_too_long(source, proxy):
    folder = Folder(b"A", "A")
    uids = [1, *range(4_000_000_000, 4_000_020_000, 2)]
    assert [stub.key for stub in source.stubs_of(folder, source.listing(folder).uidvalidity, uids)] == [1]
    assert max(map(len, proxy.commands)) < 8000


def test_mail_put_on_the_server_by_hand_is_read_whatever_it_holds(remote, user):
    user.add("INBOX", raw("sound"))
    deliver(user.server.home(user), b"\xff\xfe\0 no header at all")
    user.server.own(user.server.home(user))
    assert remote.sync()["fetched"] == 2
