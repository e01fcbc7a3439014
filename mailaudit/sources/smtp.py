"""Sending the digest by SMTP."""

import base64
import smtplib
import ssl
from email.message import EmailMessage

from mailaudit.config import Digest
from mailaudit.errors import DeliveryError
from mailaudit.sources.auth.secrets import password_for
from mailaudit.sources.tls import tls_context

TIMEOUT_SECONDS = 60


def send(settings: Digest, message: EmailMessage) -> None:
    host, port, user, context = (
        settings.smtp_host,
        settings.smtp_port,
        settings.smtp_user,
        tls_context(settings.ca_file),
    )
    password = password_for(user, host, settings.smtp_password_command) if user else ""
    try:
        with (
            smtplib.SMTP(host, port, "localhost", TIMEOUT_SECONDS)
            if settings.starttls
            else smtplib.SMTP_SSL(host, port, "localhost", timeout=TIMEOUT_SECONDS, context=context)
        ) as server:
            if settings.starttls:
                server.starttls(context=context)
            if user:
                _sign_in(server, user, password)
            server.send_message(message)
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError(f"{host} refused the password of {user}. Check smtp_user and its password.") from None
    except ssl.SSLCertVerificationError as error:
        raise DeliveryError(
            f"The certificate of {host} is not trusted: {error.verify_message}. Set ca_file under [digest]."
        ) from None
    except OSError as error:
        raise DeliveryError(
            f"Cannot send the digest through {host}:{port}: {error}. Check the [digest] settings."
        ) from None


def _sign_in(server: smtplib.SMTP, user: str, password: str) -> None:
    if (user + password).isascii():
        server.login(user, password)
        return
    # smtplib's own sign-in takes only ASCII.
    server.ehlo_or_helo_if_needed()
    code, reply = server.docmd("AUTH", "PLAIN " + base64.b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
