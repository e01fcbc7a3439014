"""mailaudit on Windows' Python, under Wine, against a Dovecot outside it. tests/windows/run runs this."""

import gzip
import json
import os
import pty
import select
import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import pytest

from support.checkout import build_wheel, copy_checkout
from support.command import Installation, Outcome
from support.mail import as_mbox, raw
from support.server import PASSWORD, free_port, is_listening, wait_until
from support.stores import as_emlx, as_msg, as_takeout, put

WORK, PYTHON = Path(os.environ["WINE_WORK"]), Path(os.environ["WINDOWS_PYTHON"]) / "python.exe"
SCRIPTS = WORK / "Zoë's venv/Scripts"
RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {"LANG": "C.UTF-8"}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def start(*words, env=None, **options):
    call = ["wine", *(windows_path(word) if isinstance(word, Path) else str(word) for word in words)]
    return subprocess.Popen(call, env=ENVIRONMENT | (env or {}), cwd=WORK, encoding="utf-8", **options)


def succeed(*words, **options):
    with start(*words, errors="replace", **PIPES, **options) as process:
        out, err = process.communicate(timeout=900)
    assert process.returncode == 0, out + err
    return out


def python(code, *arguments):
    return succeed(SCRIPTS / "python.exe", "-c", code, *arguments).strip()


class OnWindows(Installation):
    def spawn(self, command, *arguments, **options):
        return start(SCRIPTS / "mailaudit.exe", command, *self.options, "--state", self.state, *arguments, **options)

    def run(self, command, *arguments, stdin=""):
        # Wine passes its own stderr on to a service that is started, so that pipe may never end.
        errors, sink = os.pipe()
        try:
            outcome = Outcome.of(self.spawn(command, *arguments, **PIPES | {"stderr": sink}), stdin)
            os.write(sink, b"\n")
            return replace(outcome, err=os.read(errors, 1 << 16).decode())
        finally:
            os.close(errors)
            os.close(sink)

    def say(self, command, *arguments, stdin=""):
        outcome = self.run(command, *arguments, stdin=stdin)
        assert outcome.code == 0, outcome.out + outcome.err
        return outcome.out


@pytest.fixture(scope="session", autouse=True)
def installed(tmp_path_factory):
    """From wheels alone. The libraries stay from one run to the next."""
    wheel = build_wheel(tmp_path_factory.mktemp("wheel"))
    if not SCRIPTS.exists():
        succeed(PYTHON, "-m", "venv", SCRIPTS.parent)
    for options in (["--only-binary", ":all:"], ["--force-reinstall", "--no-deps"]):
        succeed(SCRIPTS / "python.exe", "-m", "pip", "install", "--quiet", *options, wheel)


@pytest.fixture
def place():
    """Short, since a command under the Run key must be."""
    shutil.rmtree(directory := WORK / "é 中", ignore_errors=True)
    directory.mkdir()
    return directory


@pytest.fixture
def mine(place):
    (place / "config.toml").write_text("")
    return OnWindows(place / "state", "--config", place / "config.toml")


def set_up(mine, user, *more, stdin=""):
    server = ["--host", "localhost", "--port", user.server.tls_port, "--ca-file", user.server.certificates.ca_file]
    return mine.say("setup", "--account", "work", "--user", user.name, *server, "--no-prompts", *more, stdin=stdin)


def test_the_quickstart(place):
    checkout = copy_checkout(place / "my mailaudit")
    out = succeed("cmd", "/c", checkout / "deploy/quickstart.cmd", env={"PYTHON": windows_path(PYTHON)})
    assert ("Annoy could not be built" in out, "misfiled" in out, "mailaudit start" in out) == (True, True, True)


def test_the_demo():
    assert "misfiled" in succeed(SCRIPTS / "mailaudit.exe", "demo")


def test_an_audit_a_move_an_undo_and_erase_with_the_password_in_the_keyring(mine, server, letters):
    user = server.new_user("pässwörd-密码")
    user.add_letters(letters)
    user.add("Квитанции", raw("Счёт"))
    assert set_up(mine, user, "--secret-stdin", "--no-service", stdin=f"\ufeff{user.password}\r\n")
    slips = {letter.message_id: letter for letter in letters if letter.fault == "misfiled"}
    found = [row for row in mine.rows("audit") if row["message_id"].strip("<>") in slips]
    assert len(found) > 0.7 * len(slips)
    assert "Квитанции" in mine.say("folders")

    before = user.subjects()
    [moved] = mine.rows("move", found[0]["id"], "--only")
    assert len(user.subjects()[moved["target"]]) == len(before[moved["target"]]) + 1
    mine.say("audit")
    mine.say("undo")
    assert user.subjects() == before

    mine.say("erase", "--yes")
    assert not [path for path in mine.state.glob("mailaudit-cache/**/*") if path.is_file()]
    assert "The keyring has no password" in mine.run("sync").err


