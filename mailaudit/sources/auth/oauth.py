"""OAuth 2 for Gmail and Microsoft. The refresh token is in the keyring, and access tokens only in memory."""

import json
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from requests.adapters import HTTPAdapter

from mailaudit.config import Account
from mailaudit.errors import SignInError, SourceError, UsageError
from mailaudit.sources.auth.secrets import keyring_entry, read_secret, write_secret
from mailaudit.sources.tls import tls_context

CONSENT_SECONDS = 600
RENEW_EARLY_SECONDS = 60
MAX_QUOTED_CHARS = 400

_MICROSOFT_SCOPES = {"imap": "IMAP.AccessAsUser.All", "smtp": "SMTP.Send"}
# Microsoft's clouds for the US government and for China, by the host that signs people in.
_NATIONAL_OUTLOOKS = {
    "login.microsoftonline.us": "outlook.office365.us",
    "login.chinacloudapi.cn": "partner.outlook.cn",
    "login.partner.microsoftonline.cn": "partner.outlook.cn",
}
# By the code that Microsoft's descriptions start with.
_MICROSOFT_REMEDIES = {
    "AADSTS50194": "Your app is for one organisation: run `mailaudit setup` with its directory id as --tenant.",
    "AADSTS50059": "Run `mailaudit setup` with your app's directory id as --tenant.",
    "AADSTS90002": "Check the tenant, and run `mailaudit setup` with --tenant.",
    "AADSTS65001": "Run `mailaudit setup` to give consent; an administrator may have to approve the app.",
    "AADSTS7000218": "Allow public client flows for your client id, and run `mailaudit setup`.",
    **dict.fromkeys(
        ("AADSTS9002331", "AADSTS9002346"),
        "Your app is for personal accounts only: run `mailaudit setup` with --tenant consumers.",
    ),
}

Token = dict[str, Any]
Use = Literal["imap", "smtp"]


@dataclass(frozen=True)
class OAuthEndpoints:
    authorize: str
    token: str
    device: str
    scope: str
    redirect_host: str
    extras: dict[str, str]


def endpoints_of(account: Account, uses: Sequence[Use]) -> OAuthEndpoints:
    if account.oauth == "microsoft":
        base = account.oauth_endpoint or f"https://login.microsoftonline.com/{account.tenant or 'common'}/oauth2/v2.0"
        outlook = _NATIONAL_OUTLOOKS.get(urlsplit(base).hostname or "", "outlook.office.com")
        scope = " ".join([*(f"https://{outlook}/{_MICROSOFT_SCOPES[use]}" for use in uses), "offline_access"])
        return OAuthEndpoints(f"{base}/authorize", f"{base}/token", f"{base}/devicecode", scope, "localhost", {})
    base = account.oauth_endpoint
    return OAuthEndpoints(
        authorize=f"{base}/authorize" if base else "https://accounts.google.com/o/oauth2/v2/auth",
        token=f"{base or 'https://oauth2.googleapis.com'}/token",
        device="",  # Google's device flow refuses the mail scope
        scope="https://mail.google.com/",
        redirect_host="127.0.0.1",
        extras={"access_type": "offline", "prompt": "consent"},
    )


_tokens: dict[tuple[str, str], Token] = {}
_locks: dict[str, threading.Lock] = {}


def access_token(account: Account, *, renew: bool = False, use: Use = "imap") -> str:
    """Asks only for what this use needs, so that mail is still read while consent to send is missing."""
    entry, endpoints = keyring_entry(account.user, account.host), endpoints_of(account, [use])
    key = entry, endpoints.scope
    with _locks.setdefault(entry, threading.Lock()):
        if renew or _tokens.get(key, {}).get("expires_at", 0) < time.time() + RENEW_EARLY_SECONDS:
            try:
                grant = json.loads(read_secret(entry) or "")
                refresh_token, client_secret = grant["refresh_token"], grant["client_secret"]
            except (ValueError, LookupError, TypeError):
                raise SignInError(f"{account.user} has not given consent yet. Run `mailaudit setup`.") from None
            with _session(account, endpoints, client_secret, refresh_token) as session:
                _tokens[key] = token = session.refresh_token(endpoints.token, refresh_token)
            if token["refresh_token"] != refresh_token:
                store_grant(account, token, client_secret)
        return _tokens[key]["access_token"]


def store_grant(account: Account, token: Token, client_secret: str) -> None:
    if not token.get("refresh_token"):
        raise SignInError("The provider gave no refresh token. Allow offline access for your client id, and try again.")
    grant = {"refresh_token": token["refresh_token"], "client_secret": client_secret}
    write_secret(keyring_entry(account.user, account.host), json.dumps(grant))


