"""Microsoft's tenants, the providers' reasons, and OAuth for SMTP, against imitations."""

import base64
import json
import ssl
import subprocess
import threading
import urllib.request
from email.message import EmailMessage

import jwt
import keyring.core
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from mailaudit.config import Account, load_config
from mailaudit.errors import DeliveryError, SignInError, SourceError
from mailaudit.sources import smtp
from mailaudit.sources.auth import oauth
from mailaudit.sources.auth import secrets as kept_secrets
from mailaudit.sources.tls import tls_context
from support.dialogue import KeyringInMemory, answering
from support.dovecot import TOKEN_KEY
from support.oauth import OAuthProvider
from support.server import free_port

SINGLE_TENANT = {
    "error": "invalid_request",
    "error_description": "AADSTS50194: Not a multi-tenant\x1b[2J\u202e app.\r\nTrace ID: 1234",
}


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend := KeyringInMemory())
    return backend.entries


@pytest.fixture
def provider(user):
    with OAuthProvider(user) as running:
        yield running
        running.shutdown()


@pytest.fixture
def section(user, provider, tmp_path):
    return user.section(tmp_path, password_command=None, oauth="microsoft", client_id="a", oauth_endpoint=provider.url)


def test_a_single_tenant_app_is_told_the_option_and_works_with_it(configure, internet, user, provider):
    base, kind = "https://login.microsoftonline.com", {"Content-Type": "application/json"}
    internet.pages[f"{base}/common/oauth2/v2.0/devicecode"] = (400, kind, json.dumps(SINGLE_TENANT).encode())
    provider.polls = 3
    for step in ("devicecode", "token"):
        answer = provider.answer(f"/{step}", {"grant_type": "device_code"})
        internet.pages[f"{base}/firm.test/oauth2/v2.0/{step}"] = json.dumps(answer).encode()
    where = ["--host", "localhost", "--port", user.server.tls_port, "--ca-file", user.server.certificates.ca_file]
    call = ["setup", "--account", "work", "--user", user.name, *where, "--device", "--no-service"]
    assert "as --tenant" in configure("").run(*call, "--oauth", "microsoft", "--client-id", "a").err
    assert configure("").run(*call, "--tenant", "firm.test", "--client-id", "a").code == 0
    mine = configure("")
    assert answering(mine, ["a", "firm.test"], *call, "--oauth", "microsoft").code == 0
    assert (load_config(mine.options[1]).accounts["work"].tenant, mine.sync()["folders"]) == ("firm.test", 1)


def test_the_reason_is_quoted_as_harmless_text_at_each_step(configure, section, provider, secrets):
    mine = configure(section)
    assert mine.run("setup", "--account", "work", "--device").code == 0
    account, provider.refusal = load_config(mine.options[1]).accounts["work"], SINGLE_TENANT
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for step in (
        lambda: oauth.consent_on_device(account, ["imap"], print),
        lambda: oauth.consent_in_browser(
            account, ["imap"], "", lambda url: threading.Timer(0, browser.open, [url]).start()
        ),
        lambda: oauth.access_token(account),
    ):
        with pytest.raises(
            SignInError, match=r'"invalid_request: AADSTS50194: Not a multi-tenant \[2J app\."\. Your app'
        ):
            step()
    provider.refusal = {"error": "invalid_grant", "error_description": "refresh-1 is too old. " * 999}
    told = mine.run("sync").err
    assert ("*** is too old" in told, "refresh-1" in told, "has lapsed" in told) == (True, False, True)
    assert len(told) < 600


def test_setup_says_that_imap_is_off_at_outlook_com(configure):
    outcome = configure("").run("setup", "--address", "ann@hotmail.com")
    assert ("IMAP is off until you switch it on" in outcome.err, "needs --client-id" in outcome.err) == (True, True)


class Submission:
    def __init__(self, user):
        self.user, self.received, self.allowed = user, [], True

    async def auth_XOAUTH2(self, server, arguments):
        name, bearer, *_ = (await server.challenge_auth("")).decode().split("\1")
        claims = jwt.decode(bearer.removeprefix("auth=Bearer "), TOKEN_KEY, ["HS256"])
        if not self.allowed:
            await server.push("334 " + base64.b64encode(b'{"status":"401"}').decode())
            await server._reader.readline()
        return AuthResult(success=self.allowed and name == f"user={claims['sub']}", handled=False, auth_data=name)

    async def handle_DATA(self, server, session, envelope):
        assert session.host_name == "[127.0.0.1]"
        self.received.append(envelope.rcpt_tos)
        return "250 OK"


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_the_digest_is_sent_with_the_consent_of_an_account(configure, section, provider, user):
    port, certificates, submission = free_port(), user.server.certificates, Submission(user)
    mine = configure(
        f'{section}[digest]\ndeliver = "smtp"\nto = "me@example.test"\nsmtp_host = "localhost"\nsmtp_port = {port}\n'
        f'smtp_oauth = "work"\nca_file = "{certificates.ca_file}"\n'
    )
    assert mine.run("setup", "--account", "work", "--device").code == 0
    message = EmailMessage()
    message["From"] = message["To"] = "me@example.test"
    server = Controller(submission, "127.0.0.1", port, tls_context=certificates.server_context(), auth_required=True)
    server.start()
    try:
        smtp.send(config := load_config(mine.options[1]), message)
        submission.allowed = False
        with pytest.raises(DeliveryError, match=r"refused the access token .* --account work"):
            smtp.send(config, message)
    finally:
        server.stop()
    assert (submission.received, mine.sync()["folders"]) == ([["me@example.test"]], 1)
    consent, *_, sending, reading = [("IMAP." in scope, "SMTP.Send" in scope) for scope in provider.scopes if scope]
    assert (consent, sending, reading) == ((True, True), (False, True), (True, False))


