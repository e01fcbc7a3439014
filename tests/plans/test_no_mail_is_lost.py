"""An original goes only when its copy is proven. In doubt both stay, and the owner is told."""

import re
from contextlib import ExitStack
from functools import cache

import pytest

from mailaudit.sources.imap import mover
from support.dovecot import Dovecot
from support.mail import raw, with_attachment

CAPABILITIES = {"MOVE": "", "COPY": "IMAP4rev1 UIDPLUS NAMESPACE"}


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as running:
        yield cache(lambda verb: running.enter_context(Dovecot(capabilities=CAPABILITIES[verb])))


@pytest.fixture(params=CAPABILITIES)
def verb(request):
    return request.param


@pytest.fixture
def server(servers, verb):
    return servers(verb)


def on(verb):
    return pytest.mark.parametrize("verb", [verb])


@pytest.fixture
def cut(remote, user, proxy, verb):
    def move_and_be_cut_off(*messages, carried_out=False):
        user.add("A", *messages)
        user.add("B")
        remote.sync()
        proxy.cut_at(b"UID " + verb.encode(), carried_out=carried_out)
        assert remote.run("move", remote.id_of("Deed"), "--to", "B").code == 1
        proxy.reset()

    return move_and_be_cut_off


def is_told(remote):
    return any("Both copies stay" in problem for problem in remote.status()["problems"])


@pytest.mark.parametrize("other", [None, b"scan" * 99_999 + b"scam"], ids=["no attachment", "another of its size"])
def test_a_look_alike_in_the_target_is_no_copy(cut, remote, user, other, monkeypatch):
    monkeypatch.setattr(mover, "_BYTES_A_COMMAND", 100_000, raising=False)
    deed, alike = with_attachment(b"scan" * 100_000), with_attachment(other)
    cut(deed)
    user.add("B", alike)
    assert "Both copies stay" in remote.run("sync").err
    remote.sync()
    assert (user.bytes(), is_told(remote)) == ({"INBOX": [], "A": [deed], "B": [alike]}, True)
    assert remote.rows("digest")[0]["delivered"]
    assert "Both copies stay" in user.digests()[0].get_body(["plain"]).get_content()
    user.delete("B")
    remote.sync()
    assert (user.bytes()["A"], is_told(remote)) == ([deed], False)


@on("MOVE")
def test_the_owners_own_copy_keeps_its_original(cut, remote, user):
    cut(deed := raw("Deed"))
    user.copy("A", "B")
    again = remote.run("move", remote.id_of("Deed"), "--to", "B")
    assert (user.bytes(), again.code, is_told(remote)) == ({"INBOX": [], "A": [deed], "B": [deed]}, 1, True)


@on("COPY")
def test_a_copy_with_the_same_bytes_finishes_the_move(cut, remote, user, monkeypatch):
    monkeypatch.setattr(mover, "_BYTES_A_COMMAND", 100_000, raising=False)
    cut(deed := with_attachment(b"scan" * 100_000), carried_out=True)
    remote.sync()
    assert (user.bytes(), is_told(remote)) == ({"INBOX": [], "A": [], "B": [deed]}, False)


@on("COPY")
def test_only_what_the_server_names_as_copied_is_expunged(remote, user, proxy):
    first, second = raw("first"), raw("second")
    user.add("A", first, second)
    user.add("B")
    remote.sync()
    proxy.alter = lambda command: re.sub(rb"^UID COPY \S+", b"UID COPY 1", command)
    assert remote.run("move", remote.id_of("first"), remote.id_of("second"), "--to", "B").code == 1
    assert user.bytes() == {"INBOX": [], "A": [second], "B": [first]}


def test_a_message_that_another_machine_moves_at_the_same_moment_is_named(remote, user, proxy, verb):
    user.add("A", deed := raw("Deed"))
    user.add("B")
    remote.sync()
    proxy.answer = lambda tag, command: user.add("B", deed) if command.startswith(b"UID " + verb.encode()) else None
    remote.run("move", remote.id_of("Deed"), "--to", "B")
    assert (user.bytes(), is_told(remote)) == ({"INBOX": [], "A": [], "B": [deed] * 2}, True)


def test_duplicates_that_were_moved_together_all_come_back(remote, user):
    twin = raw("Deed")
    user.add("A", twin, twin, twin, raw("other"))
    user.add("B", twin)
    remote.sync()
    before = user.bytes()
    user.move("A", "B", "SUBJECT", "Deed")
    remote.sync()
    [batch] = remote.rows("history")
    assert (batch["count"], len(remote.rows("undo", "--batch", batch["batch"])), user.bytes()) == (3, 3, before)
