"""Commands that are handed a message, and the recipes of docs/reference/pipelines.md in real mutt and procmail."""

import os
import pty
import re
import select
import shlex
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from mailaudit.cli import daemon_client as asking
from mailaudit.demo.mailbox import generate
from support.dovecot import Dovecot
from support.mail import as_mbox, deliver, raw, write_maildirs
from support.running import bridged, configurer
from support.server import wait_until

ROOT = Path(__file__).parents[2]
# Each would do harm if a shell, procmail or mutt read it as anything but a name.
ODD = {
    "Choir": "|touch pwned; $(touch pwned) `touch pwned`",
    "School": "-n 'Büro' \"$HOME\" * <enter>",
    "Home": "!me@localhost",
}
STRANGE = raw("Quantum chromodynamics", "Gluons confine quarks.", sent=1_766_000_000)
_new = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.alone]


def fresh(kind):
    """A message of that kind which no test has used."""
    return _new.pop(max(at for at, letter in enumerate(_new) if letter.folder == kind))


def tidy(letters):
    """An owner who never slips, so that the model can be sure."""
    return [letter for letter in letters if letter.fault == "ok" and letter.folder != "INBOX"]


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/reference/pipelines.md").read_text(), re.DOTALL)


def holders(mail, message_id):
    found = (path for path in mail.rglob("*") if path.is_file() and f"ID: <{message_id}>".encode() in path.read_bytes())
    return [str(path.parent.parent.relative_to(mail)) for path in found]


def install(home, script):
    (home / ".local/bin").mkdir(parents=True, exist_ok=True)
    (home / ".local/bin/mailaudit").write_text(f"#!/bin/sh\n{script}\n")
    (home / ".local/bin/mailaudit").chmod(0o755)


def launcher(mine):
    call = shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable, "-m", "mailaudit"])
    return f'exec {call} "$@" {shlex.join(map(str, [*mine.options, "--state", mine.state]))}'


@pytest.fixture(scope="module")
def desk(letters, tmp_path_factory):
    """A home with Maildirs and a running daemon."""
    home = tmp_path_factory.mktemp("pipelines")
    write_maildirs(
        home / "Mail", [replace(letter, folder=ODD.get(letter.folder, letter.folder)) for letter in tidy(letters)]
    )
    deliver(home / "Mail/INBOX", raw())
    with bridged(configurer(home), '[accounts.me]\nmailbox = "Mail"\nwritable = true\n') as (mine, client):
        install(home, launcher(mine))
        yield SimpleNamespace(home=home, mail=home / "Mail", mine=mine, client=client)


def test_suggest_asks_the_daemon_and_leaves_no_token(desk, monkeypatch):
    monkeypatch.delattr(asking, "_by_ourselves")
    message, paired = fresh("Money/Bank").raw, desk.mine.query("SELECT id FROM tokens")
    [row] = desk.mine.run("suggest", "--format", "jsonl", "-", stdin=message.decode()).rows
    assert row == {"file": "-", **desk.client.post("suggest", content=message).json()}
    assert desk.mine.query("SELECT id FROM tokens") == paired
    shown = desk.mine.run("suggest", "-", stdin=STRANGE.decode()).out.splitlines()
    assert (shown[0].strip(), "Leave it" in shown[1]) == ("Quantum chromodynamics", True)


