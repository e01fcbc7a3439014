"""Text into terms."""

import re
import unicodedata
from collections.abc import Iterable

import regex

from mailaudit.mail.stop_words import STOP_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_RUNS = regex.compile(rf"([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+)|[^\s-]|\n\n", regex.V1)
_HAS_MARKS_OR_UNSPACED = regex.compile(rf"[\p{{M}}{_UNSPACED}]")
_PLAIN_RUNS = re.compile(r"[^\W_]+|[^\w\s-]+|\n\n")
# Normalising sorts each run of marks, in quadratic time. No language piles up 30 (Unicode's stream-safe format).
_PILED_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_JOINERS = re.compile("[\xad\u200c\u200d]")
_LONG_NON_ASCII = re.compile(r"[^\0-\x7f]{31}")
# For ASCII, which is most mail, a table is several times as fast as a pattern.
_ASCII = {
    code: chr(code).lower() if chr(code).isalnum() else " " if chr(code) in " \t\r\n-_" else "." for code in range(128)
}
BREAK = "."
# Longer runs are encoded data and tracking codes.
_LONGEST_WORD = 40


def tokens(text: str) -> list[str]:
    """Words in order and in lower case, with a BREAK where no phrase goes on.

    Scripts written without spaces give overlapping pairs of characters.
    """
    if text.isascii():
        return text.replace("\n\n", BREAK).translate(_ASCII).replace(BREAK, " . ").split()
    if _LONG_NON_ASCII.search(text):
        text = _PILED_MARKS.sub(r"\1", text)
    text = unicodedata.normalize("NFKC", _JOINERS.sub("", text)).lower()
    if not _HAS_MARKS_OR_UNSPACED.search(text):
        return [run if run[0].isalnum() else BREAK for run in _PLAIN_RUNS.findall(text)]
    found: list[str] = []
    for unspaced, word in _RUNS.findall(text):
        for at in range(max(1, len(unspaced) - 1) if unspaced else 0):
            found += (unspaced[at : at + 2], BREAK)
        if not unspaced:
            found.append(word or BREAK)
    return found


def telling(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in _UNTELLING and len(word) <= _LONGEST_WORD]


def terms(text: str) -> list[str]:
    return telling(tokens(text))


_UNTELLING = STOP_WORDS | {BREAK, *"abcdefghijklmnopqrstuvwxyz0123456789"}
