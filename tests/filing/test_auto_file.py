"""Filing by itself: only what was asked for, and only for as long as it keeps its promise."""

import os
import pty
import re
import time
from email import message_from_bytes
from email.policy import default

import pytest

from mailaudit.config import load_config
from mailaudit.demo.mailbox import generate
from support.bank import BANK, numbers, statement
from support.clients import tapped
from support.mail import deliver, raw, write_maildirs
from support.running import bridged
from support.server import PASSWORD, wait_until


def test_the_daemon_files_sure_new_mail_and_the_digest_undoes_it(configure, user, filed, tmp_path):
    user.add("INBOX", statement(100))
    with bridged(configure, user.section(tmp_path, auto_file="New")) as (mine, client):
        user.add("INBOX", statement(101), flags=["\\Flagged"])
        user.add("INBOX", raw("Quantum chromodynamics", "Gluons confine quarks."), statement(102))
        wait_until(lambda: numbers(user, BANK) == [102], "it is filed unasked")
        user.add("INBOX", statement(103), flags=["\\Answered"])
        client.post("sync?wait=true").raise_for_status()
        assert (numbers(user, "INBOX"), numbers(user, BANK), len(user.contents()["INBOX"])) == (
            [100, 101],
            [102, 103],
            3,
        )
        assert [flags for flags, *_ in list(user.contents()[BANK].values())[-2:]] == [[], [b"\\Answered"]]
        assert [(row["actor"], row["count"]) for row in mine.rows("history")] == [("automatic", 2)]

        mine.rows("digest", "--preview", tmp_path / "digest.txt")
        digest = (tmp_path / "digest.txt").read_text()
        [command] = re.findall(r"To put all back: mailaudit (.*)", digest)
        assert "Your statement 102" in digest and "Your statement 103" in digest
        mine.rows(*command.split())
        client.post("sync?wait=true").raise_for_status()
        assert numbers(user, "INBOX") == [100, 101, 102, 103]


@pytest.mark.in_memory
@pytest.mark.quick
def test_read_mail_is_filed_once_it_is_read(configure, user, filed, tmp_path):
    mine = configure(user.section(tmp_path, auto_file="read"))
    mine.sync()
    user.add("INBOX", statement(100), statement(101))
    mine.sync()
    assert numbers(user, BANK) == []
    user.flag("INBOX", b"\\Seen", "SUBJECT", "101")
    mine.sync()
    assert (numbers(user, "INBOX"), numbers(user, BANK)) == ([100], [101])
    assert [flags for flags, *_ in user.contents()["INBOX"].values()] == [[]]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_kill_at_the_move_doubles_and_loses_nothing(configure, user, filed, proxy, tmp_path, when):
    mine = configure(user.section(tmp_path, port=proxy.port, auto_file="new"))
    mine.sync()
    user.add("INBOX", *map(statement, range(100, 105)))

    process = mine.fork("sync")
    proxy.cut_at(b"UID MOVE", carried_out=when == "after", then=process.kill)
    assert process.start().wait(60) == -9
    proxy.reset()
    mine.sync()
    assert sorted(numbers(user, "INBOX") + numbers(user, BANK)) == list(range(100, 105))
    mine.run("undo")
    mine.sync()
    assert numbers(user, "INBOX") == list(range(100, 105))


class Owner:
    def __init__(self, configure, mail):
        self._configure, self.mail, self._count = configure, mail, 100

    def switch(self, mode, limit=200):
        settings = f'writable = true\nauto_file = "{mode}"\nauto_file_limit = {limit}\n'
        self.mine = self._configure(f'[accounts.own]\nmailbox = "{self.mail}"\n{settings}')
        self.mine.sync()

    def receive(self, count):
        """Returns how many of them are filed."""
        paths = [deliver(self.mail / "INBOX", statement(self._count + at), flags="") for at in range(count)]
        self._count += count
        self.mine.sync()
        return sum(not path.exists() for path in paths)

    def take_back(self, count, folder):
        for path in sorted((self.mail / BANK).glob("cur/*mailaudit*"))[-count:]:
            path.rename(self.mail / folder / "cur" / path.name)
        self.mine.sync()


@pytest.fixture
def owner(configure, mail, tidy):
    write_maildirs(mail, tidy)
    for number in range(30):
        deliver(mail / BANK, statement(number))
    deliver(mail / "INBOX", raw(sent=time.time()))
    return Owner(configure, mail)


