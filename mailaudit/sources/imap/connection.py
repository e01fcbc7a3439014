"""Connecting and signing in, and what to tell the user when that fails."""

import imaplib
import logging
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import CapabilityError, LoginError, ProtocolError

from mailaudit.config import Account
from mailaudit.errors import ConnectionLost, FolderError, SignInError, SourceError, Throttled
from mailaudit.sources.auth.secrets import password_for
from mailaudit.sources.imap import internals
from mailaudit.sources.imap.certificate import UntrustedCertificate
from mailaudit.sources.imap.quirks import Quirks
from mailaudit.sources.imap.words import Listener
from mailaudit.sources.tls import tls_context
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)

CONNECT_SECONDS = 20
MOST_ODD_LINES = 100
PAUSE_AFTER_BYE_SECONDS = 15
_PASSING_TROUBLE = ("[unavailable]", "[inuse]", "[limit]", "[serverbug]", "throttled", "too many")
# How imaplib quotes a line that is no response. home.pl sends COPYUID without an OK, and Exchange has without a star.
_BARE_COPYUID = re.compile(r"unexpected response: b'(?:\* )?\[COPYUID ([\d:, ]*)]")
_BARE_UNAVAILABLE = "unexpected response: b'Server Unavailable."
_NONSENSE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, ProtocolError)

# At DEBUG it prints message bodies.
logging.getLogger("imapclient").setLevel(logging.ERROR)


class HungUp(ConnectionLost):
    """The server has dropped the connection, or sent something that leaves it of no use."""


class Silent(SourceError):
    """An answer is overdue."""


@contextmanager
def connect(account: Account, secret: str | None = None) -> Iterator[IMAPClient]:
    """secret: a password or access token that is not stored yet."""
    client = _signed_in(account, secret)
    try:
        yield client
        # No CLOSE: on a writable folder it expunges.
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    finally:
        with suppress(OSError):
            client.shutdown()


def reconnect(client: IMAPClient, account: Account) -> None:
    with suppress(OSError):
        client.shutdown()
    internals.take_over_connection(client, _signed_in(account, None))


def _signed_in(account: Account, secret: str | None, *, renew: bool = False) -> IMAPClient:
    context = tls_context(account.ca_file)
    own_token = secret is None and account.oauth and not account.password_command
    if own_token:
        from mailaudit.sources.auth.oauth import access_token  # noqa: PLC0415 (only for OAuth)

        secret = access_token(account, renew=renew)
    secret = secret or password_for(account.user, account.host, account.password_command, account.password_file)
    log.debug(
        "Connecting to %s:%d with %s.", account.host, account.imap_port, "STARTTLS" if account.starttls else "TLS"
    )
    client = _open(account, context)
    try:
        with talking_to(account):
            _sign_in(client, account, secret)
            _introduce(client, account)
    except SourceError as error:
        with suppress(OSError):
            client.shutdown()
        # A token can end before its time.
        if own_token and isinstance(error, SignInError) and not renew:
            return _signed_in(account, None, renew=True)
        raise
    return client


def _open(account: Account, context: ssl.SSLContext) -> IMAPClient:
    where = f"{account.host}:{account.imap_port}"
    timeout = SocketTimeout(min(CONNECT_SECONDS, account.timeout), account.timeout)
    try:
        client = IMAPClient(
            account.host, account.imap_port, ssl=not account.starttls, ssl_context=context, timeout=timeout
        )
        if account.starttls:
            client.starttls(context)
    except ssl.SSLCertVerificationError as error:
        raise UntrustedCertificate(where, error) from None
    except CapabilityError:
        raise SignInError(f"{where} offers no STARTTLS, so no password was sent. Use its TLS port, 993.") from None
    except ssl.SSLError:
        raise SourceError(
            f"{where} does not speak TLS. Check the port; its security may have to be starttls."
        ) from None
    except (socket.gaierror, UnicodeError):
        raise SourceError(f"Cannot find the server {account.host}. Check its name and your network.") from None
    except (OSError, imaplib.IMAP4.error) as error:
        _raise_if_about_the_account(account, error)
        raise SourceError(f"Cannot reach {where}: {_words(error)}. Check the host, port and your network.") from None
    # A command may be written in two pieces, and the second would wait for the server's delayed ACK.
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.normalise_times = False
    # We decode names ourselves, since one invalid name fails imapclient's whole listing. Latin-1 keeps every byte.
    client.folder_encode = False
    internals.keep_every_byte(client)
    internals.wrap_responses(client, partial(_past_odd_lines, client))
    return client


def _past_odd_lines(client: IMAPClient, read_response: internals.ReadResponse) -> bytes | None:
    """At an empty line or a bare COPYUID, imaplib would give up the connection."""
    for _ in range(MOST_ODD_LINES):
        try:
            return read_response()
        except imaplib.IMAP4.abort as error:
            if copied := _BARE_COPYUID.match(str(error)):
                internals.add_untagged(client, "COPYUID", copied[1].encode())
            elif str(error) != "unexpected response: b''":
                raise
    raise imaplib.IMAP4.abort("only odd lines")


