"""What one line of a reply to a digest asks for, as people type or dictate it on a phone."""

import re
import unicodedata
from dataclasses import dataclass

from mailaudit.digest.records import Verb

ALL, FILED = "all", "filed"
LONGEST_LINE = 500

_SPOKEN = dict(
    zip(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), range(1, 11), strict=True)
)
_ITEM = rf"(?:[0-9a-f]{{4,32}}|\d\d?\s*(?:-|–|—)\s*\d\d?|\d{{1,3}}|{ALL}|{FILED}|{'|'.join(_SPOKEN)})\b"
_LABEL = r"(?:(?:items?|numbers?|no\.?|nr\.?|id)\s+|#\s*)?"
_AND = r"(?:[\s,;.&+]|\band\b|\bthen\b)+"
_VERB = r"(?:move|keep|undo)(?![a-z])"
_ORDER = re.compile(
    rf"(?P<verb>{_VERB})[\s:,.]*(?P<items>{_LABEL}{_ITEM}(?:{_AND}{_LABEL}{_ITEM})*)?"
    r"(?:[\s,]*(?:(?:to|into)\b|->|→):?\s*(?P<folder>.*)|(?:[\s,.;!]+(?:please|thanks|thank you))?[\s,.;!]*)",
    re.IGNORECASE,
)
_NEXT_ORDER = re.compile(rf"(?<=[\s,;.])(?:and\s+)?(?:then\s+)?(?={_VERB}[\s:]*{_LABEL}{_ITEM})", re.IGNORECASE)
_LEAD_IN = re.compile(r"(?:[-*•]\s*)?(?:please,?\s+)?(?:mailaudit\s+)?", re.IGNORECASE)
_QUOTES = "\"'`“”„‘’‚«» "


@dataclass(frozen=True)
class Order:
    verb: Verb
    items: tuple[str, ...]  # numbers, ids, ALL or FILED; none for a bare undo
    folder: str | None = None  # as typed; empty after a bare "to"


def plain(line: str) -> str:
    """Without the invisible marks, odd spaces and wide letters that keyboards put in."""
    shown = (letter for letter in line[: LONGEST_LINE + 1] if unicodedata.category(letter) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", "".join(shown)).split())


def orders_in(line: str) -> list[Order]:
    """Empty unless the whole line is understood: "move 1 but not yet" must move nothing."""
    if len(line) > LONGEST_LINE:
        return []
    line = line.strip(_QUOTES)
    lead_in = _LEAD_IN.match(line)
    clauses = _NEXT_ORDER.split(line[lead_in.end() if lead_in else 0 :])
    orders = [_order(clause.strip(" ,;")) for clause in clauses if clause]
    return [order for order in orders if order] if all(orders) else []


def spellings(folder: str) -> list[str]:
    """As typed, and without the punctuation of the sentence around it."""
    bare = re.sub(r"[\s,]+(?:please|thanks)$", "", folder.rstrip(".!。 "), flags=re.IGNORECASE)
    return [folder, re.sub(r"\s*/\s*", "/", bare.strip(f"{_QUOTES}."))]


def _order(clause: str) -> Order | None:
    if not (found := _ORDER.fullmatch(clause)):
        return None
    verb, folder = Verb(found["verb"].casefold()), found["folder"]
    written = re.findall(rf"\b{_ITEM}", (found["items"] or "").lower())
    spans = list(map(_spelt_out, written))
    items = tuple(dict.fromkeys(item for span in spans for item in span))
    if not all(spans) or (folder is not None and verb != Verb.MOVE):
        return None
    return Order(verb, items, folder) if verb == Verb.UNDO or (items and FILED not in items) else None


def _spelt_out(item: str) -> list[str]:
    if span := re.fullmatch(r"(\d+)\s*[-–—]\s*(\d+)", item):
        return [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    return [str(int(item)) if item.isdecimal() and len(item) < 4 else str(_SPOKEN.get(item, item))]