def test_a_long_token_is_kept_in_entries_that_windows_would_take():
    # Wine takes entries of any size, so they are measured.
    code = """if True:
        from keyring.backends.Windows import WinVaultKeyring as Vault
        from mailaudit.sources.auth.secrets import *
        written, write = {}, Vault._set_password
        Vault._set_password = lambda self, at, user, text: [written.update({at: text}), write(self, at, user, text)]
        for user, token in [("a", "x" * 5000), ("b", "short"), ("a", "y" * 3000), ("c", "z" * 700)]:
            write_secret(user, token)
        assert list(map(read_secret, "abc")) == ["y" * 3000, "short", "z" * 700]
        assert all(map(delete_secret, "abc")) and not any(map(Vault()._read_credential, written))
        print(max(len(text.encode("utf-16-le")) for text in written.values()))
    """
    assert 0 < int(python(code)) <= 2560


def test_a_password_command_that_hangs_is_given_up():
    code = """if True:
        import os, sys
        from mailaudit.sources.auth import secrets
        secrets.DEADLINE_SECONDS = 3
        # It lives until we have ended, so it cannot be waited for.
        wait = f"import _winapi as w; w.WaitForSingleObject(w.OpenProcess(w.SYNCHRONIZE, 0, {os.getpid()}), 10 ** 6)"
        try:
            secrets.run_password_command(f'"{sys.executable}" -c "{wait}"')
        except secrets.SignInError as error:
            print(error)
    """
    assert "gave no answer in 3 seconds" in python(code)


def test_a_worker_runs_below_normal_priority(place):
    (place / "work.py").write_text(
        "import ctypes\n"
        "from mailaudit.workers import Worker\n"
        "def priority(): return ctypes.windll.kernel32.GetPriorityClass(ctypes.c_void_p(-1))\n"
        "if __name__ == '__main__': print([hex(Worker(niceness).call(priority)) for niceness in (0, 10)])\n"
    )
    assert succeed(SCRIPTS / "python.exe", place / "work.py").strip() == "['0x20', '0x4000']"


def test_a_cache_is_saved_replaced_and_erased_while_it_is_in_use(place):
    code = """if True:
        import pathlib, shutil, sys, numpy
        from mailaudit.store.cache import Cache
        cache = Cache(directory := pathlib.Path(sys.argv[1]))
        cache.save({}, {"a": numpy.ones(9)})
        old = cache.load()
        array = old.array("a")
        with (directory / old.files["a"].name).open():
            cache.save({}, {"a": numpy.ones(2)})
        new = cache.load().array("a")
        shutil.rmtree(directory)
        print(array.sum(), new.sum())
    """
    assert python(code, place / "cache") == "9.0 2.0"


