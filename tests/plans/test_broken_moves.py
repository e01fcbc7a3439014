"""Moves that are killed, refused or finished late. What is said about them is what happened."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from mailaudit.sync import transfers
from support.dovecot import Dovecot
from support.mail import raw

SUBJECTS = [f"m{number:02}." for number in range(20)]
UNMOVED = {"INBOX": [], "A": SUBJECTS, "B": ["other"], "C": ["third"]}
MOVED = UNMOVED | {"A": [], "B": [*SUBJECTS, "other"]}
CAPABILITIES = {"MOVE": "", "COPY": "IMAP4rev1 UIDPLUS NAMESPACE", "ACL": "IMAP4rev1 UIDPLUS ACL"}


def on(*kinds):
    return pytest.mark.parametrize("kind", kinds)


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as running:
        yield cache(lambda kind: running.enter_context(Dovecot(capabilities=CAPABILITIES[kind], rights=True)))


@pytest.fixture(params=["MOVE", "COPY"])
def kind(request):
    return request.param


@pytest.fixture
def server(servers, kind):
    servers(kind).verb = b"UID MOVE" if kind == "MOVE" else b"UID COPY"
    return servers(kind)


@pytest.fixture
def ids(remote, user):
    user.add("A", *map(raw, SUBJECTS))
    user.add("B", raw("other"))
    user.add("C", raw("third"))
    remote.sync()
    return list(map(remote.id_of, SUBJECTS))


@pytest.fixture
def kill(ids, remote, user, proxy):
    def move_and_die(carried_out):
        process = remote.fork("move", *ids, "--to", "B")
        proxy.cut_at(user.server.verb, carried_out=carried_out, then=process.kill)
        assert process.start().wait(60) == -9
        proxy.reset()

    return move_and_die


@pytest.fixture
def cut(ids, remote, user, proxy):
    """Leaves the state as a kill does, without the cost of a process."""

    def move_and_be_cut_off(carried_out):
        proxy.cut_at(user.server.verb, carried_out=carried_out)
        assert remote.run("move", *ids, "--to", "B").code == 1
        proxy.reset()

    return move_and_be_cut_off


def test_undo_straight_after_a_kill(kill, remote, user):
    kill(carried_out=True)
    assert (len(remote.rows("undo")), user.subjects()) == (20, UNMOVED)


@on("MOVE")
def test_undo_after_a_kill_does_not_take_back_the_batch_before(kill, remote, user):
    remote.rows("move", remote.id_of("third"), "--to", "INBOX")
    kill(carried_out=False)
    outcome = remote.run("undo")
    assert ("20 messages had not been moved" in outcome.err, user.subjects()["INBOX"]) == (True, ["third"])
    assert (len(remote.rows("undo")), user.subjects()) == (1, UNMOVED)


def test_the_server_finishes_late(cut, remote, user):
    cut(carried_out=False)
    remote.sync()
    meanwhile = remote.run("history", "--format", "jsonl")
    (user.move if user.server.verb == b"UID MOVE" else user.copy)("A", "B")
    synced = remote.sync()
    assert user.subjects() == MOVED
    assert (len(remote.rows("undo")), user.subjects()) == (20, UNMOVED)
    assert (meanwhile.rows[0]["unconfirmed"], synced["moved"]) == (20, 20)


@on("MOVE")
def test_a_move_that_never_came_is_given_up_after_a_day(cut, remote, user, monkeypatch):
    cut(carried_out=False)
    monkeypatch.setattr(transfers, "LATE_SECONDS", 0)
    remote.sync()
    assert (remote.rows("history"), user.subjects()) == ([], UNMOVED)


@on("MOVE")
def test_asking_again_after_a_cut_is_one_move(cut, ids, remote, user):
    cut(carried_out=False)
    remote.rows("move", *ids, "--to", "B")
    assert ([row["count"] for row in remote.rows("history")], user.subjects()) == ([20], MOVED)


@pytest.mark.parametrize("also", ["", "new UIDs"])
def test_the_target_is_renamed_after_a_cut(cut, remote, user, also):
    cut(carried_out=True)
    user.rename("B", "Renamed")
    if also:
        user.server.renumber(user, "Renamed")
    remote.sync()
    assert (user.subjects()["A"], user.subjects()["Renamed"]) == ([], MOVED["B"])
    assert (len(remote.rows("undo")), user.subjects()["A"]) == (20, SUBJECTS)


@pytest.mark.parametrize("trouble", ["hidden", "unreadable"])
@pytest.mark.parametrize("folder", ["A", "B"])
def test_only_the_move_waits_for_a_folder_that_cannot_be_read(cut, remote, user, proxy, trouble, folder):
    cut(carried_out=True)
    proxy.hide(folder) if trouble == "hidden" else proxy.refuse(b'"%s"' % folder.encode())
    user.add("C", raw("new"))
    assert remote.run("audit").code == 0
    assert [row["target"] for row in remote.rows("move", remote.id_of("new"), "--to", "INBOX")] == ["INBOX"]
    assert f"20 messages was broken off, and waits until the folder {folder} can be read" in remote.run("status").out
    proxy.reset()
    remote.rows("undo")
    assert (user.subjects(), remote.status()["ok"]) == (MOVED | {"C": ["new", "third"]}, True)
    assert (len(remote.rows("undo")), user.subjects()["A"]) == (20, SUBJECTS)


def test_a_cut_connection_is_not_called_moved_or_not_moved(ids, remote, user, proxy):
    proxy.cut_at(user.server.verb, carried_out=True)
    outcome = remote.run("move", *ids, "--to", "B", "--format", "jsonl")
    assert {(row["batch"], row["unconfirmed"]) for row in map(json.loads, outcome.out.splitlines())} == {(None, True)}
    proxy.reset()
    assert (outcome.code, remote.sync()["moved"], user.subjects()) == (1, 20, MOVED)


@pytest.mark.parametrize("rights", ["lrwsipk", "lrwstipk", "lr"], ids=["no marking", "no expunging", "only reading"])
@on(*CAPABILITIES)
def test_a_source_that_forbids_deleting(ids, remote, user, rights):
    user.server.allow(user, "A", rights)
    before = user.without_uids()
    outcome = remote.run("move", *ids, remote.id_of("third"), "--to", "B")
    assert (outcome.code, outcome.out.count("Not moved"), outcome.out.count("Moved")) == (1, 20, 1)
    assert (len(remote.rows("undo")), user.without_uids()) == (1, before)
    remote.sync()
    assert (remote.mirror(), [row["count"] for row in remote.rows("history")]) == (UNMOVED, [1, 1])


@pytest.mark.parametrize("target", ["readable", "unreadable"])
@on("COPY")
def test_a_move_elsewhere_does_not_strand_the_copies_of_a_broken_one(cut, ids, remote, user, proxy, target):
    cut(carried_out=True)
    if target == "unreadable":
        proxy.refuse(b'"B"')
    assert remote.run("move", *ids, "--to", "C").code == 1
    proxy.reset()
    remote.sync()
    assert user.subjects() == MOVED


@on("MOVE")
def test_trying_undo_again_does_not_skip_a_move_that_waits(cut, remote, user, proxy):
    remote.rows("move", remote.id_of("third"), "--to", "INBOX")
    cut(carried_out=True)
    proxy.refuse(b'"B"')
    assert ([remote.run("undo").code for _ in range(2)], user.subjects()["INBOX"]) == ([1, 1], ["third"])


@pytest.fixture
def twins(remote, user):
    """The id of a message that is twice in A."""
    user.add("A", *[raw("twin")] * 2)
    user.add("B")
    remote.sync()
    return remote.id_of("twin")


@on("MOVE")
def test_a_duplicate_is_not_taken_for_the_original_of_its_twin(twins, remote, user, proxy):
    proxy.cut_at(user.server.verb, carried_out=False)
    remote.run("move", twins, "--to", "B")
    proxy.reset()
    user.move("A", "B", "UID", "2")
    remote.sync()
    assert user.subjects() == {"INBOX": [], "A": ["twin"], "B": ["twin"]}


@on("COPY")
def test_duplicates_are_not_doubled_by_a_cut_and_new_uids(twins, remote, user, proxy):
    proxy.cut_at(user.server.verb, carried_out=True)
    remote.run("move", twins, "--to", "B")
    proxy.reset()
    user.server.renumber(user, "A")
    remote.sync()
    assert user.subjects() == {"INBOX": [], "A": [], "B": ["twin"] * 2}
    assert (len(remote.rows("undo")), user.subjects()["A"]) == (2, ["twin"] * 2)
