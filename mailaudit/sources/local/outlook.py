"""An Outlook .msg file as RFC 822 (MS-OXMSG).

Fingerprints hang on the headers and the first text part, so those are written here and not by the email package.
"""

import base64
import hashlib
import io
import re
import struct
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import IntEnum
from typing import IO
from urllib.parse import quote

import olefile

from mailaudit.mail.decoding import is_python_charset
from mailaudit.mail.mime import MAX_MESSAGE_BYTES
from mailaudit.mail.outlook import MAX_RTF_BYTES, rtf_text
from mailaudit.mail.part import SENDER_HEADER, SUPERSEDED_HEADER
from mailaudit.sources.local.unreadable import Unreadable

MAX_RECIPIENTS, MAX_ATTACHMENTS = 500, 100
MAX_ATTACHED_MESSAGES = 10

_FIXED_PROPERTIES = "__properties_version1.0"
# The bytes before the fixed properties of the file's message, of an attached one, and of a recipient or attachment.
_TOP, _ATTACHED, _ROW = 32, 24, 8
_TABLE_SECTORS = struct.Struct("<44xI16xI4xI")
_TO, _CC = 1, 2
_CODE_PAGES = {
    1200: "utf-16-le",
    20127: "cp1252",
    20866: "koi8-r",
    21866: "koi8-u",
    **{28590 + part: f"iso-8859-{part}" for part in range(2, 16)},
    28591: "cp1252",
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    51932: "euc-jp",
    51949: "cp949",
    54936: "gb18030",
    65001: "utf-8",
}
# Windows' own code page where mail is sent in another.
_ANSI_FOR = {20866: 1251, 21866: 1251, 28592: 1250, 28595: 1251, 28597: 1253, 28599: 1254, 28605: 1252, 51932: 932}
_ANSI_FOR |= dict.fromkeys((50220, 50221, 50222), 932)
# Python's name, and Windows' own code page. Stored ids hang on reading these as Western, so that reading stays too.
_MISREAD_CODE_PAGES = {
    20932: ("euc-jp", 932),
    38598: ("iso-8859-8", 1255),
    50225: ("iso2022_kr", 949),
    51936: ("gbk", 936),
    52936: ("hz", 936),
    65000: ("utf-7", 1252),
}
_FIELD = re.compile(r"^([!-9;-~]+):.*(?:\n[ \t].*)*", re.MULTILINE)


