"""A large message without the content of its attachments, rebuilt from BODYSTRUCTURE (RFC 3501 7.4.2)."""

import re
import secrets
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from mailaudit.mail.mime import MAX_DEPTH, whole_lines
from mailaudit.mail.part import MAX_PART_BYTES, UNFETCHED_HEADER, is_readable
from mailaudit.mail.wrappers import bytes_wanted

MAX_TEXT_PARTS = 20

_UNFETCHED = UNFETCHED_HEADER.encode() + b": yes\r\n"
_STARTS_WITH_A_HEADER = re.compile(rb"[!-9;-~]+:")

Structure = Any  # imapclient's BodyData


def is_sound(structure: Structure) -> bool:
    try:
        rebuild(b"", structure, dict.fromkeys((name for name, _ in wanted_sections(structure)), b""))
    except (LookupError, TypeError, AttributeError):
        return False
    return True


def wanted_sections(structure: Structure) -> tuple[tuple[str, int], ...]:
    """The sections that hold text, and how many bytes to ask of each."""
    return tuple(islice(_sections(structure, ""), MAX_TEXT_PARTS))


def _sections(part: Structure, section: str) -> Iterator[tuple[str, int]]:
    if part.is_multipart:
        for child, number in _children(part, section):
            yield from _sections(child, number)
    elif is_readable(_content_type(part), _disposition(part)[0].decode("latin-1").lower()):
        yield section or "1", MAX_PART_BYTES
    elif size := bytes_wanted(_content_type(part), _named(part[2]) | _named(_disposition(part)[1])):
        yield section or "1", size


def rebuild(header: bytes, structure: Structure, contents: Mapping[str, bytes]) -> bytes:
    if not structure.is_multipart:
        marked = _lacks_text(structure, contents.get("1")) and _STARTS_WITH_A_HEADER.match(header)
        return (_UNFETCHED if marked else b"") + header + _content(structure, contents.get("1", b""))
    pieces: list[bytes] = []
    # Of two Content-Type headers the reader takes the first, which is ours.
    _render(structure, "", contents, pieces, header_end=header)
    return b"".join(pieces)


def _render(
    part: Structure, section: str, contents: Mapping[str, bytes], pieces: list[bytes], header_end: bytes = b"\r\n"
) -> None:
    if part.is_multipart:
        boundary = secrets.token_hex(12).encode()
        children = list(_children(part, section))
        pieces.append(_header(b"Content-Type", b"multipart/" + part[1], (b"boundary", boundary)))
        pieces += (_UNFETCHED if part[0] and not children else b"", header_end)
        for child, number in children:
            pieces.append(b"--%s\r\n" % boundary)
            _render(child, number, contents, pieces)
            pieces.append(b"\r\n")
        pieces.append(b"--%s--\r\n" % boundary)
        return
    pieces.append(_header(b"Content-Type", _content_type(part).encode("latin-1"), part[2]))
    pieces.append(_header(b"Content-Transfer-Encoding", part[5] or b"7bit", None))
    if _disposition(part)[0]:
        pieces.append(_header(b"Content-Disposition", *_disposition(part)))
    if _lacks_text(part, contents.get(section)):
        pieces.append(_UNFETCHED)
    pieces += (header_end, _content(part, contents.get(section, b"")))


def _lacks_text(part: Structure, fetched: bytes | None) -> bool:
    # Some servers only estimate sizes, so a part that merely comes short proves nothing.
    at_a_limit = fetched is None or len(fetched) >= MAX_PART_BYTES
    larger = isinstance(part[6], int) and part[6] > len(fetched or b"")
    return at_a_limit and larger and (fetched is not None or _content_type(part).startswith("text/"))


def _content(part: Structure, fetched: bytes) -> bytes:
    return whole_lines(fetched) if isinstance(part[6], int) and len(fetched) < part[6] else fetched


def _children(part: Structure, section: str) -> Iterator[tuple[Structure, str]]:
    if section.count(".") < MAX_DEPTH - 1:
        for number, child in enumerate(part[0], 1):
            yield child, f"{section}.{number}".lstrip(".")


def _content_type(part: Structure) -> str:
    return (part[0] + b"/" + part[1]).decode("latin-1").lower()


def _disposition(part: Structure) -> tuple[bytes, Any]:
    content_type = _content_type(part)
    at = 11 if content_type == "message/rfc822" else 9 if content_type.startswith("text/") else 8
    # Exchange may send (NIL NIL), and others a bare word.
    match part[at] if len(part) > at else None:
        case (bytes(kind), tuple(parameters)):
            return kind, parameters
        case (bytes(kind), *_) | bytes(kind):
            return kind, None
    return b"", None


def _pairs(parameters: tuple[Any, ...] | None) -> Iterator[tuple[bytes, bytes]]:
    fields = [field if isinstance(field, bytes) else str(field or "").encode() for field in parameters or ()]
    return zip(fields[::2], fields[1::2], strict=False)


def _named(parameters: tuple[Any, ...] | None) -> dict[str, str]:
    return {key.decode("latin-1").lower(): text.decode("latin-1") for key, text in _pairs(parameters)}


def _header(name: bytes, value: bytes, parameters: tuple[Any, ...] | None) -> bytes:
    quoted = (
        b'; %s="%s"' % (key, text.replace(b"\\", b"\\\\").replace(b'"', b'\\"')) for key, text in _pairs(parameters)
    )
    return b"%s: %s\r\n" % (name, b"".join([value, *quoted]).translate(None, b"\r\n"))
