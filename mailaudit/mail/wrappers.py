"""Parts that hold a message's content in another format. Their libraries are imported only for mail that has one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto

from mailaudit.mail import mime
from mailaudit.mail.budget import MAX_WRAPPED_BYTES, Budget
from mailaudit.mail.decoding import decode
from mailaudit.mail.part import MAX_PART_BYTES, UNFETCHED_HEADER, Part

# An attached message has its text first, and then attachments of its own.
ATTACHED_MESSAGE_BYTES = 64 << 10
CALENDAR_BYTES = 32 << 10


class Wrapper(Enum):
    MESSAGE = auto()
    SIGNED = auto()
    WINMAIL = auto()
    CALENDAR = auto()


_BY_TYPE = {
    "message/rfc822": Wrapper.MESSAGE,
    "message/global": Wrapper.MESSAGE,
    "application/pkcs7-mime": Wrapper.SIGNED,
    "application/x-pkcs7-mime": Wrapper.SIGNED,
    "application/ms-tnef": Wrapper.WINMAIL,
    "application/vnd.ms-tnef": Wrapper.WINMAIL,
    "text/calendar": Wrapper.CALENDAR,
    "text/x-vcalendar": Wrapper.CALENDAR,
    "application/ics": Wrapper.CALENDAR,
}
_BY_ENDING = {
    ".eml": Wrapper.MESSAGE,
    "smime.p7m": Wrapper.SIGNED,
    "winmail.dat": Wrapper.WINMAIL,
    ".ics": Wrapper.CALENDAR,
}
WRAPPER_ENDINGS = tuple(_BY_ENDING)
_UNTYPED = "application/octet-stream"
_WANTED = {
    Wrapper.MESSAGE: ATTACHED_MESSAGE_BYTES,
    Wrapper.SIGNED: MAX_WRAPPED_BYTES,  # a signed part cannot be opened unless it is whole
    Wrapper.WINMAIL: MAX_PART_BYTES,
    Wrapper.CALENDAR: CALENDAR_BYTES,
}
# Its libraries are the slowest.
_WINMAIL_COUNTS_AS = 5
_EVENT_FIELDS = ("SUMMARY", "LOCATION", "DESCRIPTION", "COMMENT")


def bytes_wanted(content_type: str, parameters: Mapping[str, str]) -> int:
    """How much a source has to fetch of a part that is no plain text."""
    kind = _kind(content_type, parameters.get("filename") or parameters.get("name", ""))
    return _WANTED[kind] if kind and "enveloped" not in parameters.get("smime-type", "").lower() else 0


def _kind(content_type: str, name: str) -> Wrapper | None:
    if content_type == _UNTYPED:
        return next((kind for ending, kind in _BY_ENDING.items() if name.lower().endswith(ending)), None)
    return _BY_TYPE.get(content_type)


def unwrap(part: Part, budget: Budget) -> None:
    """Changes the tree, so the fingerprint comes first."""
    kind = _kind(part.content_type, part.file_name if part.content_type == _UNTYPED else "")
    count = _WINMAIL_COUNTS_AS if kind == Wrapper.WINMAIL else 1
    if kind and _is_closed(part) and budget.affords_unwrapping(min(len(part.body), _WANTED[kind]), count):
        try:
            _OPENERS[kind](part, budget)
        except Exception as error:  # the libraries raise all kinds; their messages may quote mail
            budget.note(f"its {kind.name.lower()} part could not be opened ({type(error).__name__})")
    for child in part.children:
        unwrap(child, budget)


def _is_closed(part: Part) -> bool:
    return bool(part.body) and "enveloped" not in part.headers.get("content-type", "").lower()


def _open_message(part: Part, budget: Budget) -> None:
    # Some are said to be in base64, which has no colon, and are not.
    is_plain = part.transfer_encoding() == "base64" and b":" in part.body[:100]
    start = (part.body if is_plain else part.content)[:ATTACHED_MESSAGE_BYTES]
    part.children = [mime.parse(mime.whole_lines(start + b"\n"), budget)]


def _open_signed(part: Part, budget: Budget) -> None:
    """The signature is not checked. Encrypted mail stays closed."""
    from asn1crypto.cms import ContentInfo  # noqa: PLC0415 (40 ms)

    if len(part.body) >= MAX_WRAPPED_BYTES - 1000:
        budget.note(f"its signed part is larger than {MAX_WRAPPED_BYTES >> 20} MB")
        return
    signed = ContentInfo.load(part.whole_content())
    if signed["content_type"].native == "signed_data" and (
        inner := signed["content"]["encap_content_info"]["content"].native
    ):
        part.hold([mime.parse(inner, budget)])


def _open_winmail(part: Part, budget: Budget) -> None:
    from mailaudit.mail.outlook import read_winmail  # noqa: PLC0415 (30 ms)

    text, names = read_winmail(part.content)
    if len(part.content) > MAX_PART_BYTES or UNFETCHED_HEADER in part.headers:
        budget.note(f"its winmail.dat is larger than {MAX_PART_BYTES >> 10} KB, so names of files may be missing")
    files = [Part({}, _UNTYPED, budget) for _ in names]
    for file, name in zip(files, names, strict=True):
        file.file_name = name
    part.hold([*files, Part({}, _UNTYPED, budget)])
    part.spare_text = text


def _open_calendar(part: Part, budget: Budget) -> None:
    text = decode(part.start(CALENDAR_BYTES), part.charset)
    part.spare_text = "\n".join(dict.fromkeys(_event_texts(text)))


def _event_texts(calendar: str) -> Iterator[str]:
    """Line by line, so that one bad line or time zone loses nothing else."""
    from icalendar.parser import Contentlines  # noqa: PLC0415 (110 ms)

    in_alarm = False
    for line in filter(None, Contentlines.from_ical(calendar.replace("\r\n", "\n").replace("\r", "\n"))):
        with suppress(ValueError):
            name, _, value = line.parts()
            if value.upper() in ("VALARM", "VTIMEZONE"):
                in_alarm = name.upper() == "BEGIN"
            elif name.upper() in _EVENT_FIELDS and not in_alarm:
                yield value.strip()


_OPENERS = {
    Wrapper.MESSAGE: _open_message,
    Wrapper.SIGNED: _open_signed,
    Wrapper.WINMAIL: _open_winmail,
    Wrapper.CALENDAR: _open_calendar,
}