def _refusal(code: object, description: object, remedy: str, *sent: str) -> str:
    """The provider's words as one harmless line, and what to do. sent: secrets that it might quote."""
    words = f"{code}: {description}" if description else str(code)
    for secret in filter(None, sent):
        words = words.replace(secret, "***")
    # RFC 6749 allows only printable ASCII here. Microsoft appends lines of ids for its support.
    words = " ".join(re.sub(r"[^ -~]", " ", words.partition("Trace ID:")[0]).split())[:MAX_QUOTED_CHARS]
    known = re.search(r"AADSTS\d+", words)
    return f'The provider said "{words}". {_MICROSOFT_REMEDIES.get(known[0] if known else "", remedy)}'


class _TrustingAdapter(HTTPAdapter):
    """Beside requests' own list it trusts the system's and ca_file, as behind a company's TLS proxy it must."""

    def __init__(self, account: Account) -> None:
        self._context = tls_context(account.ca_file)
        self._context.load_default_certs()
        super().__init__()

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._context}


@contextmanager
def _session(
    account: Account, endpoints: OAuthEndpoints, client_secret: str, refresh_token: str = ""
) -> Iterator[OAuth2Session]:
    try:
        with OAuth2Session(
            account.client_id,
            client_secret or None,
            token_endpoint_auth_method="client_secret_post" if client_secret else "none",
            scope=endpoints.scope,
            code_challenge_method="S256",
            default_timeout=account.timeout,
        ) as session:
            session.mount("https://", _TrustingAdapter(account))
            yield session
    except AuthlibBaseError as error:
        if error.error in ("temporarily_unavailable", "server_error"):
            raise SourceError("The provider cannot sign anyone in just now. Try again later.") from None
        remedy = "Check the client id and secret, and run `mailaudit setup`."
        if refresh_token and error.error in ("invalid_grant", "interaction_required"):
            remedy = f"Consent for {account.user} has lapsed. Run `mailaudit setup` to give it again."
        raise SignInError(_refusal(error.error, error.description, remedy, client_secret, refresh_token)) from None
    except (OSError, ValueError) as error:
        host = urlsplit(endpoints.token).hostname
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise SourceError(
                f"The certificate of {host} is not trusted. Behind a company's proxy, set ca_file to its authority."
            ) from None
        raise SourceError(f"Cannot get a token from {host} ({type(error).__name__}). Check your network.") from None


def consent_in_browser(account: Account, uses: Sequence[Use], client_secret: str, show: Callable[[str], None]) -> Token:
    """show gets the address for the user to open."""
    endpoints, verifier, state = endpoints_of(account, uses), secrets.token_urlsafe(48), secrets.token_urlsafe(24)
    answer: dict[str, str] = {}

    class Redirect(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            query = dict(parse_qsl(urlsplit(self.path).query))
            ours = query.get("state") == state
            answer.update(query if ours else {})
            self.send_response(200 if ours else 404)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page and go back to mailaudit." if ours else b"")

        def log_message(self, *message: Any) -> None:
            """The request line holds the code."""

    with HTTPServer(("127.0.0.1", 0), Redirect) as server, _session(account, endpoints, client_secret) as session:
        session.redirect_uri = f"http://{endpoints.redirect_host}:{server.server_port}"
        show(
            session.create_authorization_url(
                endpoints.authorize, state, verifier, login_hint=account.user, **endpoints.extras
            )[0]
        )
        server.timeout, deadline = 1, time.monotonic() + CONSENT_SECONDS
        while not answer and time.monotonic() < deadline:
            server.handle_request()
        if not answer:
            raise SignInError("No consent was given in time. Run setup again.")
        if "code" not in answer:
            why = _refusal(answer.get("error"), answer.get("error_description"), "Run setup again.")
            raise SignInError(f"No consent was given. {why}")
        return session.fetch_token(
            endpoints.token, grant_type="authorization_code", code=answer["code"], code_verifier=verifier
        )


def consent_on_device(account: Account, uses: Sequence[Use], show: Callable[[str, str], None]) -> Token:
    """RFC 8628. show gets an address, and the code to type there."""
    endpoints = endpoints_of(account, uses)
    if not endpoints.device:
        raise UsageError(
            "Google allows no device sign-in for mail. Leave out --device, and forward the port with ssh -L."
        )
    with _session(account, endpoints, "") as session:
        asking = {"client_id": account.client_id, "scope": endpoints.scope}
        offer = session.request("POST", endpoints.device, data=asking, withhold_token=True).json()
        if "device_code" not in offer:
            remedy = "Allow public client flows for your client id."
            raise SignInError(_refusal(offer.get("error"), offer.get("error_description"), remedy))
        show(offer["verification_uri"], offer["user_code"])
        pause, deadline = float(offer.get("interval", 5)), time.monotonic() + CONSENT_SECONDS
        while time.monotonic() < deadline:
            time.sleep(pause)
            try:
                grant_type = "urn:ietf:params:oauth:grant-type:device_code"
                return session.fetch_token(endpoints.token, grant_type=grant_type, device_code=offer["device_code"])
            except AuthlibBaseError as error:
                if error.error not in ("authorization_pending", "slow_down"):
                    raise
                pause += 5 * (error.error == "slow_down")
    raise SignInError("No consent was given in time. Run setup again.")
