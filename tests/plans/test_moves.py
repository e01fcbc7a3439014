"""Nothing is lost or duplicated, and everything can be put back."""

import itertools
import re

import pytest

from support.mail import deliver, raw
from support.servers import SERVERS

CHANGES = rb"MOVE|COPY|STORE|EXPUNGE|CREATE|APPEND|SELECT|CLOSE"


@pytest.fixture(scope="module", params=["Dovecot", "without MOVE", "Cyrus"])
def server(request):
    with SERVERS[request.param]() as running:
        running.moving = (
            [b"UID COPY", b"UID STORE", b"UID EXPUNGE"] if request.param == "without MOVE" else [b"UID MOVE"]
        )
        yield running


@pytest.fixture
def its_id(remote, user):
    """The id of a flagged message in A, beside one that another client has marked."""
    user.add("A", raw("the one"), flags=[b"\\Flagged", b"$Work"])
    user.add("A", raw("marked"), flags=[b"\\Deleted"])
    user.add("B", raw("other"))
    remote.sync()
    return remote.id_of("the one")


def test_keep_move_and_undo_leave_every_folder_as_before(audited, remote, user):
    kept, *others = [row for row in audited if row["verdict"] == "misfiled"]
    assert remote.run("digest").code == 0
    user.move("INBOX", "Choir", "SUBJECT", "mailaudit")
    before = user.without_uids()
    assert remote.run("keep", kept["id"]).code == 0
    moved = remote.rows("move", *(row["id"] for row in others))
    assert [(row["source"], row["target"]) for row in moved] == [(row["folder"], row["suggested"]) for row in others]
    assert user.without_uids() != before
    assert {row["verdict"] for row in remote.rows("audit")} == {"stray"}
    assert len(remote.rows("undo", others[0]["id"])) == 1
    assert len(remote.rows("undo")) == len(others) - 1
    assert user.without_uids() == before
    after = remote.rows("audit", "--all")
    assert {row["id"] for row in after if row["verdict"] != "ok"} == {row["id"] for row in audited} - {kept["id"]}
    assert not any("mailaudit" in row["subject"] for row in after)
    assert "no move to undo" in remote.run("undo").out


def test_a_move_keeps_flags_and_date_and_spares_marked_mail(its_id, remote, user, proxy):
    before = user.without_uids()
    remote.rows("move", its_id, "--to", "b")
    after = user.without_uids()
    assert [flags for flags, _, _ in after["A"]] == [[b"\\Deleted"]]
    assert sorted(after["A"] + after["B"]) == sorted(before["A"] + before["B"])
    verbs = [re.match(rb"(UID )?\w+", command)[0] for command in proxy.sent(CHANGES)]
    assert verbs == [b"SELECT", *user.server.moving]


def test_a_dry_run_sends_nothing_that_changes(its_id, remote, proxy):
    assert "Would move" in remote.run("move", its_id, "--to", "New", "--create", "--dry-run").out
    assert not proxy.sent(CHANGES)
    remote.rows("move", its_id, "--to", "B")
    proxy.commands.clear()
    assert "Would move" in remote.run("undo", "--dry-run").out
    assert not proxy.sent(CHANGES)


def test_without_move_and_uidplus_it_refuses(its_id, remote, proxy):
    proxy.rewrite = lambda command, response: re.sub(rb" (MOVE|UIDPLUS)\b", b"", response)
    outcome = remote.run("move", its_id, "--to", "B")
    assert (outcome.code, "neither MOVE nor UIDPLUS" in outcome.err, proxy.sent(CHANGES)) == (1, True, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [(rb"UIDVALIDITY \d+", b"UIDVALIDITY 7"), (rb"Subject: the one", b"Subject: another")],
    ids=["renumbered", "replaced"],
)
def test_the_message_is_checked_just_before_it_moves(its_id, remote, proxy, old, new):
    proxy.rewrite = lambda command, response: re.sub(old, new, response) if proxy.sent(rb"SELECT") else response
    assert remote.run("move", its_id, "--to", "B").code == 1
    assert not proxy.sent(rb"MOVE|COPY|STORE")


def test_a_refused_move_leaves_nothing_to_undo(its_id, remote, user, proxy):
    before = user.contents()
    proxy.answer = lambda tag, command: (
        tag + b" NO [OVERQUOTA] full\r\n" if re.match(rb"UID (MOVE|COPY)", command) else None
    )
    assert "OVERQUOTA" in remote.run("move", its_id, "--to", "B").out
    assert (user.contents(), remote.rows("undo", "--list")) == (before, [])


def test_a_kill_at_each_step_loses_and_duplicates_nothing(its_id, remote, user, proxy):
    before = user.without_uids()
    steps = [b"SELECT", *user.server.moving]
    for step, hook in itertools.product(steps, (False, True)):
        process = remote.fork("move", its_id, "--to", "B")
        proxy.cut_at(step, carried_out=hook, then=process.kill)
        assert process.start().wait(60) == -9
        proxy.reset()
        remote.sync()
        after = user.without_uids()
        assert sorted(after["A"] + after["B"]) == sorted(before["A"] + before["B"]), (step, hook)
        assert remote.run("undo").code == 0
        assert user.without_uids() == before, (step, hook)


def test_undo_follows_renames_and_new_uids(its_id, remote, user):
    remote.rows("move", its_id, "--to", "B")
    user.server.renumber(user, "B")
    user.rename("B", "C")
    remote.rows("undo")
    assert remote.mirror() == {"INBOX": [], "A": ["the one"], "C": ["other"]}


def test_a_proposals_folder_is_created_and_filled(audited, remote):
    remote.rows("move", "--proposal", "biscuit", "--to", "Tiere/Hündchen")
    assert ["Biscuit" in subject for subject in remote.mirror()["Tiere/Hündchen"]] == [True] * 3
    assert remote.rows("advice") == []


@pytest.mark.parametrize(
    "target", [["Bee"], ["Trash", "--create"], ["a\r\nb LOGOUT", "--create"], ["a//b", "--create"]]
)
def test_a_bad_target_is_a_wrong_call(its_id, remote, proxy, target):
    assert (remote.run("move", its_id, "--to", *target).code, proxy.sent(CHANGES)) == (2, [])


def test_mail_on_disk_is_never_moved(local, mail):
    deliver(mail / "A", raw("x"))
    deliver(mail / "B", raw("y"))
    local.sync()
    outcome = local.run("move", local.id_of("x"), "--to", "B")
    assert (outcome.code, "never writes" in outcome.err) == (2, True)
