"""Sending the digest by SMTP."""

import base64
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage

from mailaudit.config import Account, Config
from mailaudit.errors import DeliveryError
from mailaudit.sources.auth.secrets import password_for, run_password_command
from mailaudit.sources.tls import tls_context

TIMEOUT_SECONDS = 60


def send(config: Config, message: EmailMessage) -> None:
    with signed_in(config) as server:
        server.send_message(message)


@contextmanager
def signed_in(config: Config) -> Iterator[smtplib.SMTP]:
    settings = config.digest
    host, port, context = settings.smtp_host, settings.smtp_port, tls_context(settings.ca_file)
    if settings.smtp_oauth:
        account = config.accounts[settings.smtp_oauth]
        user, secret, sign_in = settings.smtp_user or account.user, _token(account), _with_token
        refused = (
            f"the access token of {user}. Check that SMTP is allowed for the mailbox, "
            f"and run `mailaudit setup --account {settings.smtp_oauth}` to give consent to sending."
        )
    else:
        user, sign_in = settings.smtp_user, _with_password
        secret = password_for(user, host, settings.smtp_password_command) if user else ""
        refused = f"the password of {user}. Check smtp_user and its password; Microsoft wants smtp_oauth instead."
    try:
        with (
            smtplib.SMTP(host, port, "localhost", TIMEOUT_SECONDS)
            if settings.starttls
            else smtplib.SMTP_SSL(host, port, "localhost", timeout=TIMEOUT_SECONDS, context=context)
        ) as server:
            server.local_hostname = _own_address(server)
            if settings.starttls:
                server.starttls(context=context)
            server.ehlo_or_helo_if_needed()
            if user:
                sign_in(server, user, secret)
            yield server
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError(f"{host} refused {refused}") from None
    except ssl.SSLCertVerificationError as error:
        raise DeliveryError(
            f"The certificate of {host} is not trusted: {error.verify_message}. Set ca_file under [digest]."
        ) from None
    except OSError as error:
        raise DeliveryError(
            f"Cannot send the digest through {host}:{port}: {error}. Check the [digest] settings."
        ) from None


def _own_address(server: smtplib.SMTP) -> str:
    """EHLO needs a full domain or an address (RFC 5321 4.1.4). Google's relay hangs up on localhost."""
    address = server.sock.getsockname()[0].partition("%")[0] if server.sock else "127.0.0.1"
    return f"[IPv6:{address}]" if ":" in address else f"[{address}]"


def _token(account: Account) -> str:
    from mailaudit.sources.auth.oauth import access_token  # noqa: PLC0415 (only for OAuth)

    if account.password_command:
        return run_password_command(account.password_command)
    # A kept one may have been withdrawn, and mail is sent seldom.
    return access_token(account, renew=True, use="smtp")


def _with_password(server: smtplib.SMTP, user: str, secret: str) -> None:
    if (user + secret).isascii():
        server.login(user, secret)
    else:
        _authenticate(server, "PLAIN", f"\0{user}\0{secret}")


def _with_token(server: smtplib.SMTP, user: str, secret: str) -> None:
    _authenticate(server, "XOAUTH2", f"user={user}\1auth=Bearer {secret}\1\1")


def _authenticate(server: smtplib.SMTP, mechanism: str, response: str) -> None:
    """smtplib's own sign-in takes only ASCII. A token is too long to go on the command's line (RFC 4954)."""
    code, _ = server.docmd("AUTH", mechanism)
    if code == 334:
        code, _ = server.docmd(base64.b64encode(response.encode()).decode())
    if code == 334:  # Google gives its reason, and refuses after an empty line
        code, _ = server.docmd("")
    if code != 235:
        # Without the server's words, which might repeat the secret.
        raise smtplib.SMTPAuthenticationError(code, "") if code >= 500 else OSError(f"no sign-in just now ({code})")
