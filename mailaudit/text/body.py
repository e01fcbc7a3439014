"""The text that a person would read in a message, and the names of its attachments."""

import re
from collections.abc import Iterator
from itertools import islice

from mailaudit.text.budget import MAX_TEXT_BYTES, Budget
from mailaudit.text.decoding import decode, decode_words
from mailaudit.text.html import visible_text
from mailaudit.text.part import MAX_PART_BYTES, UNFETCHED_HEADER, Part

MAX_TEXT_CHARS = 32_000
MAX_ATTACHMENT_NAMES = 50
# A plain part this short may be no more than "open this mail in a browser".
STUB_CHARS = 600

# Room for 255 bytes in encoded words, the longest name that file systems take.
_NAME_AS_WRITTEN = 2000
_ENRICHED_MARKUP = re.compile(r"<param>[^<]*</param>|</?[\w-]{1,60}>", re.IGNORECASE)


def is_readable(content_type: str, disposition: str | None) -> bool:
    return disposition != "attachment" and content_type in ("text/plain", "text/html", "text/enriched")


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


def attachment_names(part: Part) -> tuple[str, ...]:
    written = dict.fromkeys(filter(None, map(Part.file_name, _own_leaves(part))))
    names = (decode_words(name[:_NAME_AS_WRITTEN].encode("utf-8", "replace"))[:255] for name in written)
    return tuple(dict.fromkeys(filter(None, islice(names, MAX_ATTACHMENT_NAMES))))


def _own_leaves(part: Part) -> Iterator[Part]:
    """An attached message counts as one leaf."""
    if part.children and part.main_type == "multipart":
        for child in part.children:
            yield from _own_leaves(child)
    else:
        yield part


def _best_alternative(versions: list[Part], budget: Budget) -> str:
    best = ""
    for version in sorted(versions, key=lambda version: version.content_type != "text/plain"):
        text = readable_text(version, budget)
        if len(text) > 1.5 * len(best):
            best = text
        if len(best) > STUB_CHARS:
            break
    return best


def _holds_text(leaf: Part) -> bool:
    # A multipart whose boundary never comes is shown as text by mail clients.
    return leaf.main_type == "multipart" or is_readable(leaf.content_type, leaf.disposition())


def _leaf_text(leaf: Part, budget: Budget) -> str:
    if not _holds_text(leaf):
        return ""
    allowed = min(MAX_PART_BYTES, budget.text_bytes)
    content = leaf.content if allowed else bytes(leaf.body[:1])
    budget.text_bytes -= min(allowed, max(len(content), len(leaf.body)))
    text = _without_markup(decode(content[:allowed], leaf.charset), leaf) if allowed else ""
    # A cut that comes after all the text we keep loses nothing.
    if len(text) < MAX_TEXT_CHARS:
        if len(content) > allowed and allowed < MAX_PART_BYTES:
            budget.note(f"its text parts are larger than {MAX_TEXT_BYTES >> 10} KB in all")
        elif len(content) > allowed:
            budget.note(f"it has a text part larger than {MAX_PART_BYTES >> 10} KB")
        elif UNFETCHED_HEADER in leaf.headers:
            budget.note("its text parts are too large, too many or too deep to be fetched whole")
    return text


def _without_markup(text: str, leaf: Part) -> str:
    if leaf.subtype == "html":
        return visible_text(text)
    if leaf.subtype == "enriched":
        text = _ENRICHED_MARKUP.sub("", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (text.replace(" \n", "") if leaf.breaks_inside_words() else text).strip()
