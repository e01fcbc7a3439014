"""Text into terms."""

import re
import unicodedata

import regex

from mailaudit.text.stop_words import STOP_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_RUNS = regex.compile(rf"([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{2,}})", regex.V1)
_ASCII_WORDS = re.compile(r"[a-z0-9]{2,}")
# Longer runs are encoded data and tracking codes.
_LONGEST_WORD = 40


def words(text: str) -> list[str]:
    """Words in order, in lower case. Scripts written without spaces give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_WORDS.findall(text.lower())
    found = []
    for unspaced, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        if word:
            found.append(word)
        else:
            found.extend(unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1)))
    return found


def terms(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS and len(word) <= _LONGEST_WORD]
