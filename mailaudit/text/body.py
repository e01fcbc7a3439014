"""The text that a person would read in a message, and the names of its attachments."""

import email.message
import re
from collections.abc import Iterator
from typing import cast

from mailaudit.text.decoding import decode, decode_words, octets
from mailaudit.text.html import visible_text

MAX_TEXT_CHARS = 32_000
MAX_PART_BYTES = 256 << 10
MAX_ATTACHMENT_NAMES = 50
# A plain part this short may be no more than "open this mail in a browser".
STUB_CHARS = 600

Node = email.message.Message
_ENRICHED_MARKUP = re.compile(r"<param>[^<]*</param>|</?[\w-]{1,60}>", re.IGNORECASE)


def is_readable(content_type: str, disposition: str | None) -> bool:
    return disposition != "attachment" and content_type in ("text/plain", "text/html", "text/enriched")


def readable_text(part: Node) -> str:
    if not part.is_multipart():
        return _leaf_text(part)[:MAX_TEXT_CHARS]
    children = _children(part)
    if part.get_content_type() == "multipart/alternative":
        return _best_alternative(children)
    text = ""
    for child in children:
        if len(text) < MAX_TEXT_CHARS:
            text = f"{text}\n\n{readable_text(child)}".strip()
    return text[:MAX_TEXT_CHARS]


def first_text_bytes(part: Node) -> bytes:
    """The message's own first text part, whatever we make of its charset and markup."""
    return next((_content(leaf) for leaf in _own_leaves(part) if _holds_text(leaf)), b"")


def attachment_names(part: Node) -> tuple[str, ...]:
    names = (_file_name(leaf) for leaf in _own_leaves(part))
    return tuple(dict.fromkeys(filter(None, names)))[:MAX_ATTACHMENT_NAMES]


def _children(part: Node) -> list[Node]:
    return cast(list[Node], part.get_payload())


def _own_leaves(part: Node) -> Iterator[Node]:
    """An attached message counts as one leaf."""
    if part.is_multipart() and part.get_content_maintype() == "multipart":
        for child in _children(part):
            yield from _own_leaves(child)
    else:
        yield part


def _best_alternative(versions: list[Node]) -> str:
    best = ""
    for version in sorted(versions, key=lambda version: version.get_content_type() != "text/plain"):
        text = readable_text(version)
        if len(text) > 1.5 * len(best):
            best = text
        if len(best) > STUB_CHARS:
            break
    return best


def _holds_text(leaf: Node) -> bool:
    # A multipart whose boundary never comes is shown as text by mail clients.
    unsplit = leaf.get_content_maintype() == "multipart"
    return unsplit or is_readable(leaf.get_content_type(), leaf.get_content_disposition())


def _content(leaf: Node) -> bytes:
    return cast(bytes, leaf.get_payload(decode=True) or b"")[:MAX_PART_BYTES]


def _leaf_text(leaf: Node) -> str:
    if not _holds_text(leaf):
        return ""
    text = decode(_content(leaf), leaf.get_content_charset())
    if leaf.get_content_subtype() == "html":
        return visible_text(text)
    if leaf.get_content_subtype() == "enriched":
        text = _ENRICHED_MARKUP.sub("", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if str(leaf.get_param("delsp")).lower() == "yes":
        text = text.replace(" \n", "")  # RFC 3676: the break may be inside a word
    return text.strip()


def _file_name(leaf: Node) -> str:
    # Parameters of the original would come back with 8-bit letters replaced.
    plain = Node()
    for name, value in leaf.raw_items():
        if name.lower() in ("content-type", "content-disposition") and "name" in value.lower():
            plain.set_raw(name, decode(octets(value), None))
    return decode_words(plain.get_filename("").encode("utf-8", "replace"))[:255] if len(plain) else ""
