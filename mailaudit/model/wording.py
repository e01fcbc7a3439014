"""Facts that a person can check against their own mail, as sentences."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

SIMILAR, EXAMPLES, PHRASES = 10, 3, 4
MOST_SIMILAR = "most similar {}"
TIE_WORDS = {
    "thread": "other {} in its thread",
    "list": "other {} from this list",
    "sender": "other {} from this sender",
    "subject": "other {} with this subject",
}


class Fact(NamedTuple):
    there: int
    total: int
    messages: str  # which ones, with {} for the noun


def facts_for(claims: Iterable[Fact], folder: str, phrases: Sequence[str]) -> list[str]:
    """The strongest first."""
    # The share, tempered for small counts; the similar messages are the usual claim, and win ties.
    ranked = sorted(
        claims, key=lambda claim: -claim.there / (claim.total + 1) - 0.25 * (claim.messages == MOST_SIMILAR)
    )
    facts = [statement(*claim, folder) for claim in ranked if claim.there]
    shared = f"Other mail in {folder} also speaks of “{phrases[0]}”." if phrases else f"Little points to {folder}."
    return facts or [shared]


def statement(count: int, total: int, messages: str, folder: str) -> str:
    if total == 1:
        return f"The {'only ' if messages.startswith('other') else ''}{messages.format('message')} is in {folder}."
    if count == total:
        return f"{'Both' if total == 2 else f'All {total}'} {messages.format('messages')} are in {folder}."
    amount = count or ("Neither" if total == 2 else "None")
    return f"{amount} of the {total} {messages.format('messages')} {'is' if count < 2 else 'are'} in {folder}."


def best_wording(ranked: Iterable[str], count: int) -> tuple[str, ...]:
    """The first terms that are worth showing. A phrase takes the place of its words."""
    chosen: dict[str, set[str]] = {}
    for term in islice(filter(_is_wording, ranked), 3 * count):
        words = set(term.split())
        if not any(map(words.issubset, chosen.values())):
            # Of equal keys, the first keeps its place.
            entries = [(term, words) if theirs <= words else (other, theirs) for other, theirs in chosen.items()]
            chosen = dict([*entries, (term, words)])
    return tuple(chosen)[:count]


def _is_wording(term: str) -> bool:
    """Marked terms are not from the text."""
    return term[0].isalpha() and not any(map(str.isdigit, term)) and (len(term) > 2 or not term.isascii())
