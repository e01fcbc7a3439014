import errno
import os
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.errors import UsageError
from mailaudit.sources.local import layout, source
from mailaudit.sources.local.formats import mbox, separators
from mailaudit.sources.local.source import LocalSource
from mailaudit.store.account import open_account
from support.command import Installation
from support.mail import as_mbox, deliver, raw, snapshot
from support.stores import put


def test_nested_maildirs(local, mail):
    deliver(mail, raw("in"))
    deliver(mail / "Work/B&APw-ro", raw("a"))
    deliver(mail / "Work", raw("b"))
    deliver(mail / "Work", raw("marked as deleted"), flags="ST")
    put(mail / "Work/new/1.fresh", raw("c"))
    put(mail / "Work/tmp/2.unfinished", raw("half"))
    local.sync()
    assert local.mirror() == {"INBOX": ["in"], "Work": ["b", "c"], "Work/Büro": ["a"]}


def test_maildir_plus_plus(local, mail):
    deliver(mail, raw("in"))
    deliver(mail / ".Work.R&-D", raw("a"))
    put(mail / "dovecot-uidlist", b"3 V1 N1\n")
    local.sync()
    assert local.mirror() == {"INBOX": ["in"], "Work/R&D": ["a"]}


def test_a_lone_maildir_is_the_inbox_also_if_it_was_stored_under_its_own_name(local, mail, monkeypatch):
    deliver(mail, raw("in"))
    with monkeypatch.context() as patch:
        find = layout.find_folders
        patch.setattr(layout, "find_folders", lambda *given: {mail.name: find(*given)["INBOX"]})
        local.sync()
    assert local.mirror() == {mail.name: ["in"]}
    assert local.sync()["fetched"] == 0
    assert local.mirror() == {"INBOX": ["in"]}
    assert local.query("SELECT id FROM folders") == [1]


@pytest.mark.parametrize(
    ("file", "given", "folder", "role"),
    [
        ("Export.mbox", "Export.mbox", "Export", "topic"),
        ("Saved/a.eml", "Saved", "Saved", "topic"),
        ("Export.mbox/mbox", "Export.mbox", "Export", "topic"),
        ("2019", "2019", "2019", "time"),
        ("Sent", "Sent", "Sent", "system"),
        ("Tax.mbox", "", "Tax", "topic"),
    ],
)
def test_a_folder_given_by_itself_keeps_its_name_and_role(tmp_path, mail, file, given, folder, role):
    put(mail / file, raw() if file.endswith(".eml") else as_mbox(raw()))
    rows = Installation(tmp_path / "state", "--mailbox", mail / given).rows("folders")
    assert [(row["folder"], row["role"]) for row in rows] == [(folder, role)]


def test_a_lone_mbox_is_what_is_sorted_and_organised(tmp_path, mail, letters):
    put(mail / "Export.mbox", as_mbox(*(letter.raw for letter in letters)))
    lone = Installation(tmp_path / "state", "--mailbox", mail / "Export.mbox")
    assert {row["folder"] for row in lone.rows("sort", "--questions", "3")} == {"Export"}
    assert len(lone.rows("organise")) > 2


def test_a_tree_of_single_messages(local, mail):
    put(mail / "Tax/a.eml", raw("a"))
    put(mail / "Tax/2024/B.EML", raw("b"))
    put(mail / "Tax/17", raw("c"))
    put(mail / "Tax/0001.5a587ae61666", as_mbox(raw("d")))
    put(mail / "Tax/notes.txt", b"Note: not mail")
    put(mail / os.fsdecode(b"caf\xe9/e.eml"), raw("e"))
    (mail / "Tax/loop").symlink_to(mail)
    local.sync()
    assert local.mirror() == {"Tax": ["a", "c", "d"], "Tax/2024": ["b"], "caf\ufffd": ["e"]}


def test_mbox_files(local, mail):
    put(mail / "Tax.mbox", as_mbox(raw("a", "x\n\nFrom here on it is text.\nMore."), raw("b")))
    put(mail / "2019", as_mbox(raw("c")).replace(b"\n", b"\r\n"))
    put(mail / "Apple.mbox/mbox", as_mbox(raw("d")))
    local.sync()
    assert local.mirror() == {"Tax": ["a", "b"], "2019": ["c"], "Apple": ["d"]}


