"""setup, the keyring, OAuth and erase."""

import os
import pty
import subprocess
import time
import urllib.request
from unittest.mock import patch

import pytest

from mailaudit.admin.setup.presets import preset_for
from mailaudit.config import load_config
from support.dialogue import answering
from support.mail import deliver, raw
from support.oauth import OAuthProvider
from support.proxy import Cut
from support.server import PASSWORD


@pytest.fixture
def where(user, proxy):
    user.add("Tax", raw("private matter"))
    ca_file = user.server.certificates.ca_file
    return ["--account", "work", "--user", user.name, "--host", "localhost", "--port", proxy.port, "--ca-file", ca_file]


@pytest.fixture
def provider(user):
    with OAuthProvider(user) as running:
        yield running
        running.shutdown()


def stored_bytes(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_a_password_goes_to_the_keyring_only_and_erase_removes_it(configure, real_keyring, where, user, tmp_path):
    mine = configure("# my notes\n")
    wrong = mine.run_apart("setup", *where, "--secret-stdin", stdin="wrong\n")
    assert (wrong.code, real_keyring(f"{user.name}@localhost"), mine.options[1].read_text()) == (1, "", "# my notes\n")
    done = mine.run_apart("setup", *where, "--secret-stdin", stdin=f"{PASSWORD}\n")
    assert (done.code, "Tax" in done.out) == (0, True), done.err
    assert real_keyring(f"{user.name}@localhost") == PASSWORD
    assert "1 fetched" in mine.run_apart("sync").out
    assert "# my notes" in mine.options[1].read_text()
    assert PASSWORD.encode() not in stored_bytes(mine.state) + mine.options[1].read_bytes()

    assert mine.run_apart("erase", stdin="n\n").code == 1
    assert b"private matter" in stored_bytes(mine.state)
    assert mine.run_apart("erase", "--yes").code == 0
    assert (real_keyring(f"{user.name}@localhost"), b"private matter" in stored_bytes(mine.state)) == ("", False)
    assert len(user.contents()["Tax"]) == 1


def test_setup_asks_at_a_terminal(configure, where, user):
    mine, (terminal, device) = configure(""), pty.openpty()
    asked = [option for option in where if option not in ("--user", user.name, "--host", "localhost")]
    process = mine.spawn("setup", *asked, "--password-command", f"echo {PASSWORD}", stdin=device)
    os.write(terminal, f"{user.name}\nlocalhost\nn\n".encode())
    assert process.wait(60) == 0
    assert mine.sync()["fetched"] == 1


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_without_a_working_keyring_it_says_what_to_do(configure, where, monkeypatch, backend):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", f"keyring.backends.{backend}.Keyring")
    mine = configure("")
    outcome = mine.run_apart("setup", *where, "--secret-stdin", stdin=PASSWORD)
    assert (outcome.code, "LoadCredential" in outcome.err, mine.options[1].read_text()) == (1, True, "")


def test_at_a_terminal_a_failure_names_an_option_or_offers_the_next_step(configure, where, user):
    mine, untrusting = configure(""), where[:-2]
    assert "--password-command" in mine.run("setup", *where).err
    assert "give --ca-file" in mine.run("setup", *untrusting, "--password-command", f"echo {PASSWORD}").err
    with patch("typer.prompt", side_effect=["2", PASSWORD, "3"]):
        done = answering(mine, ["y"], "setup", *untrusting, "--exclude", "Tax", "--no-service")
    account = load_config(mine.options[1]).accounts["work"]
    assert (done.code, account.exclude, mine.sync()["fetched"]) == (0, ("Tax",), 0)
    assert account.password_file.exists() and mine.run("erase", "--yes").code == 0
    assert not account.password_file.exists()


def test_mail_on_disk_is_set_up_and_an_answer_is_listed_with_its_subject(configure, mail):
    deliver(mail / "Tax", raw("Receipt"))
    mine = configure("")
    assert mine.run("setup", "--mailbox", mail).code == 0 and mine.sync()["fetched"] == 1
    mine.run("keep", mine.id_of("Receipt"))
    assert "is fine in Tax (“Receipt”)" in mine.run("keep", "--list").out


def test_providers_are_known_by_address():
    assert preset_for("Someone@GoogleMail.com").host == "imap.gmail.com"
    assert (preset_for("a@hotmail.com").oauth, preset_for("a@example.org")) == ("microsoft", None)


def oauth_account(configure, provider, kind):
    settings = (
        f'host = "localhost"\nuser = "x"\noauth = "{kind}"\nclient_id = "app"\noauth_endpoint = "{provider.url}"\n'
    )
    return configure(f"[accounts.work]\n{settings}")


def test_consent_in_a_browser_then_a_lapse(configure, real_keyring, provider, where):
    mine, pipe = oauth_account(configure, provider, "google"), subprocess.PIPE
    with mine.spawn("setup", *where, "--secret-stdin", stdin=pipe, stderr=pipe) as process:
        print("app-secret", file=process.stdin, flush=True)
        url = next(line for line in process.stderr if line.startswith(provider.url))
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url.strip())
        assert process.wait(60) == 0
    assert [mine.run_apart("sync").code for _ in range(2)] == [0, 0]
    assert b"refresh-" not in stored_bytes(mine.state) + mine.options[1].read_bytes()
    provider.revoked = True
    assert "has lapsed. Run `mailaudit setup`" in mine.run_apart("sync").err


def test_a_token_that_expires_mid_run_is_renewed(configure, real_keyring, provider, where, user, proxy):
    mine = oauth_account(configure, provider, "microsoft")
    assert "ABCD-1234" in mine.run_apart("setup", *where, "--device").err
    user.add("Travel", raw("second"))
    provider.lifetime = 3

    def expire(tag, command):
        if len(proxy.sent(rb"BODY\.PEEK\[\]")) == 2:
            proxy.reset()
            provider.lifetime = 3600
            time.sleep(4.1)
            raise Cut(b"* BYE Session invalidated - AccessTokenExpired\r\n")

    proxy.answer = expire
    assert "2 fetched" in mine.run_apart("sync").out
    assert provider.issued == 3
    assert load_config(mine.options[1]).accounts["work"].user == user.name
