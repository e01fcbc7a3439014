"""The text that a person would read in a message, and the names of its attachments."""

import re
from collections.abc import Iterator
from itertools import islice

from mailaudit.mail.budget import MAX_TEXT_BYTES, Budget
from mailaudit.mail.decoding import charset_of, decode, decode_words
from mailaudit.mail.html import visible_text
from mailaudit.mail.noise import without_noise
from mailaudit.mail.part import MAX_PART_BYTES, SUPERSEDED_HEADER, UNFETCHED_HEADER, Part, is_readable

MAX_TEXT_CHARS = 32_000
MAX_ATTACHMENT_NAMES = 50
# A plain part this short may be no more than "open this mail in a browser".
STUB_CHARS = 600

# Room for 255 bytes in encoded words, the longest name that file systems take.
_NAME_AS_WRITTEN = 2000
# Guessing the charset of the shortest part takes as long as reading this much.
_GUESSING_COSTS = 1 << 10
_TELLING_BYTES = 16 << 10
_SOFT_BREAK = re.compile(r" (?:\r\n?|\n)")
_ENRICHED_MARKUP = re.compile(r"<param>[^<]*</param>|</?[\w-]{1,60}>", re.IGNORECASE)


def message_text(root: Part, budget: Budget) -> str:
    text = readable_text(root, budget)
    for spare in (_tidy(part.spare_text[:MAX_TEXT_CHARS]) for part in _parts(root) if part.spare_text):
        had, has = " ".join(text.split()), " ".join(spare.split())
        if len(had) <= STUB_CHARS and has not in had:
            text = spare if had in has else f"{text}\n\n{spare}"
    return text[:MAX_TEXT_CHARS]


def readable_text(part: Part, budget: Budget) -> str:
    if not part.children:
        return _leaf_text(part, budget)[:MAX_TEXT_CHARS]
    if part.content_type == "multipart/alternative":
        return _best_alternative(part.children, budget)
    text = ""
    for child in part.children:
        if len(text) < MAX_TEXT_CHARS:
            text = f"{text}\n\n{readable_text(child, budget)}".strip()
    return text[:MAX_TEXT_CHARS]


def first_text_bytes(part: Part) -> bytes:
    """The message's own first text part, whatever we make of its charset and markup."""
    return next((leaf.content[:MAX_PART_BYTES] for leaf in _own_leaves(part) if _holds_text(leaf)), b"")


def text_charset(root: Part) -> str:
    """Of its first text."""
    first = next(filter(_holds_text, _own_leaves(root)), root)
    return charset_of(first.start(_TELLING_BYTES), first.charset or root.charset)


def attachment_names(part: Part) -> tuple[str, ...]:
    written = dict.fromkeys(filter(None, (leaf.file_name for leaf in _own_leaves(part))))
    names = (decode_words(name[:_NAME_AS_WRITTEN].encode("utf-8", "replace"))[:255] for name in written)
    return tuple(dict.fromkeys(filter(None, islice(names, MAX_ATTACHMENT_NAMES))))


def _parts(part: Part) -> Iterator[Part]:
    yield part
    for child in part.children:
        yield from _parts(child)


def _own_leaves(part: Part) -> Iterator[Part]:
    """An attached message counts as one leaf."""
    if part.children and part.main_type == "multipart":
        for child in part.children:
            yield from _own_leaves(child)
    else:
        yield part


def _best_alternative(versions: list[Part], budget: Budget) -> str:
    best, length = "", 0
    for version in sorted(versions, key=lambda version: version.content_type != "text/plain"):
        text = readable_text(version, budget)
        if (shown := len(" ".join(text.split()))) > 1.5 * length:
            best, length = text, shown
        if length > STUB_CHARS:
            break
    return best


def _holds_text(leaf: Part) -> bool:
    # A multipart whose boundary never comes is shown as text by mail clients.
    return leaf.main_type == "multipart" or is_readable(leaf.content_type, leaf.disposition())


def _leaf_text(leaf: Part, budget: Budget) -> str:
    if not _holds_text(leaf) or SUPERSEDED_HEADER in leaf.headers:
        return ""
    allowed = min(MAX_PART_BYTES, budget.text_bytes)
    content = leaf.content if allowed else leaf.body[:1]
    budget.text_bytes -= min(allowed, max(len(content), len(leaf.body), 0 if content.isascii() else _GUESSING_COSTS))
    text = _without_markup(leaf, allowed) if allowed else ""
    # A cut that comes after all the text we keep loses nothing.
    if len(text) < MAX_TEXT_CHARS:
        if len(content) > allowed and allowed < MAX_PART_BYTES:
            budget.note(f"its text parts are larger than {MAX_TEXT_BYTES >> 10} KB in all")
        elif len(content) > allowed:
            budget.note(f"it has a text part larger than {MAX_PART_BYTES >> 10} KB")
        elif UNFETCHED_HEADER in leaf.headers:
            budget.note("its text parts are too large, too many or too deep to be fetched whole")
    return text


def _without_markup(leaf: Part, size: int) -> str:
    text = decode(leaf.start(size), leaf.charset)
    if leaf.subtype == "html":
        return without_noise(visible_text(text))
    if leaf.subtype == "enriched":
        text = _ENRICHED_MARKUP.sub("", text)
    return _tidy(_SOFT_BREAK.sub("", text) if leaf.breaks_inside_words() else text)


def _tidy(text: str) -> str:
    return without_noise(text.replace("\r\n", "\n").replace("\r", "\n"))
