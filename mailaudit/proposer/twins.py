"""Names that a person would take for the same folder's."""

import re

from mailaudit.folders.names import folded
from mailaudit.proposer.words import words_in

_FILLER = words_in(
    """the and corp corporation co company inc incorporated ltd limited llc llp plc gmbh ag bv sarl com org online
    project"""
)
# People put digits before a name to sort it.
_RANK = re.compile(r"^\d\d? (?=\D{3})")
# News and Bills are no plurals of New and Bill.
_PLURAL = re.compile(r"(?:(?<=x)|(?<=ss|ch|sh))es$|(?<=\w{3})(?<!s)(?<!^new)(?<!^bill)s$|(?<=ung)en$")


def spellings(name: str) -> tuple[str, str, str]:
    """From strict to loose: folded; without spaces, filler and plural; and with its words in any order."""
    words = _RANK.sub("", folded(name)).split()
    words = [word for word in words if word not in _FILLER] or words
    return folded(name), _singular("".join(words)), "".join(sorted(map(_singular, words)))


def are_twins(name: str, other: str) -> bool:
    return not set(spellings(name)).isdisjoint(spellings(other))


def _singular(word: str) -> str:
    return re.sub(r"(?<=\w{3})ie$", "y", _PLURAL.sub("", word))
