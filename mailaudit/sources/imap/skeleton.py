"""A large message without the content of its attachments, rebuilt from BODYSTRUCTURE (RFC 3501 7.4.2)."""

import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from mailaudit.text.body import MAX_PART_BYTES, is_readable
from mailaudit.text.mime import MAX_DEPTH, whole_lines

MAX_TEXT_PARTS = 20
# An attached message has its text first, and then attachments of its own.
ATTACHED_MESSAGE_BYTES = 64 << 10

Structure = Any  # imapclient's BodyData


def wanted_sections(structure: Structure) -> tuple[tuple[str, int], ...]:
    """The sections that hold text, and how many bytes to ask of each."""
    return tuple(_sections(structure, ""))[:MAX_TEXT_PARTS]


def _sections(part: Structure, section: str) -> Iterator[tuple[str, int]]:
    if part.is_multipart:
        for child, number in _children(part, section):
            yield from _sections(child, number)
    elif _content_type(part) == "message/rfc822":
        yield section or "1", ATTACHED_MESSAGE_BYTES
    elif is_readable(_content_type(part), _disposition(part)[0].decode("latin-1").lower()):
        yield section or "1", MAX_PART_BYTES


def rebuild(header: bytes, structure: Structure, contents: Mapping[str, bytes]) -> bytes:
    if not structure.is_multipart:
        return header + _content(structure, contents.get("1", b""))
    # Of two Content-Type headers the reader takes the first, which is ours.
    type_header, body = _render(structure, "", contents)
    return type_header + header + body


def _render(part: Structure, section: str, contents: Mapping[str, bytes]) -> tuple[bytes, bytes]:
    if part.is_multipart:
        boundary = secrets.token_hex(12).encode()
        children = (b"\r\n".join(_render(child, number, contents)) for child, number in _children(part, section))
        body = b"".join(b"--%s\r\n%s\r\n" % (boundary, child) for child in children) + b"--%s--\r\n" % boundary
        return _header(b"Content-Type", b"multipart/" + part[1], (b"boundary", boundary)), body
    header = _header(b"Content-Type", _content_type(part).encode("latin-1"), part[2])
    header += _header(b"Content-Transfer-Encoding", part[5] or b"7bit", None)
    if _disposition(part)[0]:
        header += _header(b"Content-Disposition", *_disposition(part))
    return header, _content(part, contents.get(section, b""))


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
    return part[at] if len(part) > at and isinstance(part[at], tuple) and len(part[at]) == 2 else (b"", None)


def _header(name: bytes, value: bytes, parameters: tuple[Any, ...] | None) -> bytes:
    fields = [field if isinstance(field, bytes) else str(field or "").encode() for field in parameters or ()]
    for key, text in zip(fields[::2], fields[1::2], strict=False):
        value += b'; %s="%s"' % (key, text.replace(b"\\", b"\\\\").replace(b'"', b'\\"'))
    return b"%s: %s\r\n" % (name, value.translate(None, b"\r\n"))
