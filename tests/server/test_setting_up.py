"""Setting up and changing settings through the bridge of a real daemon, which begins with no account."""

import os
import subprocess
import urllib.request

import httpx
import pytest

from mailaudit.admin.config_file import account_section, edit_config, put
from mailaudit.admin.exclusions import changed_exclusions, folder_choices
from mailaudit.admin.pairing import page_link
from mailaudit.admin.settings import remove_account, settle_the_digest
from mailaudit.config import Account, load_config
from support.mail import deliver, raw
from support.oauth import OAuthProvider
from support.proxy import Proxy
from support.running import bridged, configurer
from support.server import PASSWORD, wait_until


class Page:
    def __init__(self, mine, client):
        self.mine, self.client, self.file = mine, client, mine.options[1]
        self.bare = self.file.read_text()

    def begin(self, **how):
        return self._settled(self.client.post("setup", json=how))

    def answer(self, *answers):
        """A choice may be given by the start of its words."""
        for answer in answers:
            question = self.step["question"]
            assert question, self.step
            if question["kind"] == "choice":
                [answer] = [at for at, choice in enumerate(question["choices"]) if choice.startswith(answer)]
            self._settled(self.client.post("setup/answer", json={"question": question["id"], "answer": answer}))
        return self.step

    def _settled(self, response):
        self.step = response.raise_for_status().json()
        while self.step["stage"] == "working" and not self.step["link"]:
            self.step = self.client.get("setup").json()
        return self.step

    def configure(self, accounts):
        self.file.write_text(accounts + self.bare)

    def status(self):
        return self.client.get("status").json()

    def synced(self):
        return wait_until(lambda: (first := self.status()["accounts"][0])["last_sync"] and first, "it has synced", 20)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    directory = tmp_path_factory.mktemp("setting-up")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(directory / "home"))
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.setenv("MAILAUDIT_LOOKUP", "0")
        with bridged(configurer(directory), "") as (mine, client):
            yield Page(mine, client)


@pytest.fixture
def page(running):
    running.configure("")
    assert running.status()["accounts"] == []
    return running


def test_each_failure_has_a_way_on_and_nothing_is_read_or_kept_before_the_last_answer(page, user, proxy):
    user.add("Tax", raw("receipt"))
    user.add("Private/Doctor", raw("unmentionable"))
    page.begin()
    with Proxy(user.server) as down:
        step = page.answer(user.name, f"localhost:{down.port}")
        assert "keyring" in step["problem"] and "password_command" not in step["problem"]
        step = page.answer("Keep the password", "wrong")
        assert "no known authority" in step["problem"] and "ca_file" not in step["problem"]
        assert "fingerprint" in page.answer("Look at its certificate")["news"][0]
        assert "not trusted" in page.answer("No")["problem"] and not down.sent(rb"LOGIN|AUTHENTICATE")
        page.answer("Look at")
        down.cut_at(b"", carried_out=False)
        assert f"Cannot reach localhost:{down.port}" in page.answer("Yes")["problem"]
    step = page.answer("Change the server", f"localhost:{proxy.port}", "TLS", user.name, "wrong")
    assert "refused the password" in step["problem"]
    step = page.answer("Type the password again", PASSWORD)
    assert [row["folder"] for row in step["question"]["folders"]] == ["INBOX", "Private", "Private/Doctor", "Tax"]
    assert page.file.read_text() == page.bare and not (page.file.parent / "passwords").exists()
    assert not proxy.sent(rb"EXAMINE|SELECT|FETCH")

    assert page.answer(["Private"])["account"] == user.name
    assert page.synced()["messages"] == 1 and not proxy.sent(rb"(EXAMINE|SELECT) .?Private")
    secret = load_config(page.file).accounts[user.name].password_file
    assert (secret.read_text(), secret.stat().st_mode & 0o077) == (f"{PASSWORD}\n", 0)
    assert PASSWORD not in page.file.read_text() + page.client.get("settings").text + page.client.get("setup").text

    # A password that no longer works is mended at once, though the file stays as it is.
    secret.write_text("old\n")
    page.client.post("settings/account", json={"account": user.name, "include": ["Private"]}).raise_for_status()
    wait_until(lambda: page.status()["accounts"][0]["sign_in_as"], "the sign-in fails")
    page.begin(account=user.name)
    page.answer(PASSWORD, [])
    wait_until(lambda: page.status()["accounts"][0]["messages"] == 2, "it reads again", 20)
    assert page.status()["accounts"][0]["problems"] == []

    # A second account for the same login would share its entry in the keyring.
    page.begin()
    page.answer("other", f"localhost:{proxy.port}", "Keep the password", "x", "Change the server")
    assert "set up already" in page.answer(f"LOCALHOST:{user.server.tls_port}", "TLS", user.name)["problem"]

    page.client.post("settings/remove", json={"account": user.name}).raise_for_status()
    assert (page.status()["accounts"], secret.exists()) == ([], False)


