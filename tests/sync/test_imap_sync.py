"""The mirror follows the server, and the server never notices."""

import os
import re

import pytest

from mailaudit.mail.reader import read_message
from mailaudit.store.account import open_account
from mailaudit.sync import fetch
from support.cyrus import Cyrus
from support.mail import letter, raw
from support.proxy import Cut
from support.servers import SERVERS

BODIES = rb"BODY\.PEEK\[(\]|\d)"


@pytest.fixture(scope="module", params=["Dovecot", "prefixed", "bare", "Cyrus"])
def server(request):
    with SERVERS[request.param]() as running:
        yield running


def test_an_audit_changes_no_uid_or_flag(remote, user, proxy, letters):
    user.add_letters(letters)
    user.add("Travel", raw("read"), flags=[b"\\Seen", b"$Label1"])
    user.add("Travel", raw("marked by another client"), flags=[b"\\Deleted"])
    before = user.contents()
    assert remote.rows("audit")
    assert user.contents() == before
    verbs = {re.match(rb"(UID )?\w+", command)[0] for command in proxy.commands}
    assert verbs <= {
        b"CAPABILITY",
        b"LOGIN",
        b"ID",
        b"ENABLE",
        b"NAMESPACE",
        b"LIST",
        b"STATUS",
        b"EXAMINE",
        b"UID SEARCH",
        b"UID FETCH",
        b"LOGOUT",
    }


def test_a_second_sync_asks_one_question_a_folder(remote, user, proxy):
    user.add("A", raw("a"))
    user.add("B", raw("b"))
    remote.sync()
    proxy.commands.clear()
    assert remote.sync()["fetched"] == 0
    assert not proxy.sent(rb"FETCH|EXAMINE|SEARCH")
    assert len(proxy.sent(rb"STATUS")) == 3


def test_new_moved_copied_and_deleted_mail_is_followed(remote, user):
    user.add("A", raw("stays"), raw("moves"), raw("copied"), raw("goes"))
    remote.sync()
    user.add("A", raw("new"))
    user.move("A", "B", "SUBJECT", "moves")
    user.copy("A", "B", "SUBJECT", "copied")
    user.delete("A", "SUBJECT", "goes")
    assert remote.sync()["fetched"] == 1
    assert remote.mirror() == {"INBOX": [], "A": ["copied", "new", "stays"], "B": ["copied", "moves"]}


def test_a_move_that_only_marks_the_original_is_a_move(remote, user):
    user.add("A", raw("moves"))
    remote.sync()
    user.copy("A", "B")
    user.mark_deleted("A")
    remote.sync()
    assert remote.mirror() == {"INBOX": [], "A": [], "B": ["moves"]}


def test_a_rename_fetches_and_embeds_nothing(remote, user, proxy, letters):
    user.add_letters(letters)
    assert "Embedded" in remote.run("audit").err
    user.rename("Choir", "Singing")
    proxy.commands.clear()
    after = remote.run("audit", "--all", "--format", "jsonl")
    assert "Embedded" not in after.err
    assert not proxy.sent(BODIES)
    assert {"Singing", "Choir"} & {row["folder"] for row in after.rows} == {"Singing"}


def test_reused_uids_are_not_taken_for_the_old_messages(remote, user, proxy):
    user.add("A", raw("first"), raw("second"), raw("third"))
    remote.sync()
    user.delete("A", "SUBJECT", "first")
    user.server.renumber(user, "A")
    assert sorted(user.contents()["A"]) == [1, 2]
    proxy.commands.clear()
    remote.sync()
    assert remote.mirror()["A"] == ["second", "third"]
    assert not proxy.sent(BODIES)


def test_a_folder_replaced_by_one_with_the_same_uidvalidity_is_read_again(remote, user, proxy):
    proxy.rewrite = lambda command, response: re.sub(rb"UIDVALIDITY \d+", b"UIDVALIDITY 7", response)
    user.add("A", raw("old"))
    user.add("B", raw("first"), raw("second"))
    remote.sync()
    user.rename("A", "C")
    user.rename("B", "A")
    assert remote.sync()["fetched"] == 0
    assert remote.mirror() == {"INBOX": [], "A": ["first", "second"], "C": ["old"]}


def test_folder_names_are_decoded(remote, user):
    names = [
        "2024",
        "007",
        "NIL",
        "Two words",
        "R&D",
        "a+b",
        "Büro/Rechnungen 2024",
        "A/Same",
        "B/Same",
        'say "hi"',
        "日本語",
    ]
    if isinstance(user.server, Cyrus):
        names.remove('say "hi"')  # it allows no such name
    for name in names:
        user.add(name, raw(name))
    remote.sync()
    assert {path: mail for path, mail in remote.mirror().items() if mail} == {name: [name] for name in names}