def at_microsoft(**settings):
    return Account(host="outlook.office365.com", user="ann@firm.test", oauth="microsoft", client_id="a", **settings)


@pytest.mark.parametrize(
    ("login", "outlook"),
    [
        ("login.microsoftonline.com", "outlook.office.com"),
        ("login.microsoftonline.us", "outlook.office365.us"),
        ("login.chinacloudapi.cn", "partner.outlook.cn"),
    ],
)
def test_a_national_cloud_has_its_own_scope(login, outlook):
    account = at_microsoft(oauth_endpoint=f"https://{login}/firm.test/oauth2/v2.0")
    assert oauth.endpoints_of(account, ["imap", "smtp"]).scope == (
        f"https://{outlook}/IMAP.AccessAsUser.All https://{outlook}/SMTP.Send offline_access"
    )


@pytest.mark.parametrize("trusted_by", ["the system", "ca_file", "nobody"])
def test_a_personal_app_is_told_its_tenant_also_behind_a_companys_proxy(internet, monkeypatch, tmp_path, trusted_by):
    words = "AADSTS9002331: Application is configured for use by Microsoft Account users only."
    refusal = json.dumps({"error": "invalid_request", "error_description": words}).encode()
    internet.pages["https://login.microsoftonline.com/common/oauth2/v2.0/devicecode"] = (400, {}, refusal)
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", *["SSL_CERT_FILE"] * (trusted_by != "the system")):
        monkeypatch.delenv(name, raising=False)
    account = at_microsoft(ca_file=tmp_path / "web.pem") if trusted_by == "ca_file" else at_microsoft()
    with pytest.raises(SourceError, match="set ca_file" if trusted_by == "nobody" else "--tenant consumers"):
        oauth.consent_on_device(account, ["imap"], print)


def test_an_authority_without_a_key_usage_is_trusted_on_a_python_that_is_strict(monkeypatch, tmp_path):
    def strict(make=ssl.create_default_context, **options):
        context = make(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def shake_hands(context):
        up, down, server = ssl.MemoryBIO(), ssl.MemoryBIO(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.load_cert_chain(tmp_path / "leaf.pem", tmp_path / "leaf.key")
        client = context.wrap_bio(down, up, server_hostname="localhost")
        for side in (client, server.wrap_bio(up, down, server_side=True)):
            with pytest.raises(ssl.SSLWantReadError):
                side.do_handshake()
        client.do_handshake()

    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for rest in (
        "-subj /CN=home -keyout ca.key -out ca.pem",
        "-subj /CN=localhost -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=DNS:localhost",
    ):
        subprocess.run(f"{request} {rest}".split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setattr(ssl, "create_default_context", strict)
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(strict(cafile=tmp_path / "ca.pem"))
    shake_hands(tls_context(tmp_path / "ca.pem"))


class KeychainOfMacOS(KeyringInMemory):
    """It replaces an entry by deleting and adding, and may be stopped between the two."""

    writes_left = 99

    def get_password(self, service, entry):
        return self.entries.get((service, entry))

    def set_password(self, service, entry, secret):
        self.entries.pop((service, entry), None)
        self.writes_left -= 1
        if self.writes_left < 0:
            raise OSError
        self.entries[service, entry] = secret

    def delete_password(self, service, entry):
        del self.entries[service, entry]


@pytest.mark.parametrize(("writes", "left"), [(0, "old"), (1, "new")])
def test_a_stop_while_macos_replaces_a_secret_loses_no_consent(monkeypatch, writes, left):
    monkeypatch.setattr(keyring.core, "_keyring_backend", keychain := KeychainOfMacOS())
    monkeypatch.setattr(kept_secrets, "NEEDS_A_SPARE", True)
    kept_secrets.write_secret("ann", "old")
    keychain.writes_left = writes
    with pytest.raises(SignInError):
        kept_secrets.write_secret("ann", "new")
    assert kept_secrets.read_secret("ann") == left
    keychain.writes_left = 99
    kept_secrets.write_secret("ann", "newest")
    assert list(keychain.entries.values()) == ["newest"]
    assert kept_secrets.delete_secret("ann") and not keychain.entries
