"""FETCH. imapclient's parser takes as long as reading the mail, so the plainest replies are spared it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from imapclient import IMAPClient
from imapclient.response_parser import parse_fetch_response

from mailaudit.folders.folder import Key
from mailaudit.sources.imap import internals

_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_PLAIN = re.compile(
    rb"([1-9]\d{0,9}) \(UID ([1-9]\d{0,9}) (?:RFC822\.SIZE ([1-9]\d{0,9}) "
    rb'INTERNALDATE "([ \d]\d)-(%s)-([12]\d\d\d) (\d\d:\d\d:\d\d) ([+-]\d\d[0-5]\d)" )?'
    rb"(BODY\[(?:HEADER\.FIELDS \([\w -]+\))?](?:<0>)?) \{\d+}" % b"|".join(_MONTHS)
)

Replies = dict[Key, dict[bytes, Any]]


def fetch(client: IMAPClient, uids: Sequence[Key], items: list[str]) -> Replies:
    if not uids:
        return {}
    lines = internals.uid_fetch(client, ",".join(map(str, uids)), f"({' '.join(items).upper()})") or [None]
    found: Mapping[Any, dict[bytes, Any]] = read_plain(lines) or parse_fetch_response(lines, normalise_times=False)
    return {uid: found[uid] for uid in map(int, uids) if uid in found}


def read_plain(lines: list[Any]) -> Replies | None:
    """What imapclient would make of them, if each is a UID and one section, perhaps with size and date."""
    if len(lines) % 2 or any(end != b")" for end in lines[1::2]):
        return None
    found: Replies = {}
    for line in lines[::2]:
        if not (isinstance(line, tuple) and (plain := _PLAIN.fullmatch(line[0]))):
            return None
        number, uid, size, day, month, year, clock, zone, section = plain.groups()
        reply = found.setdefault(int(uid), {})
        reply |= {b"SEQ": int(number), section.upper(): line[1]}
        if size:
            written = b"%s-%02d-%02dT%s%s" % (year, _MONTHS.index(month) + 1, int(day), clock, zone)
            try:
                reply |= {b"RFC822.SIZE": int(size), b"INTERNALDATE": datetime.fromisoformat(written.decode())}
            except ValueError:
                return None
    return found