def test_a_name_that_is_not_valid_utf7_does_not_spoil_the_list(remote, user, proxy):
    user.add("RxD", raw("kept"))
    user.add("Bxro", raw("kept too"))
    proxy.rewrite = lambda command, response: response.replace(b"RxD", b"R&D").replace(b"Bxro", "Büro".encode())
    proxy.alter = lambda command: command.replace(b"R&D", b"RxD").replace("Büro".encode(), b"Bxro")
    remote.sync()
    assert remote.mirror() == {"INBOX": [], "R&D": ["kept"], "Büro": ["kept too"]}


def test_excluded_and_discarded_folders_are_never_opened(configure, user, proxy, tmp_path):
    for name in ("Private", "Private/Diary", "Privateers", "Papierkorb", "Entwürfe"):
        user.add(name, raw(name))
    remote = configure(user.section(tmp_path, port=proxy.port, exclude=["private"]))
    remote.sync()
    assert remote.mirror() == {"INBOX": [], "Privateers": ["Privateers"]}
    assert not proxy.sent(rb"Entw")
    for name in (rb"Private\b", rb"Papierkorb"):
        assert {command.split()[0] for command in proxy.sent(name)} == {b"STATUS"}


def test_excluding_a_folder_later_erases_its_text(remote, configure, user, tmp_path):
    user.add("Private", raw("unmentionable"))
    remote.sync()
    configure(user.section(tmp_path, exclude="Private")).sync()
    assert not any(b"unmentionable" in path.read_bytes() for path in remote.state.rglob("*") if path.is_file())


def test_attachments_are_not_downloaded_and_the_message_reads_the_same(remote, user, proxy):
    message = letter("Plans", "Grüße, see the drawings.")
    message.add_alternative("<p>Grüße, see the drawings.</p>", subtype="html")
    message.add_attachment(os.urandom(2_000_000), "application", "pdf", filename="Grundriß 1.pdf")
    message.add_attachment("notes " * 50_000, filename="notes.txt")
    message.add_attachment(letter("Forwarded", "The inner text."))
    late = letter("Text comes last", "")
    late.set_content(os.urandom(500_000), "image", "png", filename="scan.png")
    late.add_attachment("Found after the picture.", disposition="inline")
    user.add("A", message.as_bytes(), late.as_bytes())
    remote.sync()
    assert proxy.bytes_down < 20_000
    with open_account(remote.state, "work") as store:
        stored = set(store.messages.read([number for number, _ in store.mirror.placements()]))
    assert stored == {read_message(message.as_bytes()), read_message(late.as_bytes())}
    assert {message.text for message in stored} == {
        "Grüße, see the drawings.\n\nThe inner text.",
        "Found after the picture.",
    }


def test_the_newest_mail_comes_first_and_a_cut_sync_resumes(remote, user, proxy, monkeypatch):
    monkeypatch.setattr(fetch, "BATCH", 2)
    for folder in "AB":
        user.add(folder, *(raw(f"{folder}{number}") for number in range(5)))

    def cut_the_third_batch(command, response):
        if len(proxy.sent(BODIES)) >= 3 and re.search(BODIES, command):
            raise Cut(response[:40])
        return response

    proxy.rewrite = cut_the_third_batch
    failed = remote.run("sync")
    assert (failed.code, "Run again" in failed.err) == (1, True)
    assert remote.mirror() == {"INBOX": [], "A": ["A3", "A4"], "B": ["B3", "B4"]}
    proxy.reset()
    assert remote.sync()["fetched"] == 6


def test_the_time_of_arrival_stands_in_for_an_impossible_date(remote, user):
    user.add("A", b"Date: Thu, 31 Feb 2024 25:61:00 +0000\r\n\r\nx", b"Date: Tue, 1 Jan 2097 00:00:00 +0000\r\n\r\ny")
    remote.sync()
    assert sorted(remote.query("SELECT sent FROM messages")) == sorted(
        date.timestamp() for _, date, _ in user.contents()["A"].values()
    )


def test_accounts_are_kept_apart_and_one_failure_spares_the_other(configure, user, server, tmp_path):
    other = server.new_user()
    user.add("A", raw("mine"))
    other.add("B", raw("theirs"))
    sections = [
        server.new_user().section(tmp_path, "broken", password_command="false"),
        user.section(tmp_path, "one"),
        other.section(tmp_path, "two"),
    ]
    both = configure("".join(sections))
    outcome = both.run("sync")
    assert (outcome.code, outcome.err.startswith("mailaudit: broken: password_command")) == (1, True)
    assert (both.mirror(0), both.mirror(1)) == ({"INBOX": [], "A": ["mine"]}, {"INBOX": [], "B": ["theirs"]})
    assert [row["account"] for row in both.rows("sync", "--account", "two")] == ["two"]
