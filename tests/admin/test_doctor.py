"""doctor: each fault with its remedy, nothing changed, and nothing private in the report."""

import json
import sqlite3
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from mailaudit.admin.records import ServedBridge
from mailaudit.admin.service import run as service
from mailaudit.store.account import open_account
from mailaudit.store.cache import Cache
from mailaudit.store.daemon_lock import ready_daemon, sole_daemon
from mailaudit.vectors import health
from support.command import Installation, mailaudit
from support.mail import raw
from support.server import PASSWORD, free_port


@pytest.fixture(autouse=True)
def sound_annoy(monkeypatch):
    """The real trial takes a second, and has its own test."""
    monkeypatch.setattr("mailaudit.admin.doctor.machine.annoy_is_installed", lambda: True)
    monkeypatch.setattr(health, "annoy_fault", lambda: "")


def examine(installation):
    """The exit code, and the last row of each check."""
    outcome = installation.run("doctor", "--format", "jsonl")
    rows = list(map(json.loads, outcome.out.splitlines()))
    assert all(list(row) == ["check", "account", "result", "detail", "remedy"] for row in rows)
    assert all(bool(row["remedy"]) == (row["result"] in ("note", "problem")) for row in rows)
    return outcome.code, {row["check"]: row for row in rows}


def problems(installation):
    code, rows = examine(installation)
    return code, {check: row["remedy"] for check, row in rows.items() if row["result"] == "problem"}


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_a_sound_installation_passes_and_is_left_as_it_was(remote, user, proxy, tmp_path):
    user.add("Tax", raw())
    assert (problems(remote), remote.state.exists()) == ((0, {}), False)
    remote.sync()
    remote.run("pair")
    before, proxy.commands[:] = contents(tmp_path), []
    code, rows = examine(remote)
    assert (code, [check for check, row in rows.items() if row["result"] != "ok"]) == (0, ["service", "bridge"])
    assert ("MOVE, UIDPLUS, IDLE" in rows["server"]["detail"], rows["sync"]["detail"][:10]) == (True, "1 message.")
    assert contents(tmp_path) == before
    assert {command.split()[0] for command in proxy.commands} <= {
        b"CAPABILITY",
        b"LOGIN",
        b"NAMESPACE",
        b"LIST",
        b"LOGOUT",
        b"ID",
        b"ENABLE",
    }


@pytest.mark.parametrize("text", [None, "", "[accounts", f'[accounts.a]\npassword = "{PASSWORD}"', PASSWORD])
def test_without_a_usable_configuration_the_rest_is_checked(configure, tmp_path, text):
    mine = Installation(tmp_path / "state") if text is None else configure(text)
    code, rows = examine(mine)
    results = [rows[check]["result"] for check in ("installation", "configuration", "index", "sign-in")]
    assert (code, results, PASSWORD in str(rows)) == (2, ["ok", "problem", "ok", "skipped"], False)
    assert not Path.home().exists()


def test_the_report_holds_no_mail_secret_or_name(remote, user, proxy):
    user.add("Divorce", raw("unmentionable", "confidential"))
    remote.sync()
    [pairing] = remote.rows("pair")
    proxy.refuse(b"Divorce", b"confidential")
    remote.run("sync")
    assert "Divorce" in remote.run("status").out
    told = [remote.run("doctor", "--verbose")]
    proxy.refuse(b"LOGIN", f"[ALERT] {user.name} with {PASSWORD} is locked".encode())
    told += [remote.run("doctor", "--verbose"), remote.run("doctor", "--format", "jsonl"), mailaudit("doctor")]
    report = "".join(row.out + row.err for row in told)
    assert [part in report for part in ("sync has been failing", "needs the sign-in", " ~/")] == [True] * 3
    private = ("Divorce", "unmentionable", "confidential", PASSWORD, pairing["token"], user.name, str(Path.home()))
    assert [text for text in private if text in report] == []


def test_a_failing_account_does_not_stop_the_others(configure, user, server, tmp_path):
    untrusting = server.new_user().section(tmp_path, "a", ca_file=None)
    sections = untrusting + '[accounts.b]\nmailbox = "gone"\n' + user.section(tmp_path, "c")
    smtp = f'[digest]\ndeliver = "smtp"\nto = "a@b.test"\nsmtp_host = "localhost"\nsmtp_port = {free_port()}\n'
    outcome = configure(sections + smtp).run("doctor")
    assert (outcome.code, outcome.out.splitlines()[-1][:10]) == (1, "3 problems")
    assert [part in outcome.out for part in ("set ca_file", "Check the path", "[digest]", "It lists 1")] == [True] * 4


def test_what_a_server_lacks_is_a_note(remote, proxy):
    proxy.always = lambda line: line.replace(b" MOVE", b"").replace(b" UIDPLUS", b"").replace(b" IDLE", b"")
    outcome = remote.run("doctor")
    assert (outcome.code, "neither MOVE nor UIDPLUS" in outcome.out, "Without IDLE" in outcome.out) == (0, True, True)


@pytest.mark.parametrize(
    ("version", "code", "remedy"), [(3, 0, "upgrades it"), (99, 1, "Upgrade"), (None, 1, "Restore")]
)
def test_an_older_newer_or_damaged_state_is_named_and_not_touched(remote, version, code, remedy):
    remote.sync()
    if version:
        with closing(sqlite3.connect(remote.state / "mailaudit.db")) as connection:
            connection.execute(f"PRAGMA user_version = {version}")
    else:
        with (remote.state / "mailaudit.db").open("r+b") as file:
            file.seek(8192)
            file.write(b"\xff" * 8192)
    before, (found, rows) = contents(remote.state), examine(remote)
    assert (found, remedy in rows["state"]["remedy"], rows["sign-in"]["result"]) == (code, True, "ok")
    assert contents(remote.state) == before


def test_a_damaged_cache_is_noted(remote):
    remote.sync()
    with open_account(remote.state, "work") as store:
        Cache(store.caches / "space").save({}, {"vectors": np.frombuffer(b"whole", np.uint8)})
    assert "checksums" in examine(remote)[1]["index"]["detail"]
    next(store.caches.glob("space/vectors*")).write_bytes(b"torn!")
    assert "builds it again" in examine(remote)[1]["index"]["remedy"]


def test_a_missing_library_a_broken_annoy_and_a_dead_service_are_problems(remote, monkeypatch):
    monkeypatch.setitem(sys.modules, "mailaudit.embed.lsa", None)
    monkeypatch.setattr(health, "annoy_fault", lambda: "Annoy does not run here. Build it again.")
    monkeypatch.setattr(service, "state", lambda state: service.ServiceState(True, False, "It is dead. Start it."))
    code, remedies = problems(remote)
    assert "Install mailaudit again" in remedies.pop("installation")
    assert (code, remedies) == (1, {"index": "Build it again.", "service": "Start it."})


@pytest.mark.parametrize(("status", "result"), [(401, "ok"), (200, "problem")])
def test_the_bridge_of_a_running_daemon_is_tried(configure, user, tmp_path, status, result):
    class Answer(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Answer) as bridge:
        mine = configure(f"{user.section(tmp_path)}[bridge]\nport = {bridge.server_port}\n")
        mine.sync()
        threading.Thread(target=bridge.handle_request, daemon=True).start()
        with open_account(mine.state, "work") as store, sole_daemon(mine.state), ready_daemon(mine.state):
            store.records.put(ServedBridge(bridge.server_port))
            assert examine(mine)[1]["bridge"]["result"] == result
