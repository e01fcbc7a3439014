"""`rules`, and what Dovecot's Sieve interpreter makes of its script."""

import email.utils
import itertools
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mailaudit.rules.rows import Rule
from mailaudit.rules.sieve import can_be_written, sieve_script
from mailaudit.store.account import open_account
from support.dovecot import Dovecot
from support.mail import deliver, snapshot
from support.sieve import destinations

DAY, SUMMER = 86400, datetime(2024, 7, 1, tzinfo=UTC).timestamp()
NEWS = "news@museum.example"
_numbers = itertools.count()


def series(sender=NEWS, count=12, last=SUMMER, list_id=None, subject="Issue", to="me@example.org"):
    """One a day. Written out, since the email package would encode these headers."""
    return [
        (
            f"From: {sender}\r\nTo: {to}\r\nDate: {email.utils.formatdate(last - days * DAY)}\r\n"
            + (f"List-Id: {list_id}\r\n" if list_id else "")
            + f"Subject: {subject} {number}\r\nMessage-ID: <{number}@rules.example>\r\n\r\nSome words.\r\n"
        ).encode()
        for days, number in zip(reversed(range(count)), _numbers, strict=False)
    ]


def add(mail, folder, messages):
    return [deliver(mail / folder, message) for message in messages]


def listed(local, *options):
    proposed = (row for row in local.rows("rules", *options) if row["by"] == "mailaudit")
    return {row["what"]: (row["folder"], row["filed"], row["messages"]) for row in proposed}


HABITS = {
    'Say "hi"': {"sender": r'"Q\" } discard; #" <"a\"b\\c"@Example.org>'},
    "Back\\slash\\": {"sender": "Ann <Ann.Lee@EXAMPLE.org>"},
    "Счета/日本語": {"sender": "Иван <иван@почта.рф>"},
    "R&D ${x}": {"sender": "bob@example.org", "list_id": 'Talk <Odd";discard;\\*.example.org>'},
    "Lists/Dev": {"sender": "ann.lee@example.org", "list_id": "Developers\r\n <dev.example.org>"},
    "Lists/Bare": {"sender": "bob@example.org", "list_id": "bare.example.org"},
}
NEAR_MISSES = [
    {"sender": "joann.lee@example.org"},
    {"sender": '"ann.lee@example.org" <eve@example.org>'},
    {"sender": "ann.lee@example.org", "list_id": "<old.dev.example.org>"},
    {"sender": "bob@example.org"},
]


@pytest.mark.parametrize("prefix", ["", "INBOX."])
def test_dovecot_files_later_mail_where_the_owner_did(prefix, configure, tmp_path):
    with Dovecot(prefix=prefix) as server:
        user = server.new_user()
        for folder, headers in HABITS.items():
            user.add(folder, *series(**headers))
        user.add("Shop", *series("shop@example.org"))
        user.add("Papierstapel", *series("shop@example.org", 3))
        before, remote = user.contents(), configure(user.section(tmp_path))
        outcome = remote.run("rules", "--sieve", "--format", "jsonl")
        assert (outcome.code, user.contents()) == (0, before)
        server.set_sieve(user, outcome.out)
        for headers in [*HABITS.values(), *NEAR_MISSES, {"sender": "shop@example.org"}]:
            server.deliver(user, *series(count=1, subject="Later", **headers))
        later = {
            folder: sum("Later" in subject for subject in subjects) for folder, subjects in user.subjects().items()
        }
        assert later == dict.fromkeys(HABITS, 1) | {"INBOX": len(NEAR_MISSES) + 1, "Shop": 0, "Papierstapel": 0}
        user.rename("Lists/Bare", "Größe")
        assert f'fileinto "{prefix}Größe"' in remote.run("rules", "--sieve").out


_TRICKY = st.text(st.sampled_from('"\\#;{}[]*?$,()/aéя日😀'), min_size=1, max_size=12)


@settings(max_examples=20)
@given(_TRICKY, _TRICKY)
@example('"; discard; stop; #', '");}discard;#')
def test_any_name_stays_text(folder, list_id):
    rule = Rule(None, "mailaudit", "file", "", folder, "list", list_id, list_id=list_id, mailbox=f"x{folder}x")
    script = sieve_script([rule, replace(rule, kind="sender", list_id="", sender=list_id)])
    mail = [*series(count=1, list_id=f"<{list_id}>"), *series(count=1, list_id=f"<{list_id}b>"), *series(count=1)]
    assert can_be_written(rule)
    assert destinations(script, mail) == [[rule.mailbox], ["INBOX"], ["INBOX"]]


