"""Every use of the private parts of imapclient and imaplib. A new version of either is checked against this file."""

import imaplib
import re
import selectors
import ssl
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from imapclient import IMAPClient

ReadResponse = Callable[[], bytes | None]

imaplib.Commands.setdefault("NOTIFY", ("AUTH", "SELECTED"))


def keep_every_byte(client: IMAPClient) -> None:
    """Commands are then written in Latin-1, and nothing of the traffic is printed."""
    client._imap._encoding = "latin-1"
    client._imap.debug = 0


def take_over_connection(client: IMAPClient, other: IMAPClient) -> None:
    client._imap = other._imap


def wrap_responses(client: IMAPClient, wrapper: Callable[[ReadResponse], bytes | None]) -> None:
    """From now on each response is read by the wrapper, which is given the way to read one."""
    client._imap._get_response = partial(wrapper, client._imap._get_response)


def quoted(client: IMAPClient, text: str) -> str:
    string: str = client._imap._quote(text)
    return string


def folder_argument(client: IMAPClient, name: bytes) -> Any:
    return client._normalise_folder(name.decode("latin-1"))


def take_untagged(client: IMAPClient, kind: str) -> list[Any]:
    """The responses or response codes of this kind, which imaplib keeps until they are taken."""
    lines: list[Any] = client._imap.untagged_responses.pop(kind, [])
    return lines


def has_untagged(client: IMAPClient, kinds: Collection[str]) -> bool:
    return not client._imap.untagged_responses.keys().isdisjoint(kinds)


def add_untagged(client: IMAPClient, kind: str, data: bytes) -> None:
    client._imap._append_untagged(kind, data)


def offered_before_sign_in(client: IMAPClient) -> set[str]:
    """What was offered before STARTTLS does not count."""
    if client._starttls_done:
        return {name.decode("latin-1") for name in client.capabilities()}
    return set(client._imap.capabilities)


def enable(client: IMAPClient, extensions: list[str]) -> None:
    ask(client, "ENABLE", *extensions)
    client._imap.mailaudit_enabled = b" ".join(take_untagged(client, "ENABLED")).upper().split()


def is_enabled(client: IMAPClient, extension: str) -> bool:
    return extension.encode() in getattr(client._imap, "mailaudit_enabled", ())


def forget_untagged(client: IMAPClient) -> set[str]:
    """Returns their kinds."""
    kinds = set(client._imap.untagged_responses)
    client._imap.untagged_responses.clear()
    return kinds


def leave_folder(client: IMAPClient) -> None:
    """Never by CLOSE, which expunges. An EXAMINE that fails leaves no folder open (RFC 3501 6.3.1)."""
    if client._imap.state == "SELECTED":
        if client.has_capability("UNSELECT"):
            client._checkok("unselect", *client._imap.unselect())
        else:
            client._imap.select('"mailaudit leaves the folder"', readonly=True)
    forget_untagged(client)


def ask(client: IMAPClient, command: str, *arguments: str) -> list[Any]:
    """The responses that bear the command's name, unparsed."""
    take_untagged(client, command)
    client._checkok(command.lower(), *client._imap._simple_command(command, *arguments))
    return take_untagged(client, command)


def send_together(client: IMAPClient, command: str, calls: Iterable[tuple[str, ...]]) -> None:
    """Sends all before it reads an answer. A refusal is passed over."""
    for tag in [client._imap._command(command, *arguments) for arguments in calls]:
        client._imap._get_tagged_response(tag)


def uid_search(client: IMAPClient, criteria: str) -> tuple[list[bytes], list[bytes]]:
    """The SEARCH and the ESEARCH responses."""
    return _uid_command(client, "ESEARCH", "SEARCH", criteria)


def uid_fetch(client: IMAPClient, uids: str, items: str) -> list[Any]:
    """UIDFETCH responses (RFC 9586) come back as FETCH's would."""
    fetched, by_uid = _uid_command(client, "UIDFETCH", "FETCH", uids, items)
    for before, line in zip([None, *by_uid], by_uid, strict=False):
        # What follows a literal is the rest of its line.
        if isinstance(before, tuple):
            fetched.append(line)
        else:
            fetched.append((_with_uid(line[0]), line[1]) if isinstance(line, tuple) else _with_uid(line))
    return fetched


def _with_uid(head: bytes) -> bytes:
    return re.sub(rb"^(\d+) \((?!UID )", rb"\1 (UID \1 ", head)


def _uid_command(client: IMAPClient, other_kind: str, command: str, *arguments: str) -> tuple[list[Any], list[Any]]:
    # What a failed command has left would spoil this one.
    for kind in (command, other_kind):
        take_untagged(client, kind)
    tag = client._imap._command("UID", command, *arguments)
    client._checkok(command.lower(), *client._imap._command_complete(command, tag))
    return take_untagged(client, command), take_untagged(client, other_kind)


def my_rights(client: IMAPClient, name: bytes) -> bytes:
    reply: bytes = client._command_and_check("myrights", folder_argument(client, name), unpack=True)
    return reply.rsplit(b" ", 1)[-1]


def start_idle(client: IMAPClient) -> bytes:
    """Returns its tag. imapclient's own takes any line before the + for a failure."""
    imap = client._imap
    tag: bytes = imap._command("IDLE")
    while imap._get_response() is not None:
        if refusal := imap.tagged_commands[tag]:
            raise imap.error(f"idle failed: {refusal[1]}")
    return tag


def await_data(client: IMAPClient, seconds: float) -> None:
    """Leaves it unread. imapclient's own wait overlooks what is in the buffer, and loses half a line."""
    if not _has_buffered(client):
        with selectors.DefaultSelector() as selector:
            selector.register(client.socket(), selectors.EVENT_READ)
            selector.select(seconds)


def _has_buffered(client: IMAPClient) -> bool:
    connection, timeout = client.socket(), client.socket().gettimeout()
    # Since Python 3.14, imaplib reads past its file.
    if hasattr(client._imap, "_readbuf"):
        return any(client._imap._readbuf) or bool(connection.pending())
    connection.setblocking(False)
    try:
        return bool(client._imap.file.peek(1))
    except (ssl.SSLWantReadError, ssl.SSLWantWriteError):
        return False
    finally:
        connection.settimeout(timeout)


def end_idle(client: IMAPClient, tag: bytes) -> None:
    client._imap.send(b"DONE\r\n")
    client._checkok("idle", *client._imap._command_complete("IDLE", tag))
