"""The replies that name folders. imapclient fails a whole reply for one name like Tax[2023, which needs no quotes."""

import logging
import re
from typing import Any, NamedTuple

from imapclient import IMAPClient
from imapclient.response_parser import parse_response

from mailaudit.sources.imap import internals

log = logging.getLogger(__name__)

# So few commands fit the buffers on the way, and neither side waits for the other to read.
BURST = 50

_QUOTED = rb'"((?:\\.|[^"\\])*)"'
_LIST = re.compile(rb'(?i)\(([^()]*)\) *(?:NIL|"\\?(.?)") +(.+)')
_NAME = re.compile(_QUOTED + rb"(?: +\(.*\))?")
_STATUS = re.compile(rb"\(([^()]*)\)\s*$")


class ListReply(NamedTuple):
    flags: set[str]  # in lower case, without the backslash
    delimiter: bytes
    name: bytes


def list_folders(client: IMAPClient, command: str = "LIST") -> list[ListReply]:
    entries, lines = [], internals.ask(client, command, '""', '"*"')
    for before, line in zip([None, *lines], lines, strict=False):
        # What follows a literal is the rest of its line.
        if not line or isinstance(before, tuple):
            continue
        head, literal = line if isinstance(line, tuple) else (line, None)
        if (found := _LIST.fullmatch(head.strip())) and (name := literal or _unquoted(found[3])):
            flags = {flag.lstrip("\\") for flag in found[1].decode("latin-1").lower().split()}
            # A line break would end the command that names it.
            if not re.search(rb"[\0\r\n]", name):
                entries.append(ListReply(flags, found[2] or b"", name))
                continue
        log.warning("A line in the server's list of folders makes no sense, and is passed over: %r", head[:100])
    return entries


def folder_status(client: IMAPClient, name: bytes, items: list[str]) -> dict[str, int]:
    lines = internals.ask(client, "STATUS", internals.folder_argument(client, name), f"({' '.join(items)})")
    if not (found := _STATUS.search(lines[-1])):
        raise ValueError("no status")
    return _counts(found[1])


def folder_statuses(client: IMAPClient, names: list[bytes], items: list[str]) -> dict[bytes, dict[str, int]]:
    """In one command (RFC 5819), or else in a few bursts. Without those that the server refuses."""
    wanted = f"({' '.join(items)})"
    internals.take_untagged(client, "STATUS")
    if client.has_capability("LIST-STATUS"):
        internals.ask(client, "LIST", '""', '"*"', f"RETURN (STATUS {wanted})")
    else:
        calls = [(internals.folder_argument(client, name), wanted) for name in names]
        for start in range(0, len(calls), BURST):
            internals.send_together(client, "STATUS", calls[start : start + BURST])
    statuses, lines = {}, internals.take_untagged(client, "STATUS")
    for before, line in zip([None, *lines], lines, strict=False):
        if isinstance(line, bytes) and (found := _STATUS.search(line)):
            name = before[1] if isinstance(before, tuple) else _unquoted(line[: found.start()].strip())
            statuses[name] = _counts(found[1])
    return statuses


def _counts(status: bytes) -> dict[str, int]:
    """The others are stored as integers. A mod-sequence is not, and has 19 digits at Zoho."""
    found = {item.decode().upper(): int(value) for item, value in re.findall(rb"([A-Za-z]+) (\d{1,20})\b", status)}
    return {item: value for item, value in found.items() if item == "HIGHESTMODSEQ" or value.bit_length() < 64}


def namespaces(client: IMAPClient) -> tuple[bytes, tuple[bytes, ...]]:
    """The prefix of the user's own folders, and those of other people's."""
    spaces: Any = parse_response(internals.ask(client, "NAMESPACE"))
    personal, *others = ([b"" + space[0] for space in kind or ()] for kind in spaces)
    own = personal[0] if personal else b""
    return own, tuple(prefix for kind in others for prefix in kind if not own.startswith(prefix))


def _unquoted(name: bytes) -> bytes:
    quoted = _NAME.fullmatch(name)
    return re.sub(rb'\\(["\\])', rb"\1", quoted[1]) if quoted else name
