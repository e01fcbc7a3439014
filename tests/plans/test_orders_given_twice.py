"""A command that was cut off and is run again finishes the same work, and does nothing more."""

import os
import pty

import pytest

from mailaudit.plans import batch
from support.mail import raw
from support.proxy import Cut

SUBJECTS = [f"m{number}." for number in range(6)]


@pytest.fixture
def ids(remote, user, monkeypatch):
    """After an earlier move, which has nothing to do with these."""
    monkeypatch.setattr(batch, "AT_ONCE", 2)
    user.add("A", *map(raw, SUBJECTS))
    user.add("B")
    user.add("C", raw("earlier"))
    remote.sync()
    remote.rows("move", remote.id_of("earlier"), "--to", "INBOX")
    return list(map(remote.id_of, SUBJECTS))


def cut_off(remote, proxy, *call, at, carried_out):
    """At that one of its MOVE commands."""
    before = len(proxy.sent(rb"^UID MOVE"))

    def hook(first, second):
        command = first if carried_out else second
        if command.startswith(b"UID MOVE") and len(proxy.sent(rb"^UID MOVE")) == before + at and second[:1] != b"*":
            raise Cut
        return second if carried_out else None

    setattr(proxy, "rewrite" if carried_out else "answer", hook)
    assert remote.run(*call).code == 1
    proxy.reset()


everywhere = pytest.mark.parametrize(("at", "carried_out"), [(1, False), (2, True), (3, True)])


@everywhere
@pytest.mark.parametrize("how", ["bare", "batch", "ids"])
def test_an_undo(ids, remote, user, proxy, how, at, carried_out):
    before = user.subjects()
    [moved, *_] = remote.rows("move", *ids, "--to", "B")
    call = ["undo", *{"bare": [], "batch": ["--batch", moved["batch"]], "ids": ids}[how]]
    cut_off(remote, proxy, *call, at=at, carried_out=carried_out)
    assert (sorted(row["subject"] for row in remote.rows(*call)), user.subjects()) == (SUBJECTS, before)
    assert [(row["kind"], row["count"]) for row in remote.rows("history")] == [
        ("put_back", 6),
        ("moved", 6),
        ("moved", 1),
    ]
    assert [row["subject"] for row in remote.rows("undo")] == ["earlier"]


@everywhere
@pytest.mark.parametrize("how", ["move", "merge"])
def test_a_move(ids, remote, user, proxy, how, at, carried_out):
    call = ["move", *ids, "--to", "B"] if how == "move" else ["merge", "A", "B"]
    cut_off(remote, proxy, *call, at=at, carried_out=carried_out)
    user.add("A", raw("came since"))
    assert len(remote.rows(*call)) == 6
    assert (user.subjects()["A"], user.subjects()["B"]) == (["came since"], SUBJECTS)
    assert (len(remote.rows("undo")), user.subjects()["B"]) == (6, [])


def test_a_move_after_a_cut_off_undo_is_what_the_next_undo_means(ids, remote, user, proxy):
    remote.rows("move", *ids, "--to", "B")
    cut_off(remote, proxy, "undo", at=2, carried_out=False)
    remote.rows("move", remote.id_of("earlier"), "--to", "B")
    assert [row["subject"] for row in remote.rows("undo")] == ["earlier"]


def test_undoing_a_message_twice_takes_back_one_move(ids, remote, user):
    for folder in "BC":
        remote.rows("move", ids[0], "--to", folder)
    assert ([remote.run("undo", ids[0]).code for _ in range(2)], user.subjects()["B"]) == ([0, 2], SUBJECTS[:1])


@pytest.mark.parametrize(("typed", "moved"), [(b"\n", 0), (b"y\n", 21)])
def test_a_large_move_at_a_terminal_says_how_many_and_asks(remote, user, typed, moved):
    user.add("A", *(raw() for _ in range(21)))
    user.add("B")
    terminal, device = pty.openpty()
    process = remote.spawn("merge", "A", "B", stdin=device, stderr=device)
    shown = b""
    while b"This moves 21 messages" not in shown:
        shown += os.read(terminal, 4096)
    os.write(terminal, typed)
    assert (process.wait(60), len(user.subjects()["B"])) == (0 if moved else 1, moved)