class Tag(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMITTED = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERED = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHED_DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CREATOR_NAME = 0x3FF8
    MODIFIER_NAME = 0x3FFA
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    CREATOR_SMTP_ADDRESS = 0x5D0A
    MODIFIER_SMTP_ADDRESS = 0x5D0B


def as_rfc822(file: IO[bytes]) -> bytes:
    try:
        with _open(file) as compound:
            if not compound.exists(_FIXED_PROPERTIES):
                raise Unreadable("an Office document, not an Outlook message")
            return _MimeWriter().message(_Properties(compound, [], compound.root, _TOP))
    except Unreadable:
        raise
    except Exception:  # the libraries raise all kinds; their messages may quote mail
        raise Unreadable("a damaged Outlook message. Save it from Outlook again") from None


def _open(file: IO[bytes]) -> olefile.OleFileIO:
    """olefile believes the sizes in a file, and follows a chain of sectors in circles until it has that much."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if 512 * sum(_TABLE_SECTORS.unpack(file.read(_TABLE_SECTORS.size))) > size:
        raise ValueError
    compound = olefile.OleFileIO(file)
    streams = (entry for entry in compound.direntries if entry and entry.entry_type == olefile.STGTY_STREAM)
    if max(compound.root.size, sum(stream.size for stream in streams)) > size:
        raise ValueError
    return compound


class _Properties:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self, compound: olefile.OleFileIO, path: list[str], entry: olefile.olefile.OleDirectoryEntry, skip: int
    ) -> None:
        self._compound, self._path = compound, path
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        table = self._stream(_FIXED_PROPERTIES)[skip:]
        self._numbers = dict(struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))
        internet = self.number(Tag.INTERNET_CODE_PAGE)
        self.code_page = self.number(Tag.CODE_PAGE) or _ANSI_FOR.get(internet, internet)

    def number(self, tag: Tag) -> int:
        return int(self._numbers.get(tag, 0)) & 0xFFFFFFFF

    def date(self, tag: Tag) -> str:
        seconds = self._numbers.get(tag, 0) // 10_000_000
        is_set = 0 < seconds < 2e10  # Outlook writes the year 4501 for "none"
        return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)) if is_set else ""

    def binary(self, tag: Tag) -> bytes:
        return self._stream(f"__substg1.0_{tag:04x}0102")

    def text(self, *tags: Tag, code_page: int = 0) -> str:
        """Of the first that has one."""
        code_page = code_page or self.code_page
        for tag in tags:
            wide, narrow = (self._stream(f"__substg1.0_{tag:04x}{kind}") for kind in ("001f", "001e"))
            if text := (wide.decode("utf-16-le", "replace") or _decoded(narrow, code_page)).strip("\0"):
                return text
        return ""

    def rows(self, kind: str, most: int) -> list["_Properties"]:
        names = sorted(name for name in self._entries if name.startswith(f"__{kind}_version1.0_#"))
        return [self._child(name, _ROW) for name in names[:most]]

    def attached_message(self) -> "_Properties | None":
        name = f"__substg1.0_{Tag.ATTACHED_DATA:04x}000d"
        is_one = name in self._entries and self._compound.exists([*self._path, name, _FIXED_PROPERTIES])
        return self._child(name, _ATTACHED) if is_one else None

    def _child(self, name: str, skip: int) -> "_Properties":
        child = _Properties(self._compound, [*self._path, name], self._entries[name], skip)
        child.code_page = child.code_page or self.code_page
        return child

    def _stream(self, name: str) -> bytes:
        if name not in self._entries:
            return b""
        if self._entries[name].size > MAX_MESSAGE_BYTES:
            raise Unreadable(f"an Outlook message whose text is larger than {MAX_MESSAGE_BYTES >> 20} MB")
        return bytes(self._compound.openstream([*self._path, name]).read())


class _MimeWriter:
    def __init__(self) -> None:
        self._messages = 0

    def message(self, item: _Properties) -> bytes:
        self._messages += 1
        boundary, attachments = b"=_part_%d_" % self._messages, item.rows("attach", MAX_ATTACHMENTS)
        kind = item.text(Tag.MESSAGE_CLASS).lower()
        if ".smime" in kind and len(attachments) == 1 and (signed := attachments[0].binary(Tag.ATTACHED_DATA)):
            is_mime = kind.endswith("multipartsigned")
            return _headers(item) + (signed if is_mime else _part('application/pkcs7-mime; name="smime.p7m"', signed))
        parts = [*_body(item, boundary + b"text_"), *map(self._attachment, attachments)]
        return _headers(item) + _multipart(b"mixed", boundary, parts)

    def _attachment(self, row: _Properties) -> bytes:
        name = quote(row.text(Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.NAME)[:255], safe="")
        disposition = f"Content-Disposition: attachment; filename*=utf-8''{name}\n".encode()
        if self._messages <= MAX_ATTACHED_MESSAGES and (attached := row.attached_message()):
            return disposition + b"Content-Type: message/rfc822\n\n" + self.message(attached)
        return disposition + _part("application/octet-stream", b"")


def _headers(item: _Properties) -> bytes:
    """As they were received, if they were. Mail that was sent, or stayed within Exchange, has only properties."""
    received = item.text(Tag.TRANSPORT_HEADERS).replace("\r\n", "\n").replace("\r", "\n").strip().partition("\n\n")[0]
    fields = [(match[1].lower(), match[0]) for match in _FIELD.finditer(received)]
    recipients = item.rows("recip", MAX_RECIPIENTS)

    def addressed(kind: int, shown: Tag) -> str:
        if not recipients:
            return ", ".join(_mailbox(name, name) for name in map(str.strip, item.text(shown).split(";")) if name)
        return ", ".join(
            _mailbox(recipient.text(Tag.NAME), recipient.text(Tag.SMTP_ADDRESS, Tag.ADDRESS))
            for recipient in recipients
            if (recipient.number(Tag.RECIPIENT_TYPE) & 0xF or _TO) == kind
        )

    authors = [
        (item.text(Tag.AUTHOR_NAME), item.text(Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS)),
        (item.text(Tag.SENDER_NAME), item.text(Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)),
    ]
    name = authors[0][0] or authors[1][0]
    address = next((address for who, address in authors if who in (name, "") and "@" in address), "")
    made = {
        "From": _mailbox(name, address) if address else name,
        "To": addressed(_TO, Tag.DISPLAY_TO),
        "Cc": addressed(_CC, Tag.DISPLAY_CC),
        "Subject": item.text(Tag.SUBJECT),
        "Date": item.date(Tag.SUBMITTED) or item.date(Tag.DELIVERED),
        "Message-ID": item.text(Tag.MESSAGE_ID),
        "In-Reply-To": item.text(Tag.IN_REPLY_TO),
        "References": item.text(Tag.REFERENCES),
        SENDER_HEADER: "" if address else _address_within_exchange(item, name),
    }
    present = {name for name, _ in fields}
    lines = [field for name, field in fields if not name.startswith("content-")]
    lines += (
        f"{name}: {' '.join(text.split())}" for name, text in made.items() if text and name.lower() not in present
    )
    return "".join(f"{line}\n" for line in lines).encode()


def _address_within_exchange(item: _Properties, name: str) -> str:
    """Those who made and last changed the item may also be the mailbox's owner, so the name must be the sender's."""
    people = ((Tag.CREATOR_NAME, Tag.CREATOR_SMTP_ADDRESS), (Tag.MODIFIER_NAME, Tag.MODIFIER_SMTP_ADDRESS))
    return next((item.text(address) for who, address in people if item.text(who) == name and item.text(address)), "")


def _mailbox(name: str, address: str) -> str:
    """Exchange's own addresses, like /O=ACME/CN=ADA, are of no use outside it."""
    quoted = '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name))
    if "@" not in address:
        return quoted
    return f"{quoted} <{address}>" if name and name != address else address


def _body(item: _Properties, boundary: bytes) -> list[bytes]:
    sent_in, html = item.number(Tag.INTERNET_CODE_PAGE) or item.code_page, item.binary(Tag.HTML)
    texts = {"plain": item.text(Tag.BODY), "html": _decoded(html, sent_in) or item.text(Tag.HTML)}
    if first := next(filter(str.strip, texts.values()), ""):
        superseded = []
        if sent_in in _MISREAD_CODE_PAGES:
            superseded = [f"{SUPERSEDED_HEADER}: yes\n".encode() + _part("text/plain", first.encode())]
            charset, ansi = _MISREAD_CODE_PAGES[sent_in]
            texts = {
                "plain": item.text(Tag.BODY, code_page=item.number(Tag.CODE_PAGE) or ansi),
                "html": html.decode(charset, "replace") or texts["html"],
            }
        versions = [
            _part(f"text/{kind}; charset=utf-8", text.encode(errors="replace"))
            for kind, text in texts.items()
            if text.strip()
        ]
        return [*superseded, _multipart(b"alternative", boundary, versions)]
    if not (rtf := item.binary(Tag.RTF)):
        return []
    # An invisible first part, so that the fingerprint does not hang on a library's reading of RTF.
    digest = f"<!-- {hashlib.sha256(rtf).hexdigest()} -->"
    return [_part("text/html", digest.encode()), _part("text/plain; charset=utf-8", _rtf_text(rtf).encode())]


def _rtf_text(compressed: bytes) -> str:
    if len(compressed) > MAX_RTF_BYTES:
        raise Unreadable(f"an Outlook message with only RTF, of more than {MAX_RTF_BYTES >> 10} KB. Save it as .eml")
    return rtf_text(compressed)


def _decoded(data: bytes, code_page: int) -> str:
    """Ids hang on this text, so no detector has a say in it."""
    charset = _CODE_PAGES.get(code_page, f"cp{code_page}")
    # Outlook names UTF-8 if the mail was sent so, even where it has stored the text in Windows' own code page.
    is_misnamed = charset == "utf-8" and data.decode("utf-8", "ignore").encode() != data
    return data.decode("cp1252" if is_misnamed or not is_python_charset(charset) else charset, "replace")


def _part(content_type: str, content: bytes) -> bytes:
    return f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n".encode() + base64.encodebytes(content)


def _multipart(subtype: bytes, boundary: bytes, parts: list[bytes]) -> bytes:
    inside = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts or [_part("text/plain", b"")])
    return b'Content-Type: multipart/%s; boundary="%s"\n\n%s--%s--\n' % (subtype, boundary, inside, boundary)