@pytest.mark.parametrize("stored", ["password_command", "password_file", "oauth"])
@pytest.mark.parametrize("change", ["server", "certificate"])
def test_a_stored_secret_is_not_sent_anywhere_else(page, user, proxy, tmp_path, stored, change):
    settings = {
        "password_command": {},
        "password_file": {"password_command": None, "password_file": str(tmp_path / f"{user.name}.secret")},
        "oauth": {"oauth": "google"},
    }[stored]
    page.configure(user.section(tmp_path, port=proxy.port, ca_file=None, **settings))
    before = page.file.read_text()
    assert "not trusted" in page.begin(account="work")["problem"]
    with Proxy(user.server) as other:
        if change == "server":
            step = page.answer("Change the server", f"localhost:{other.port}", "TLS", user.name)
        else:
            step = page.answer("Look at", "Yes")
        assert (step["stage"], "the page may not send it" in step["problem"]) == ("failed", True)
        assert not other.commands and not proxy.sent(rb"LOGIN|AUTHENTICATE") and page.file.read_text() == before


def test_oauth_on_the_page_and_its_token_for_no_other_server(real_keyring, configure, user, proxy, tmp_path):
    user.add("Tax", raw())
    with OAuthProvider(user) as provider:
        oauth = {"oauth": "google", "client_id": "app", "oauth_endpoint": provider.url, "password_command": None}
        with bridged(configure, "") as (mine, client):
            (page := Page(mine, client)).configure(user.section(tmp_path, port=proxy.port, **oauth))
            wait_until(lambda: page.status()["accounts"][0]["sign_in_as"], "consent is missed")

            def consent():
                page.begin(account="work")
                link = page.answer("app-secret")["link"]
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link)
                page.step = wait_until(lambda: (step := client.get("setup").json())["question"] and step, "it asks")
                return page.step

            provider.refusal = {"error": "access_denied"}
            assert "access_denied" in consent()["problem"]
            step = page.answer("Change the server", f"localhost:{user.server.tls_port}", "TLS", user.name)
            assert "only to its provider" in step["problem"]
            provider.refusal = None
            consent()
            assert page.answer([])["stage"] == "done" and page.synced()["messages"] == 1
        provider.shutdown()


@pytest.mark.parametrize(
    "key", ["password_command", "smtp_password_command", "password_file", "host", "smtp_host", "to"]
)
def test_no_route_takes_a_command_a_server_or_an_address(page, mail, key):
    deliver(mail / "Tax", raw())
    page.configure(f"[accounts.old]\nmailbox = '{mail}'\n")
    before = page.file.read_text()
    for route, body in (("settings", {}), ("settings/account", {"account": "old"}), ("setup", {})):
        assert page.client.post(route, json=body).is_success
        assert page.client.post(route, json=body | {key: "x"}).status_code == 400
    assert page.file.read_text() == before


def test_what_is_typed_stays_text_in_the_file(page, mail):
    odd = 'a"]\npassword_command = "true'
    deliver(mail / "Tax", raw())
    page.begin(on_disk=True)
    assert "whole path" in page.answer("mail")["problem"]
    assert page.answer(f"{mail}/none")["problem"]
    assert page.answer(f'"{mail}"', "Yes", [])["account"] == "mail"
    page.client.post("settings/account", json={"account": "mail", "exclude": [odd]}).raise_for_status()
    assert load_config(page.file).accounts == {"mail": Account(mailbox=mail, writable=True, exclude=(odd,))}


@pytest.mark.parametrize("has_an_inbox", [False, True])
def test_mail_that_is_only_read_leaves_no_digest_to_fail(tmp_path, has_an_inbox):
    other = "[accounts.own]\nmailbox = 'own'\nwritable = true\n" * has_an_inbox
    (file := tmp_path / "config.toml").write_text(f"[accounts.old]\nmailbox = 'old'\n{other}")
    settle_the_digest(file)
    if has_an_inbox:
        assert (load_config(file).digest.deliver, load_config(file).digest.account) == ("imap", "own")
        remove_account(file, "own")
    assert load_config(file).digest.deliver == "none"


def test_an_answer_is_for_one_question_and_an_ended_setup_adds_nothing(page, mail):
    deliver(mail / "Tax", raw())
    first = page.begin(on_disk=True)["question"]["id"]
    question = page.answer(str(mail))["question"]["id"]
    for asked, answer in ((first, str(mail)), (question, 2), (question, "Yes"), (question, [])):
        assert page.client.post("setup/answer", json={"question": asked, "answer": answer}).status_code == 400
    last = page.answer("No")["question"]["id"]
    page.client.post("setup/end")
    assert page.client.post("setup/answer", json={"question": last, "answer": []}).status_code == 400
    assert page.file.read_text() == page.bare


