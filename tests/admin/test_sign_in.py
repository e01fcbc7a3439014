"""Each way to fail gets one message with the remedy, and leaves the state as it was."""

import pytest

from support.mail import raw
from support.server import PASSWORD, free_port

FAILURES = {
    "wrong password": ({"password_command": "echo wrong"}, 1, "refused the password"),
    "untrusted certificate": ({"ca_file": None}, 1, "set ca_file"),
    "nothing listens": ({"port": free_port()}, 1, "Check the host, port"),
    "no keyring": ({"password_command": None}, 1, "set password_command"),
    "failing command": ({"password_command": f"echo {PASSWORD}; exit 3"}, 1, "exit status 3"),
    "missing ca_file": ({"ca_file": "nowhere.pem"}, 2, "PEM certificate"),
    "typo": ({"pasword_command": "x"}, 2, "did you mean 'password_command'"),
    "password in the file": ({"password": PASSWORD}, 2, "use password_command or the keyring"),
}


@pytest.mark.parametrize(("settings", "code", "remedy"), FAILURES.values(), ids=FAILURES)
def test_a_failure_is_one_line_and_changes_nothing(configure, user, tmp_path, settings, code, remedy):
    user.add("A", raw())
    first = configure(user.section(tmp_path, **settings))
    outcome = first.run("audit")
    assert (outcome.code, outcome.out, len(outcome.err.splitlines())) == (code, "", 1)
    assert remedy in outcome.err
    assert PASSWORD not in outcome.err
    assert not first.state.exists()

    configure(user.section(tmp_path)).sync()
    before = first.dump()
    assert configure(user.section(tmp_path, **settings)).run("audit").code == code
    # The account's address follows the configuration, there and back.
    configure(user.section(tmp_path)).rows("keep", "--list")
    assert first.dump() == before


def test_starttls_is_verified_too(configure, user, tmp_path):
    settings = {"port": user.server.plain_port, "security": "STARTTLS"}
    assert configure(user.section(tmp_path, **settings)).sync()["folders"] == 1
    assert "not trusted" in configure(user.section(tmp_path, ca_file=None, **settings)).run("sync").err


def test_tls_on_the_plain_port_names_the_cause(configure, user, tmp_path):
    assert "starttls" in configure(user.section(tmp_path, port=user.server.plain_port)).run("sync").err


@pytest.mark.parametrize("password", ["pässwörd€", 'quo"te back\\slash'])
def test_any_password_works(configure, server, tmp_path, password):
    assert configure(server.new_user(password).section(tmp_path)).sync()["folders"] == 1


def test_a_silent_server_times_out(configure, user, proxy, tmp_path):
    proxy.answer = lambda tag, command: b"" if command.startswith(b"STATUS") else None
    outcome = configure(user.section(tmp_path, port=proxy.port, timeout=1)).run("sync")
    assert (outcome.code, "silent for 1 seconds" in outcome.err) == (1, True)


def test_a_busy_server_is_not_blamed_on_the_password(remote, proxy):
    proxy.answer = lambda tag, command: tag + b" NO [UNAVAILABLE] later\r\n" if command.startswith(b"LOGIN") else None
    assert "Try again later" in remote.run("sync").err


def test_no_secret_or_mail_text_reaches_the_log_and_no_secret_the_state(remote, user):
    user.add("A", raw("confidential subject", "confidential text"))
    assert "confidential" not in remote.run("audit").err
    assert not any(PASSWORD.encode() in path.read_bytes() for path in remote.state.rglob("*") if path.is_file())
    assert remote.state.stat().st_mode & 0o777 == 0o700