def _sign_in(client: IMAPClient, account: Account, password: str) -> None:
    listener = Listener(client, account, password)
    try:
        if account.oauth:
            client.oauth2_login(account.user, password)
        elif "LOGINDISABLED" in (offered := internals.offered_before_sign_in(client)):
            if "AUTH=PLAIN" not in offered:
                remedy = (
                    "Run `mailaudit setup` with --oauth." if "AUTH=XOAUTH2" in offered else "Ask its administrator."
                )
                raise SignInError(f"{account.host} takes no passwords, so none was sent. {remedy}")
            client.plain_login(account.user, password)
        elif (account.user + password).isascii() and (account.user + password).isprintable():
            # imaplib quotes only the password.
            is_atom = re.fullmatch(r"[\w@.+-]+", account.user)
            client.login(account.user if is_atom else internals.quoted(client, account.user), password)
        else:
            client.plain_login(account.user, password)
    except LoginError as error:
        # imapclient reports a dropped connection and a busy server as this too.
        is_dropped = isinstance(error.__context__, imaplib.IMAP4.abort)
        if error.__context__ and is_dropped and not listener.refusal:
            raise error.__context__ from None
        _raise_if_about_the_account(account, error)
        if is_dropped or is_passing(error):
            raise SourceError(
                f"{account.host} cannot sign anyone in just now. Try again later.{listener.refusal}"
            ) from None
        if account.oauth:
            raise SignInError(
                f"{account.host} refused the access token of {account.user}. Check that IMAP is allowed for the "
                f"account, and run `mailaudit setup` to give consent again.{listener.refusal}"
            ) from None
        raise SignInError(
            f"{account.host} refused the password of {account.user}. Check the user name and password; "
            f"many providers want an app password.{listener.refusal}"
        ) from None


def _introduce(client: IMAPClient, account: Account) -> None:
    """A refusal only means doing without."""
    # NetEase opens no folder for a client that has not named itself.
    if client.has_capability("ID"):
        with suppress(FolderError), talking_to(account):
            internals.ask(client, "ID", '("name" "mailaudit")')
    # Without UIDONLY, a server that limits its commands may show only the newest mail. Others gain nothing by it.
    wanted = ["QRESYNC", *["UIDONLY"] * bool(Quirks.of(client).message_limit)]
    if client.has_capability("ENABLE") and (offered := list(filter(client.has_capability, wanted))):
        with suppress(FolderError), talking_to(account):
            internals.enable(client, offered)


def is_passing(refusal: Exception) -> bool:
    return any(sign in str(refusal).lower() for sign in _PASSING_TROUBLE)


@contextmanager
def talking_to(account: Account) -> Iterator[None]:
    """Rewords imapclient's failures. FolderError means that the connection is still good."""
    try:
        yield
    except TimeoutError:
        raise Silent(
            f"{account.host} was silent for {account.timeout:g} seconds. Run again to go on, or raise timeout."
        ) from None
    except imaplib.IMAP4.readonly:  # a kind of abort, though the connection is good
        raise FolderError(f"{account.host} lets you only read the folder") from None
    except _NONSENSE as error:
        # Its message would quote the reply, which may be mail.
        raise FolderError(f"{account.host} sent a reply that makes no sense ({type(error).__name__})") from None
    except (OSError, imaplib.IMAP4.error) as error:
        _raise_if_about_the_account(account, error)
        # After a line that is too long for imaplib, the rest of it would be read as the next answer.
        if isinstance(error, OSError | imaplib.IMAP4.abort) or "got more than" in str(error):
            raise HungUp(f"The connection to {account.host} was lost. Run again to go on from there.") from None
        raise FolderError(f"{account.host} refused: {_words(error)}") from None


def _words(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it gave no answer in time"
    return one_line(re.sub(r" ?\(?_ssl\.c:\d+[):]?", "", getattr(error, "strerror", None) or str(error)))[:200]


def _raise_if_about_the_account(account: Account, error: Exception) -> None:
    if _BARE_UNAVAILABLE in str(error):
        raise Throttled(account.host, PAUSE_AFTER_BYE_SECONDS) from None
    # The line that imaplib did not expect may be mail.
    if "unexpected response" in str(error):
        return
    if "accesstokenexpired" in str(error).lower():
        raise ConnectionLost(f"The sign-in at {account.host} ran out. Run again to go on from there.") from None
    if "authenticated but not connected" in str(error).lower():
        raise ConnectionLost(
            f"{account.host} knows {account.user}, but does not open the mailbox. IMAP may be switched off: at "
            "Outlook.com see Settings > Mail > Forwarding and IMAP; at work, ask the administrator. If it is on, "
            "check the user name, or try again later."
        ) from None
    if backoff := re.search(r"Backoff Time: (\d{1,12}) milli", str(error)):
        raise Throttled(account.host, int(backoff[1]) / 1000) from None
    if isinstance(error, imaplib.IMAP4.abort) and re.search(r"(?i)\[limit]|rate.?limit|server unavailable", str(error)):
        raise Throttled(account.host, PAUSE_AFTER_BYE_SECONDS) from None
    if "bandwidth limits" in str(error).lower():
        raise SourceError(
            f"The account is over its daily limit at {account.host}. Run again tomorrow to go on."
        ) from None