def test_a_thunderbird_profile_is_one_account_a_server(local, mail):
    put(mail / "prefs.js", b"")
    folders = mail / "Mail/Local Folders"
    expunged, deleted = b"X-Mozilla-Status: 0009\n", b"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000\n"
    put(folders / "Work", as_mbox(b"X-Mozilla-Status: 0001\n" + raw("a"), expunged + raw("x"), deleted + raw("y")))
    put(folders / "Work.msf", b"// <!-- <mdb:mork")
    put(folders / "Work.sbd/Acme", as_mbox(raw("b", "X-Mozilla-Status: 0008 is only text here")))
    put(mail / "ImapMail/imap.example.org/INBOX", as_mbox(raw("c")))
    assert len(local.rows("sync")) == 2
    assert (local.mirror(0), local.mirror(1)) == ({"INBOX": ["c"]}, {"Work": ["a"], "Work/Acme": ["b"]})
    assert len(local.rows("sync", "--account", "local folders")) == 1


def test_only_new_mail_is_read_after_flags_change_and_an_mbox_is_compacted(local, mail):
    first, second = (b"X-Mozilla-Status: 0000\n" + raw(name) for name in "ab")
    put(mail / "Box", as_mbox(first, second))
    file = deliver(mail / "Dir", raw("c"))
    local.sync()
    put(mail / "Box", as_mbox(second.replace(b"Status: 0000", b"Status: 0001"), raw("new")))
    file.rename(f"{file}F")
    assert local.sync()["fetched"] == 1
    assert local.mirror() == {"Box": ["b", "new"], "Dir": ["c"]}


def test_a_change_is_seen_in_a_folder_that_had_settled(local, mail, monkeypatch):
    monkeypatch.setattr(source, "_SETTLED_NS", 0)
    file = deliver(mail / "A", raw("a"))
    local.sync()
    assert local.query("SELECT token != '' FROM folders") == [1]
    file.unlink()
    local.sync()
    assert local.mirror() == {"A": []}


def test_an_audit_writes_nothing_in_the_mailbox(local, mail, files):
    put(mail / "Box", as_mbox(raw()))
    before = snapshot(mail)
    assert local.rows("audit")
    assert snapshot(mail) == before
    assert Installation(mail / "state", "--mailbox", mail).run("audit").code == 2
    assert snapshot(mail) == before


@pytest.mark.parametrize("path", ["missing", "", "notes.txt"])
def test_a_path_without_mail_is_a_wrong_call(tmp_path, mail, path):
    put(mail / "notes.txt", b"shopping list")
    outcome = Installation(tmp_path / "state", "--mailbox", mail / path).run("audit")
    assert (outcome.code, len(outcome.err.splitlines())) == (2, 1)
    assert not (tmp_path / "state").exists()


@given(st.lists(st.text("ab >\nFrom", max_size=200), min_size=1, max_size=8), st.integers(1, 300))
def test_an_mbox_splits_the_same_wherever_its_blocks_end(tmp_path_factory, texts, block):
    path = tmp_path_factory.getbasetemp() / "split.mbox"
    messages = [f"Subject: {number}\n\n{text}\n".encode() for number, text in enumerate(texts)]
    path.write_bytes(as_mbox(*messages))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(separators, "_BLOCK", block)
        spans = [message.span for _, message in mbox.Mbox().scan(path)]
    assert [path.read_bytes()[start:stop] for start, stop in spans] == [message + b"\n" for message in messages]


def test_quoted_from_lines_in_an_mbox_lose_one_mark(local, mail):
    put(mail / "Box", as_mbox(raw("a", ">From here\n>>From there\n> From a quotation")))
    local.sync()
    with open_account(local.state, str(mail)) as store:
        assert list(store.messages.texts([1])) == ["From here\n>From there\n> From a quotation"]


def test_a_store_that_macos_keeps_closed_names_the_grant_that_the_service_needs(mail, monkeypatch):
    def refuse(path):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr(os, "scandir", refuse)
        with pytest.raises(UsageError, match=f"Full Disk Access.* add {re.escape(os.path.realpath(sys.executable))}"):
            LocalSource(mail)
