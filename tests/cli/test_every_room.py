"""Each feature once, from the command line, on a mailbox in memory. So the quick run passes through every room."""

import pytest

from support.bank import BANK, numbers, statement
from support.mail import raw

pytestmark = [pytest.mark.in_memory, pytest.mark.quick]


def test_a_sync_follows_the_owner(remote, user):
    user.add("A", raw("stays"), raw("moves"), raw("goes"))
    assert remote.sync()["fetched"] == 3
    user.move("A", "B", "SUBJECT", "moves")
    user.delete("A", "SUBJECT", "goes")
    user.rename("A", "Z")
    synced = remote.sync()
    assert (synced["fetched"], synced["moved"], synced["renamed"]) == (0, 1, {"A": "Z"})
    assert remote.mirror() == user.subjects() == {"INBOX": [], "B": ["moves"], "Z": ["stays"]}


def test_mail_that_has_gone_is_forgotten_after_thirty_days(remote, user, clock):
    user.add("A", raw("stays"), raw("goes"))
    remote.sync()
    user.delete("A", "SUBJECT", "goes")
    remote.sync()
    for days, stored in ((29, ["goes", "stays"]), (2, ["stays"])):
        clock.advance(days=days)
        remote.sync()
        assert sorted(remote.query("SELECT subject FROM messages")) == stored


def test_findings_are_told_answered_moved_and_put_back(audited, remote, user, letters):
    kept, *others = misfiled = [row for row in audited if row["verdict"] == "misfiled"]
    homes = {letter.message_id: letter.home for letter in letters if letter.fault == "misfiled"}
    assert {row["message_id"]: row["suggested"] for row in misfiled} == homes
    assert remote.rows("digest")[0]["delivered"]
    [digest] = user.digests()
    assert all(row["id"] in digest.get_body("plain").get_content() for row in misfiled)
    before = user.without_uids()
    remote.rows("keep", kept["id"])
    moved = remote.rows("move", *(row["id"] for row in others))
    assert [row["target"] for row in moved] == [row["suggested"] for row in others]
    assert user.without_uids() != before
    assert {row["verdict"] for row in remote.rows("audit")} == {"stray"}
    assert len(remote.rows("undo")) == len(others)
    assert user.without_uids() == before


def test_new_mail_is_suggested_for_and_sorted_as_the_plan_showed(filed, remote, user):
    user.add("INBOX", statement(100), statement(101))
    [asked] = remote.run("suggest", "-", "--format", "jsonl", stdin=statement(102).decode()).rows
    assert (asked["suggestions"][0]["folder"], asked["suggestions"][0]["sure"]) == (BANK, True)
    assert [row["suggested"] for row in remote.rows("sort")] == [BANK, BANK]
    user.add("INBOX", statement(102))
    remote.rows("sort", "--apply")
    assert (numbers(user, BANK), numbers(user, "INBOX")) == ([100, 101], [102])
    remote.rows("undo")
    assert (numbers(user, BANK), sorted(numbers(user, "INBOX"))) == ([], [100, 101, 102])