def test_asking_for_a_suggestion_does_not_file_the_message_that_is_being_read(owner, configure, mail):
    with bridged(configure, f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\nauto_file = "read"\n') as (mine, _):
        opened = deliver(mail / "INBOX", statement(100))
        assert (mine.run("suggest", opened, "--sure").out, opened.exists()) == (f"{BANK}\n", True)


def test_it_is_off_by_default_and_leaves_what_came_while_it_was_off(owner):
    owner.switch("new")
    owner.switch("off")
    assert owner.receive(2) == 0
    deliver(owner.mail / "INBOX", statement(99))
    owner.switch("new")
    assert (owner.receive(2), len(list(owner.mail.glob("INBOX/cur/*")))) == (2, 4)


def test_what_is_taken_back_stays_and_teaches(owner, tmp_path):
    owner.switch("new")
    (asked := tmp_path / "next.eml").write_bytes(statement(102))
    assert owner.receive(1) == 1
    [before] = owner.mine.rows("suggest", asked)
    owner.take_back(1, "INBOX")
    assert owner.mine.rows("suggest", asked)[0]["leave"] > before["leave"] + 0.1
    owner.mine.sync()
    assert [row["stays"] for row in owner.mine.rows("sort") if "statement" in row["subject"]] == ["you took it back"]


def test_a_reply_to_the_digest_puts_back_what_was_filed(owner):
    owner.switch("new")
    assert owner.receive(2) == 2
    owner.mine.rows("digest")
    [digest] = (message_from_bytes(path.read_bytes(), policy=default) for path in owner.mail.glob("INBOX/new/*"))
    deliver(owner.mail / "Sent", tapped(digest, "Put all back").as_bytes())
    owner.mine.sync()
    assert sum("statement" in subject for subject in owner.mine.mirror()["INBOX"]) == 2


def test_corrections_stop_it_until_it_is_resumed(owner):
    owner.switch("new")
    assert owner.receive(8) == 8
    owner.take_back(3, "Money/Tax")
    assert "you took back 3 of the last 8" in owner.mine.run("status").out
    assert owner.mine.rows("digest")[0]["delivered"]
    [digest] = owner.mail.glob("INBOX/new/*")
    assert b"Filing by itself has stopped" in digest.read_bytes()
    choir = [letter.raw for letter in generate(seed=1) if letter.folder == "Choir" and letter.fault == "ok"][-8:]
    for resumed in (False, True):
        paths = [deliver(owner.mail / "INBOX", choir.pop()) for _ in range(4)]
        owner.mine.sync()
        assert any(not path.exists() for path in paths) == resumed
        assert owner.mine.rows("autofile", "--resume")[0]["stopped"] is None


def test_it_pauses_at_its_limit_and_says_so(owner):
    owner.switch("new", limit=5)
    assert (owner.receive(3), owner.receive(4), owner.receive(1)) == (3, 2, 0)
    outcome = owner.mine.run("status")
    assert (outcome.code, "limit of 5 messages" in outcome.out) == (1, True)


def test_a_bare_undo_takes_back_the_users_own_move_first(owner):
    owner.switch("new")
    own = owner.mine.rows("move", owner.mine.id_of("Hello"), "--to", "Home")
    assert owner.receive(2) == 2
    assert [row["id"] for row in owner.mine.rows("undo")] == [own[0]["id"]]


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_trusted_senders_mail_is_filed_though_several_come_in_a_quiet_time(owner, count):
    owner.switch("new")
    owner.mine.rows("move", owner.mine.id_of("Hello"), "--to", "Home")
    assert owner.receive(count) == count


def test_setup_offers_it_with_what_it_would_have_done(configure, user, filed):
    mine, (terminal, device) = configure(""), pty.openpty()
    where = ["--account", "work", "--user", user.name, "--host", "localhost", "--port", user.server.tls_port]
    secrets = ["--ca-file", user.server.certificates.ca_file, "--password-command", f"echo {PASSWORD}"]
    process = mine.spawn("setup", *where, *secrets, "--no-service", stdin=device, stdout=-1)
    os.write(terminal, b"y\nyes\nRead\n")
    assert re.search(r"would have filed \d+ by itself, none of them otherwise", process.communicate(timeout=60)[0])
    assert load_config(mine.options[1]).accounts["work"].auto_file == "read"


@pytest.mark.parametrize(("setting", "told"), [('auto_file = "new"', "writable"), ("auto_file = true", '"read"')])
def test_a_setting_that_cannot_work_is_named(configure, mail, setting, told):
    outcome = configure(f'[accounts.own]\nmailbox = "{mail}"\n{setting}\n').run("sync")
    assert (outcome.code, told in outcome.err) == (2, True)
