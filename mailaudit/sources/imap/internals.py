"""Every use of the private parts of imapclient and imaplib. A new version of either is checked against this file."""

import imaplib
import selectors
import ssl
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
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


def uid_fetch(client: IMAPClient, uids: str, items: str) -> list[Any]:
    # What a failed command has left would spoil this one.
    take_untagged(client, "FETCH")
    tag = client._imap._command("UID", "FETCH", uids, items)
    client._checkok("fetch", *client._imap._command_complete("FETCH", tag))
    return take_untagged(client, "FETCH")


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
    connection, timeout = client.socket(), client.socket().gettimeout()
    connection.setblocking(False)
    try:
        # Python 3.14 has renamed the file, and reads through a buffer of its own.
        file = getattr(client._imap, "_file", None) or client._imap.file
        with suppress(ssl.SSLWantReadError, ssl.SSLWantWriteError):
            if any(getattr(client._imap, "_readbuf", ())) or file.peek(1):
                return
    finally:
        connection.settimeout(timeout)
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        selector.select(seconds)


def end_idle(client: IMAPClient, tag: bytes) -> None:
    client._imap.send(b"DONE\r\n")
    client._checkok("idle", *client._imap._command_complete("IDLE", tag))