def test_asking_the_daemon_loads_neither_the_model_nor_the_reader(desk, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = desk.mine.run_apart("suggest", "-", stdin=fresh("Money/Bank").raw.decode())
    imported = set(re.findall(r"\| +([\w.]+)$", done.err, re.MULTILINE))
    assert ("Money/Bank (sure)" in done.out, "mailaudit.config" in imported) == (True, True)
    assert not imported & {"numpy", "fastapi", "mailaudit.mail.reader"}


def test_sure_prints_the_folder_or_nothing(desk, tmp_path):
    bank = fresh("Money/Bank").raw
    for message, printed in ((bank, "Money/Bank\n"), (as_mbox(bank), "Money/Bank\n"), (STRANGE, "")):
        done = desk.mine.run("suggest", "--sure", "-", stdin=message.decode())
        assert (done.code, done.out, done.err) == (0, printed, "")
    (tmp_path / "a").write_bytes(STRANGE)
    (tmp_path / "b").write_bytes(bank)
    assert desk.mine.run("suggest", "--sure", tmp_path / "a", tmp_path / "b").out == f"{tmp_path}/b\tMoney/Bank\n"


@pytest.mark.parametrize("command", ["suggest", "explain", "keep", "move"])
def test_no_message_or_several_are_refused(desk, command):
    for given, why in (("", "is empty"), ("\ufeff\r\n", "is empty"), (as_mbox(raw(), raw()).decode(), "several")):
        done = desk.mine.run(command, "-", stdin=given)
        assert (done.code, done.out, why in done.err) == (2, "", True)


def test_a_line_of_text_that_starts_with_from_is_no_second_message(desk):
    message = as_mbox(raw("Trip", "Hello,\n\nFrom Monday on I am away.\nNote: no mail."))
    assert len(desk.mine.run("suggest", "--format", "jsonl", "-", stdin=message.decode()).rows) == 1


@pytest.mark.parametrize("way", ["bare", "bracketed", "piped", "piped as mbox"])
def test_a_message_is_named_by_its_message_id_or_handed_over(desk, way):
    letter = fresh("Money/Bank")
    deliver(desk.mail / "INBOX", letter.raw)
    name = {"bare": letter.message_id, "bracketed": f"<{letter.message_id}>"}.get(way, "-")
    stdin = (as_mbox(letter.raw) if "mbox" in way else letter.raw).decode()

    def row(command, *arguments):
        [only] = desk.mine.run(command, name, "--format", "jsonl", *arguments, stdin=stdin).rows
        return only

    assert (row("move")["target"], holders(desk.mail, letter.message_id)) == ("Money/Bank", ["Money/Bank"])
    explained, kept = row("explain"), row("keep")
    assert (explained["message_id"], explained["folders"]) == (letter.message_id, ["Money/Bank"])
    assert (kept["what"], kept["folder"]) == (explained["id"], "Money/Bank")


def test_a_message_that_is_unknown_ambiguous_or_unsure_is_not_moved(desk):
    for subject in ("One", "Two"):
        deliver(desk.mail / "INBOX", raw(subject, Message_ID="<twin@example.org>"))
    deliver(desk.mail / "INBOX", raw("Lichen", "Grows slowly.", "x@moss.example", Message_ID="<odd@example.org>"))
    for name, why in (("twin", "stands for several"), ("nobody", "in none of the folders"), ("odd", "with --to")):
        done = desk.mine.run("move", f"{name}@example.org")
        assert (done.code, why in done.err) == (2, True), done.err
    assert holders(desk.mail, "twin@example.org") + holders(desk.mail, "odd@example.org") == ["INBOX"] * 3


def test_a_sync_that_is_waited_for_has_been_learnt(desk):
    def from_the_keeper(number):
        return raw(f"Hive {number}", "Honey and wax.", "keeper@bees.example", 1_766_000_000 + number)

    for number in range(3):
        deliver(desk.mail / "Bees", from_the_keeper(number))
    assert desk.client.post("sync?wait=true").status_code == 200
    assert desk.client.post("suggest", content=from_the_keeper(9)).json()["suggestions"][0]["folder"] == "Bees"
    assert desk.client.post("sync").status_code == 202


def test_status_shows_the_running_score(desk):
    score, text = desk.mine.status()["score"], desk.mine.run("status").out
    assert (score["answers"] > 300, score["sure_right"] >= 0.98) == (True, True)
    assert f"right for {score['top1']:.0%} of the last {score['answers']} filed messages" in text
    assert f"of {score['sure_share']:.0%} of those, and then right {score['sure_right']:.1%}" in text


def test_it_answers_with_the_server_unreachable(configure, letters, tmp_path):
    bank = fresh("Money/Bank").raw.decode()
    with Dovecot() as server:
        user = server.new_user()
        user.add_letters(tidy(letters))
        with bridged(configure, user.section(tmp_path)) as (mine, client):
            server.stop()
            try:
                assert client.post("sync?wait=true").status_code == 502
                done = mine.run("suggest", "--sure", "--verbose", "-", stdin=bank)
                assert (done.out, "The daemon answered" in done.err) == ("Money/Bank\n", True)
                mine.process.terminate()
                mine.process.wait()
                for call in (["suggest", "--sure"], ["explain"]):
                    done = mine.run(*call, "-", stdin=bank)
                    assert (done.code, "Money/Bank" in done.out, "last sync" in done.err) == (0, True, True)
                done = mine.run("suggest", "--sure", "--no-sync", "-", stdin=bank)
                assert (done.out, done.err) == ("Money/Bank\n", "")
            finally:
                server.start()


def test_without_a_sync_ever_it_says_so_and_makes_no_state(local, files):
    done = local.run("suggest", "--no-sync", "-", stdin=STRANGE.decode())
    assert (done.code, "never been synced" in done.err, local.state.exists()) == (2, True, False)


def procmail(home, message, recipe=None):
    (home / ".procmailrc").write_text(recipe or recipes("procmailrc")[0])
    # With -m it keeps away from the system's spool.
    call = ["procmail", "-m", f"HOME={home}", home / ".procmailrc"]
    subprocess.run(call, input=as_mbox(message), cwd=home, timeout=60, check=True)


def test_procmail_files_what_is_sure_and_names_stay_text(desk):
    for kind in ("Money/Bank", *ODD):
        procmail(desk.home, (letter := fresh(kind)).raw)
        assert holders(desk.mail, letter.message_id) == [ODD.get(kind, kind)]
    procmail(desk.home, raw("Tides", "The moon pulls.", "sea@shore.example", Message_ID="<tides@example.org>"))
    assert holders(desk.mail, "tides@example.org") == ["INBOX"]
    assert not list(desk.home.rglob("pwned"))


def test_what_procmail_files_is_no_proof(desk):
    desk.mine.sync()
    before = desk.mine.rows("status")[0]["score"]["answers"]
    procmail(desk.home, (letter := fresh("Money/Bank")).raw)
    desk.client.post("sync?wait=true").raise_for_status()
    [latest] = desk.mine.rows("history", "--all", "--limit", 1)
    assert (latest["actor"], latest["examples"][0]["message_id"]) == ("automatic", letter.message_id)
    assert desk.mine.rows("status")[0]["score"]["answers"] == before


def test_procmail_with_maildir_plus_plus(local, letters, tmp_path):
    mail, (recipe, changes) = tmp_path / "Mail", recipes("procmailrc")
    write_maildirs(mail, [replace(letter, folder=f".{letter.folder.replace('/', '.')}") for letter in tidy(letters)])
    deliver(mail, raw())
    local.options = ("--mailbox", mail)
    local.sync()
    install(tmp_path, launcher(local))
    for line in changes.splitlines():
        recipe = re.sub(f"(?m)^{line.split('=')[0]}=.*", line, recipe)
    procmail(tmp_path, (bank := fresh("Money/Bank")).raw, recipe)
    procmail(tmp_path, raw("Tides", Message_ID="<tides@example.org>"), recipe)
    assert holders(mail, bank.message_id) + holders(mail, "tides@example.org") == [".Money.Bank", "."]


@pytest.mark.parametrize("failure", ["missing", "unconfigured", "kill -9 $$", "echo Gone", "exec sleep 100"])
def test_procmail_loses_nothing_when_mailaudit_fails(configure, tmp_path, failure):
    (tmp_path / "Mail").mkdir()
    if failure != "missing":
        install(tmp_path, launcher(configure("not TOML")) if failure == "unconfigured" else failure)
    recipe = recipes("procmailrc")[0]
    # Larger than a pipe holds.
    message = raw("Long", "A line of text.\n" * 20_000)
    procmail(tmp_path, message, recipe.replace("timeout 20", "timeout 1") if "sleep" in failure else recipe)
    [delivered] = (path for path in (tmp_path / "Mail").rglob("*") if path.is_file())
    assert delivered.parent == tmp_path / "Mail/INBOX/new"
    assert delivered.read_bytes().strip() == message.replace(b"\r\n", b"\n").strip()


@contextmanager
def mutt(home, folder):
    """Yields a function that types keys, and returns what the command that they start has printed."""
    (home / ".muttrc").write_text(recipes("muttrc")[0])
    ours, theirs = pty.openpty()
    env = os.environ | {"HOME": str(home), "TERM": "vt100", "PATH": f"{home}/.local/bin:{os.environ['PATH']}"}
    call = ["mutt", "-n", "-e", f"set folder={home}/Mail", "-f", folder]
    process = subprocess.Popen(call, stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=home)

    def read_until(text):
        screen = bytearray()

        def has_come():
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 1 << 16))
            return text in screen

        wait_until(has_come, f"mutt shows {text}", 30)
        return screen.decode(errors="replace")

    def press(keys):
        os.write(ours, keys.encode())
        printed = read_until(b"Press any key")
        os.write(ours, b"\n")
        read_until(b"Msgs:")
        return printed

    try:
        read_until(b"Msgs:")
        yield press
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_the_keys_for_mutt(desk):
    letter, inbox = fresh("Choir"), desk.mail / "INBOX"
    deliver(inbox, letter.raw)
    with mutt(desk.home, inbox) as press:
        shown = press(f"l~i {re.escape(letter.message_id.split('@')[0])}@\r,s")
        assert ("|touch pwned;" in shown, "(sure)" in shown) == (True, True)
        assert "Where mail like this goes" in press(",e")
        press(",m")
    assert holders(desk.mail, letter.message_id) == [ODD["Choir"]]
    with mutt(desk.home, desk.mail / "Money/Tax") as press:
        press("1\rtt;,k")
    assert [row["folder"] for row in desk.mine.rows("keep", "--list")].count("Money/Tax") == 2
    desk.mine.rows("undo", desk.mine.rows("explain", letter.message_id)[0]["id"])
    assert holders(desk.mail, letter.message_id) == ["INBOX"]
    assert not list(desk.home.rglob("pwned"))
