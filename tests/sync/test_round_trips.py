"""Asking about many folders at once, and the short way through plain replies."""

import pytest
from imapclient.response_parser import parse_fetch_response

from mailaudit.sources.imap import replies
from mailaudit.sources.imap.fetch_replies import read_plain
from support.mail import raw


@pytest.mark.parametrize("way", ["LIST-STATUS", "bursts", "refused"])
def test_many_folders_are_asked_about_together(remote, user, proxy, monkeypatch, way):
    for name in ["Grüße", 'Say "when"', "Tax (old)", *"ABCDEFG"]:
        user.add(name, raw(name.encode().hex()))
    if way == "bursts":
        proxy.always = lambda response: response.replace(b" LIST-STATUS", b"")
    if way == "refused":
        proxy.refuse(rb"RETURN \(STATUS")
    monkeypatch.setattr(replies, "BURST", 4)
    singly, ask = [], replies.folder_status
    monkeypatch.setattr(replies, "folder_status", lambda *arguments: singly.append(1) or ask(*arguments))
    assert remote.sync()["fetched"] == 10
    user.add("Tax (old)", raw("new"))
    proxy.commands.clear()
    assert remote.sync()["fetched"] == 1
    assert proxy.sent(b"EXAMINE") == [b'EXAMINE "Tax (old)"']
    assert (bool(singly), bool(proxy.sent(b"^STATUS"))) == (way == "refused", way != "LIST-STATUS")


@pytest.mark.parametrize("date", [b" 1-Jan-2024 09:56:46 -0330", b"29-Feb-1996 23:59:59 +1245"])
def test_plain_replies_are_read_as_imapclient_reads_them(date):
    stub = b'2 (UID 9 RFC822.SIZE 70 INTERNALDATE "%s" BODY[HEADER.FIELDS (Date TO)] {2}' % date
    lines = [(b"1 (UID 7 BODY[]<0> {3}", b"a)b"), b")", (stub, b"\r\n"), b")"]
    assert read_plain(lines) == parse_fetch_response(lines, normalise_times=False)
    assert read_plain([*lines, b"3 (FLAGS ())"]) is None
    assert read_plain([(stub.replace(date[:2] + b"-", b"32-"), b"\r\n"), b")"]) is None