def test_the_service_serves_the_bridge_stops_and_starts_at_sign_in(mine, place, user, letters):
    user.add_letters(letters)
    (place / "password").write_text(f"{PASSWORD}\r\n")
    mine.options[1].write_text(f'[digest]\ndeliver = "none"\n[bridge]\nport = {(port := free_port())}\n')
    succeed("reg", "add", r"HKCR\.js", "/v", "Content Type", "/d", "text/plain", "/f")
    try:
        set_up(mine, user, "--password-command", f'type "{windows_path(place / "password")}"', "--service")
        headers = {"Authorization": f"Bearer {mine.rows('pair')[0]['token']}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False) as client:

            def is_ready():
                [account] = client.get("/api/v1/status").json()["accounts"]
                return account["ready"] and account["last_audit"]

            wait_until(is_ready, "it has learnt and audited", 300)
            letter = next(letter for letter in letters if letter.folder == "Travel" and letter.fault == "ok")
            assert client.post("/api/v1/suggest", content=letter.raw).json()["suggestions"][0]["folder"] == "Travel"
            assert client.get("/review/keys.js").headers["content-type"].startswith("text/javascript")
            user.add("INBOX", raw("just arrived"))
            history = partial(client.get, "/api/v1/history", params={"arrivals": True})
            wait_until(lambda: "just arrived" in history().text, "IDLE has brought the new mail")
        assert "The service is running" in mine.say("service")
        assert "service is running" in mine.say("doctor")

        assert "has stopped" in mine.say("service", "stop")
        assert (mine.state / "daemon.log").read_text().endswith("Stopped.\n")
        assert (is_listening(port), mine.run("service").code) == (False, 1)

        # Wine's start-up runs what is under the Run key, as Explorer does at sign-in.
        assert "pythonw.exe" in succeed("reg", "query", RUN_KEY, "/v", "mailaudit")
        start("wineboot", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait()
        wait_until(lambda: is_listening(port), "it has started at sign-in", 120)

        approved = RUN_KEY.replace("Run", r"Explorer\StartupApproved\Run")
        succeed("reg", "add", approved, "/v", "mailaudit", "/t", "REG_BINARY", "/d", "03" + "00" * 11, "/f")
        assert "switched off" in mine.run("service").out
        assert "The service is running" in mine.say("service", "start")
    finally:
        removal = mine.run("service", "remove")
    assert ("removed" in removal.out, is_listening(port)) == (True, False)
    assert "No service is installed" in mine.run("service").out


@pytest.fixture
def maildir(mine, place, letters):
    """As mbsync names the files on Windows."""
    for number, letter in enumerate(letters):
        for part in ("cur", "new", "tmp"):
            (place / "mail" / letter.folder / part).mkdir(parents=True, exist_ok=True)
        (place / "mail" / letter.folder / f"cur/{number}.M1.test;2,S").write_bytes(letter.raw)
    mine.options[1].write_text(f"[accounts.old]\nmailbox = '{windows_path(place / 'mail')}'\nwritable = true\n")
    return place / "mail"


def test_moves_in_a_maildir(mine, maildir):
    finding = mine.rows("audit")[0]
    for name in ("a:b", r"..\outside", "nul", "what?"):
        assert "cannot be a folder's name" in mine.run("move", finding["id"], "--to", name, "--create").err
    mine.say("move", finding["id"], "--only", "--to", "Büro ~ %OS%", "--create")
    [moved] = maildir.glob("B*ro ~ %OS%/cur/*")
    assert moved.name.endswith(";2,S")
    mine.say("undo")
    assert not moved.exists()


def test_review_takes_one_key_at_a_console(mine, maildir):
    terminal, device = pty.openpty()
    process, shown = mine.spawn("review", stdin=device, stdout=device, stderr=device), bytearray()

    def shows(text):
        while select.select([terminal], [], [], 0)[0]:
            shown.extend(os.read(terminal, 9999))
        return text in shown

    try:
        # Windows spells the right arrow with an M, which must move nothing.
        for prompt, key in [(b"quit", b"\x1b[Ck"), (b"undo", b"q")]:
            wait_until(lambda prompt=prompt: shows(prompt), f"it shows {prompt}", 120)
            os.write(terminal, key)
        wait_until(lambda: [shows(b""), process.poll() is not None][1], "it has ended")
    finally:
        process.kill()
    assert (process.returncode, len(mine.rows("keep", "--list")) > 0) == (0, True)
    assert not list(maildir.glob("**/*.mailaudit*"))


def test_files_and_pipes_are_read_as_on_linux(mine, place):
    message = raw("Счёт 中", "Grüße\x1a and more")
    (place / "one.eml").write_bytes(message)
    [expected] = Installation(place / "linux").rows("inspect", place / "one.eml")
    piped = mine.say("inspect", "-", "--format", "jsonl", stdin=message.decode())
    for row in (json.loads(piped), *mine.rows("inspect", place / "one.eml")):
        assert row | {"file": ""} == expected | {"file": ""}
    assert "Счёт 中" in mine.say("inspect", place / "one.eml")


def test_stores_are_read_as_on_linux(place):
    stores = {
        "All mail Including Spam and Trash.mbox": as_takeout(("Tax", raw("Steuer")), ("Travel/2024", raw("Reise"))),
        "Packed.mbox.gz": gzip.compress(as_mbox(raw("one"), raw("two"))),
        "Apple.mbox/Messages/1.emlx": as_emlx(raw("Äpfel")),
        "Outlook/Обжиг.msg": as_msg({0x37: "Обжиг", 0xC1F: "ann@example.org", 0x1000: "Глазурь."}),
        "Saved/utf-16.eml": raw("wide").decode().encode("utf-16"),
        "MH/1": raw("numbered"),
        "MH/.mh_sequences": b"",
    }
    for name, content in stores.items():
        put(place / "mail" / name, content)
    both = [kind(place / kind.__name__, "--mailbox", place / "mail") for kind in (Installation, OnWindows)]
    linux, windows = (
        {(row["folder"], row["id"], row["subject"]) for row in found.rows("audit", "--all")} for found in both
    )
    assert (len(windows), windows) == (8, linux)
