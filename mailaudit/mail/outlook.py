"""Outlook's own formats within a message: winmail.dat, and compressed RTF."""

import logging
from contextlib import suppress
from typing import NamedTuple

from compressed_rtf import decompress
from striprtf.striprtf import rtf_to_text
from tnefparse import TNEF

from mailaudit.mail.decoding import decode
from mailaudit.mail.html import visible_text
from mailaudit.mail.part import MAX_PART_BYTES

# Both libraries take a Python step for each byte.
MAX_RTF_BYTES = 128 << 10

# It logs what it cannot read.
logging.getLogger("tnefparse").setLevel(logging.CRITICAL)


class Winmail(NamedTuple):
    text: str
    file_names: list[str]


class _AsFarAsItGoes(TNEF):
    """Only the start of a large one is read, so that its last attachment may be torn."""

    def __init__(self, data: bytes) -> None:
        try:
            super().__init__(data, do_checksum=False)
        except Exception:
            if not getattr(self, "attachments", None):
                raise


def read_winmail(data: bytes) -> Winmail:
    tnef = _AsFarAsItGoes(data)

    def text(value: bytes | str | None, charset: str | None = tnef.codepage) -> str:
        written = value if isinstance(value, str) else decode(value or b"", charset)
        return written.replace("\0", "").encode("utf-8", "replace").decode()

    names = []
    for attachment in tnef.attachments:
        try:
            names.append(text(attachment.long_filename()))
        except UnicodeDecodeError as error:  # the library takes a short name for UTF-8
            names.append(text(error.object))
    body = text(tnef.body) or visible_text(text(tnef.htmlbody, charset=None))
    if not body and tnef._rtfbody:
        with suppress(Exception):  # the names are still good
            body = rtf_text(tnef._rtfbody)
    return Winmail(body, names)


def rtf_text(compressed: bytes) -> str:
    """Raises if it is damaged, or too large."""
    if len(compressed) > MAX_RTF_BYTES:
        raise OverflowError("too much RTF")
    rtf = decompress(compressed + b"\0")[:MAX_PART_BYTES]
    return str(rtf_to_text(rtf.decode("latin-1"), errors="replace")).encode("utf-8", "replace").decode()