def test_a_name_that_sieve_cannot_spell_is_left_out_and_named(local, mail):
    add(mail, "Two\nlines", series())
    outcome = local.run("rules", "--sieve")
    assert "Left out a rule for Two lines" in outcome.err
    assert destinations(outcome.out, series(count=1)) == [["INBOX"]]


@pytest.mark.parametrize("elsewhere", ["Other", "INBOX", "Archive", "To do", "Trash", "Junk"])
def test_mail_anywhere_else_counts_against_a_rule(local, mail, elsewhere):
    add(mail, "Museum", series(count=60))
    add(mail, elsewhere, series(count=1, last=SUMMER - 70 * DAY))
    add(mail, "Shop", series("shop@example.org", 60))
    add(mail, elsewhere, series("shop@example.org", 2, last=SUMMER - 70 * DAY))
    assert listed(local) == {NEWS: ("Museum", 60, 61)}


def test_new_mail_in_the_inbox_counts_once_it_is_deleted(local, mail):
    add(mail, "Museum", series(last=time.time() - DAY))
    [new] = add(mail, "INBOX", series(count=1, last=time.time()))
    assert listed(local) == {NEWS: ("Museum", 12, 12)}
    new.unlink()
    assert listed(local) == {}


def test_what_mailaudit_filed_is_no_proof(local, mail):
    add(mail, "Museum", series(count=9))
    assert listed(local) == {}
    later = series(count=5, last=SUMMER + 5 * DAY)
    with open_account(local.state, str(mail.resolve())) as store:
        ids = [email.message_from_bytes(letter)["Message-ID"].strip("<>") for letter in later]
        store.transfers.refer([(other_id, "Museum") for other_id in ids], time.time())
    add(mail, "Museum", later)
    assert listed(local) == {}
    add(mail, "Museum", series(count=1, last=SUMMER + 6 * DAY))
    assert listed(local) == {NEWS: ("Museum", 10, 10)}


def test_mail_in_an_open_mishap_counts_only_once_it_was_meant(local, mail):
    add(mail, "Museum", series(count=30))
    add(mail, "Junk", series("stranger@example.org", 1))
    local.sync()
    add(mail, "Junk", series(count=4, last=SUMMER + 4 * DAY))
    assert listed(local) == {NEWS: ("Museum", 30, 30)}
    local.rows("keep", local.rows("audit")[0]["id"])
    assert listed(local) == {}


def test_no_rule_for_oneself_the_quiet_or_a_correspondent(local, mail):
    add(mail, "Work", series("me@example.org") + series("gone@example.org", last=SUMMER - 60 * DAY) + series())
    add(mail, "Work", series("ann@example.org", 30, subject="Re: Plan") + series("bob@example.org", 20))
    assert set(listed(local)) == {NEWS, "bob@example.org"}
    add(mail, "Work", series("alias@example.org"))
    add(mail, "Sent", series("alias@example.org", 1) + series("me@example.org", 1))
    assert set(listed(local)) == {NEWS, "bob@example.org"}
    assert set(listed(local, "--limit", 1)) == {"bob@example.org"}


def test_a_folder_of_one_year_takes_only_that_years_mail(local, mail):
    add(mail, "Acme 2023", series(last=SUMMER - 200 * DAY))
    add(mail, "Acme 2024", series(count=2))
    add(mail, "Bills/2024/06", series("bill@example.org", last=SUMMER - DAY))
    add(mail, "Bills/2024/05", series("bill@example.org", last=SUMMER - 40 * DAY))
    assert listed(local) == {NEWS: ("Acme 2024", 14, 14)}
    later = [*series(count=1, last=SUMMER + 9 * DAY), *series(count=1, last=SUMMER + 200 * DAY)]
    assert destinations(local.run("rules", "--sieve").out, later) == [["Acme 2024"], ["INBOX"]]


def test_mail_on_disk_takes_the_servers_spelling_and_utf_8_in_any_locale(local, mail, monkeypatch):
    add(mail, "Listen/Größe", series(f"Museum <{NEWS}>"))
    before = snapshot(mail)
    assert f"Museum <{NEWS}>" in local.run("rules").out
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert '"INBOX.Listen.Größe"' in local.run_apart("rules", "--sieve", "--prefix", "INBOX.", "--separator", ".").out
    assert snapshot(mail) == before


def test_a_script_is_for_one_account(configure, mail):
    add(mail, "Museum", series())
    both = configure("".join(f'[accounts.{name}]\nmailbox = "{mail}"\n' for name in "ab"))
    assert [row["account"] for row in both.rows("rules")] == ["a", "b"]
    refused = both.run("rules", "--sieve")
    assert (refused.code, refused.out, "--account" in refused.err) == (2, "", True)
