"""The service: its files, its managers in imitation, and the supervisor."""

import re
import shlex
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from mailaudit.admin.service import base
from mailaudit.admin.service import run as service
from mailaudit.admin.service.launchd import Launchd
from mailaudit.admin.service.systemd import systemd_unit
from mailaudit.config import default_state_dir
from mailaudit.server.daemon import supervisor
from mailaudit.store.daemon_lock import daemon_is_ready, daemon_is_running
from support.mail import deliver, raw
from support.managers import Launchctl, Systemctl
from support.server import wait_until

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture
def mine(configure, mail):
    deliver(mail / "Tax", raw())
    return configure(f"[accounts.old]\nmailbox = '{mail}'\nwritable = true\n[bridge]\nenabled = false\n")


def imitate(monkeypatch, manager):
    monkeypatch.setattr(base, "subprocess", SimpleNamespace(**vars(subprocess) | {"run": manager}))
    with manager.daemon:
        yield manager


@pytest.fixture
def systemctl(mine, tmp_path, monkeypatch):
    yield from imitate(monkeypatch, Systemctl(mine.state, tmp_path / "home/systemd/user/mailaudit.service"))


@pytest.fixture
def launchctl(mine, monkeypatch):
    monkeypatch.setattr(service, "_manager", Launchd)
    yield from imitate(monkeypatch, Launchctl(mine.state))


@pytest.fixture(params=["systemctl", "launchctl"])
def manager(request):
    return request.getfixturevalue(request.param)


def settings(unit, name):
    return [word for line in re.findall(rf"(?m)^{name}=(.*)", unit) for word in shlex.split(line)]


def test_it_is_started_again_stopped_and_removed(mine, manager):
    def seen():
        now = service.state(mine.state)
        assert ("`mailaudit service start`" in now.detail) != (now.installed and now.running)
        return now.installed, now.running, mine.run("service").code

    assert seen() == (False, False, 1)
    assert [mine.run("service", "start").code for _ in range(2)] == [0, 0]
    assert (manager.starts, seen()) == (2, (True, True, 0))
    assert ("has stopped" in mine.run("service", "stop").out, seen()) == (True, (True, False, 1))
    manager.enabled = False
    assert "switched off" in mine.run("service").out
    assert (mine.run("service", "start").code, seen()) == (0, (True, True, 0))
    assert ("is removed" in mine.run("service", "remove").out, seen()) == (True, (False, False, 1))
    assert "No service was installed" in mine.run("service", "remove").out


def test_a_daemon_that_fails_at_its_start_is_not_called_running(mine, manager):
    manager.daemon_status = 1
    outcome = mine.run("service", "start")
    assert (outcome.code, outcome.out, manager.starts) == (1, "", 1)
    assert re.search("has not started. See .*(journalctl|daemon.log)", outcome.err)


def test_without_a_session_it_names_the_cause(mine, systemctl):
    systemctl.has_session = False
    assert "failed (Failed to connect to bus" in mine.run("service", "start").err


def test_where_namespaces_are_forbidden_it_runs_without_and_says_so(mine, systemctl):
    systemctl.forbids_namespaces = True
    outcome = mine.run("service", "start")
    assert (outcome.code, "cannot be confined" in outcome.err) == (0, True)
    assert settings(systemctl.unit, "NoNewPrivileges") == ["yes"]


def test_the_unit_may_write_the_state_and_a_writable_maildir(mine, mail, systemctl):
    mine.run("service", "start")
    assert settings(systemctl.unit, "ReadWritePaths") == [f"-{mine.state}", f"-{mail}", "-%h/.gnupg"]
    # The configuration's directory too, unless it holds the home directory, as it did here.
    (own := mail.with_name("settings")).mkdir()
    mine.run("service", "start", "--config", mine.options[1].rename(own / "config.toml"))
    assert f"-{own}" in settings(systemctl.unit, "ReadWritePaths")


def test_the_unit_by_hand_makes_and_may_write_the_default_state(monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    unit = (DEPLOY / "mailaudit.service").read_text().replace("%h", str(Path.home()))
    subprocess.run([word.lstrip("+") for word in settings(unit, "ExecStartPre")], check=True)
    assert default_state_dir().is_dir()
    assert f"-{default_state_dir()}" in settings(unit, "ReadWritePaths")


def test_the_servers_unit_needs_no_specifier_newer_than_its_credentials():
    words = settings((DEPLOY / "mailaudit@.service").read_text(), r"\w+")
    assert set(re.findall("%.", " ".join(words))) == {"%i", "%S"}
    assert words[words.index("--config") + 1] == "${CREDENTIALS_DIRECTORY}/config"


def test_the_units_pass_systemd_analyze(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    odd = tmp_path / 'my "state" 100%'
    (tmp_path / "installed.service").write_bytes(systemd_unit(["/bin/sh", "--state", str(odd)], odd, [odd / "mail"]))
    units = {
        DEPLOY / "mailaudit.service": "--user",
        tmp_path / "installed.service": "--user",
        DEPLOY / "mailaudit@.service": "--system",
    }
    for unit, scope in units.items():
        checked = subprocess.run(
            ["systemd-analyze", scope, "verify", "--recursive-errors=no", unit], capture_output=True
        )
        assert (checked.returncode, checked.stderr) == (0, b"")


@pytest.mark.slow
@pytest.mark.parametrize("by_signal", [False, True])
def test_launchds_job_is_not_throttled_runs_the_daemon_and_stops_cleanly(mine, launchctl, by_signal):
    mine.run("service", "start")
    job = launchctl.job
    assert (job["ProcessType"], job["KeepAlive"]) == ("Interactive", {"Crashed": True})
    launchctl.daemon.close()
    with subprocess.Popen(job["ProgramArguments"], cwd=job["WorkingDirectory"]) as process:
        try:
            wait_until(lambda: daemon_is_ready(mine.state), "it runs")
            if not by_signal:
                assert "has stopped" in mine.run("service", "stop").out
                assert not daemon_is_running(mine.state)
        finally:
            process.terminate() if daemon_is_running(mine.state) else process.wait(30)
    assert (process.returncode, (mine.state / "daemon.log").read_text()[-9:]) == (0, "Stopped.\n")


@pytest.fixture
def supervise(tmp_path, monkeypatch):
    """Of a few lines of Python. Yields a function that returns the exit status and the log."""
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(supervisor, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.chdir(tmp_path)
    return lambda code: (supervisor.supervise(["-Sc", code], tmp_path), (tmp_path / "daemon.log").read_text())


def test_restarts_after_a_crash_slow_down_and_a_wrong_configuration_ends_them(supervise):
    status, log = supervise("import sys; f = open('runs', 'a'); f.write('x'); sys.exit(2 if f.tell() == 3 else 1)")
    assert (status, re.findall(r"again in (\S+)", log)) == (2, ["0.01", "0.02"])


def test_the_log_is_bounded_and_keeps_the_newest_lines(supervise, tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "LOG_BYTES", 1000)
    status, log = supervise("for number in range(500): print('line', number)")
    assert (status, log.endswith("line 499\n")) == (0, True)
    assert sum(path.stat().st_size for path in tmp_path.glob("daemon.log*")) <= 2000
