"""Lists of words and patterns, written as running text."""

import re


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(patterns: str) -> re.Pattern[str]:
    """With commas between them. Each matches from the start of a word."""
    return re.compile(rf"\b(?:{'|'.join(' '.join(word.split()) for word in patterns.split(','))})")