def test_settings_keep_comments_and_a_bad_edit_is_named_and_not_overwritten(page, mail):
    for folder in ("Tax", "Old", "Private"):
        deliver(mail / folder, raw(folder))
    lines = ["# mine", "[Accounts.old]", f"mailbox = '{mail}'", "writable = true", 'Auto-File = "off"  # for now']
    page.configure("\n".join([*lines, "exclude = [", '  "Old",  # long ago', "]", ""]))
    page.synced()
    changes = {"account": "old", "auto_file": "read", "exclude": ["Private"]}
    page.client.post("settings/account", json=changes).raise_for_status()
    page.client.post("settings", json={"at": "07:30"}).raise_for_status()
    text, shown = page.file.read_text(), page.client.get("settings").json()
    assert all(kept in text for kept in ("# mine", 'Auto-File = "read"  # for now', '"Old",  # long ago'))
    assert (shown["at"], page.status()["accounts"][0]["auto_file"]) == ("07:30", "read")
    assert [row["folder"] for row in shown["accounts"][0]["folders"] if row["excluded"]] == ["Old", "Private"]
    wait_until(lambda: page.status()["accounts"][0]["messages"] == 1, "it forgets")
    assert page.client.post("settings", json={"deliver": "smtp"}).status_code == 400

    page.file.write_text(broken := text.replace("writable", "writeable"))
    assert "last good settings" in page.status()["settings_problem"]
    assert page.client.get("settings").json() == shown
    assert "did you mean" in page.client.post("settings", json={"at": "08:00"}).json()["detail"]
    assert page.file.read_text() == broken
    page.file.write_text(text)
    assert page.status()["settings_problem"] == ""


@pytest.mark.parametrize(
    "text",
    [
        "accounts.a.mailbox = 'm'\n",
        "accounts = {a = {mailbox = 'm'}}\n",
        "\ufeff[accounts.a]\r\nmailbox = 'm'\r\nexclude = 'B'",
    ],
)
def test_any_way_to_write_an_account_can_be_edited(tmp_path, text):
    (file := tmp_path / "config.toml").write_bytes(text.encode())
    edit_config(file, lambda document: put(account_section(document, "a"), {"exclude": ["B", "C"]}))
    assert load_config(file).accounts["a"].exclude == ("B", "C")


def test_a_ticked_folder_is_excluded_whatever_its_name_and_a_pattern_stays(tmp_path):
    names, account = ["Private ", " x", "[Gmail]/All", "Médico"], Account(mailbox=tmp_path, exclude=("Lists/*-old",))
    changed = Account(mailbox=tmp_path, exclude=changed_exclusions(account, names, []))
    choices = {row.folder: row for row in folder_choices([*names, "Lists/a-old"], changed)}
    assert all(changed.excludes(name) and choices[name].excluded for name in names)
    assert choices["Lists/a-old"].pattern == "Lists/*-old"
    assert changed_exclusions(changed, [], names) == ["Lists/*-old"]


def test_other_web_pages_are_refused_everywhere(page):
    paths = page.client.get("openapi.json").json()["paths"]
    assert {"/api/v1/settings", "/api/v1/setup/answer", "/api/v1/connections/confirm"} < paths.keys()
    for path in [*paths, "/connect", "/connect/collect"]:
        for header in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "other.example"}):
            assert page.client.post(page.client.base_url.join(path), headers=header, json={}).status_code == 403
    assert page.status()["connecting"] == []


def test_a_token_is_given_once_and_only_to_the_client_whose_code_was_confirmed(page):
    with httpx.Client(base_url=page.client.base_url.join("/"), trust_env=False) as stranger:

        def collect(secret):
            return stranger.post("connect/collect", json={"secret": secret}).json()

        first, second, *_ = asked = [stranger.post("connect").json() for _ in range(4)]
        assert stranger.post("connect").status_code == 400
        assert page.status()["connecting"] == [client["code"] for client in asked]
        confirmation = {"code": first["code"], "allow": True}
        for token in ("", first["secret"]):
            headers = {"Authorization": f"Bearer {token}".strip()}
            assert stranger.post("api/v1/connections/confirm", json=confirmation, headers=headers).status_code == 401
        assert collect(first["secret"]) == {"verdict": "waiting", "token": ""}

        page.client.post("connections/confirm", json=confirmation).raise_for_status()
        assert not any(collect(secret)["token"] for secret in (second["secret"], first["code"], "", "é"))
        headers = {"Authorization": f"Bearer {collect(first['secret'])['token']}"}
        assert stranger.get("api/v1/status", headers=headers).is_success and not collect(first["secret"])["token"]
        for client in asked[1:]:
            page.client.post("connections/confirm", json={"code": client["code"], "allow": False})
            assert collect(client["secret"]) == {"verdict": "refused", "token": ""}

        page.client.post("connections/end", json={"client": page.client.get("settings").json()["clients"][-1]["id"]})
        assert stranger.get("api/v1/status", headers=headers).status_code == 401


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can be another user")
def test_another_user_can_neither_use_a_link_nor_ask_to_connect(page):
    token, port = page_link(page.mine.state, "home").partition("#")[2], page.client.base_url.port

    def status(path, user):
        request = f"POST {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n\r\n"
        script = f"exec 3<>/dev/tcp/127.0.0.1/{port}; cat >&3; head -1 <&3"
        return subprocess.run(["bash", "-c", script], input=request.encode(), capture_output=True, user=user).stdout[
            9:12
        ]

    assert [status(path, "nobody") for path in ("/api/v1/session", "/api/v1/sync", "/connect")] == [b"403"] * 3
    assert status("/api/v1/session", "root") == b"200"
