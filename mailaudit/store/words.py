"""The index of words, by SQLite's FTS5. It keeps no text and no positions, only which messages have a word.

To take a message out, the index must be told the words that it was given. So a change to `indexed` needs a migration.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator

import regex

# The columns of a message that are indexed beside its text.
HEADERS = "sender_name, sender, writer, subject, recipients, list_id, attachments"
# Sets the words of a sender apart. SQLite's tokenizer takes it for a letter, and `folded` never leaves one.
_OF_SENDER = "§"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
# Normalising sorts each run of marks, in quadratic time.
_PILED_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_LONG_NON_ASCII = re.compile(r"[^\0-\x7f]{31}")
# Accents, the vowel signs of Hebrew and Arabic, and what is not seen.
_PASSED_OVER = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\xad\u200c\u200d\ufe00-\ufe0f]")
_WITH_A_STROKE = dict(zip("øłđðħıæœþ", ["o", "l", "d", "d", "h", "i", "ae", "oe", "th"], strict=True))
_STROKED = re.compile(f"[{''.join(_WITH_A_STROKE)}]")
_OTHER_SIGNS = regex.compile(r"[^\0-\x7f\p{L}\p{M}\p{N}]+")
_WORD = re.compile(r"[a-z0-9\x80-\U0010ffff]+")


def folded(text: str) -> str:
    """Without case and accents. Beyond ASCII, only letters and digits are left."""
    if text.isascii():
        return text.lower()
    if _LONG_NON_ASCII.search(text):
        text = _PILED_MARKS.sub(r"\1", text)
    text = _PASSED_OVER.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = _STROKED.sub(lambda letter: _WITH_A_STROKE[letter[0]], unicodedata.normalize("NFC", text))
    return _OTHER_SIGNS.sub(" ", text)


def in_order(text: str) -> list[str]:
    """Its words; in scripts without spaces, its characters."""
    text = folded(text)
    return _WORD.findall(text if text.isascii() else _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text))


def words_of(text: str) -> list[str]:
    """As the index has them."""
    return _WORD.findall(_paired(text))


def indexed(sender_name: str, sender: str, writer: str, *others: str) -> str:
    """From a message's HEADERS and its text."""
    who = words_of(f"{sender_name} {sender} {writer}")
    return " ".join([*who, *(_OF_SENDER + word for word in who), *map(_paired, others)])


def _paired(text: str) -> str:
    """In scripts without spaces, each character begins a word of two, but for the last of a run."""
    if (text := folded(text)).isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} ", text)


def all_of(text: str, sender: str = "") -> str:
    """A query for the mail that has these words. Nothing that was typed is syntax in it."""
    return " ".join([*_quoted(text, ""), *_quoted(sender, _OF_SENDER)])


def _quoted(text: str, mark: str) -> Iterator[str]:
    for word in dict.fromkeys(words_of(text)):
        yield f'"{mark}{word}"' + "*" * bool(len(word) == 1 and _UNSPACED_RUN.match(word))


def add(connection: sqlite3.Connection, mail: Iterable[tuple[int, str]]) -> None:
    """mail: each message's number, and what `indexed` gives for it."""
    connection.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", mail)


def remove(connection: sqlite3.Connection, mail: Iterable[tuple[int, str]]) -> None:
    """They are no longer found, but their words stay in the file until `purge`."""
    connection.executemany("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", mail)


def clear(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO words (words) VALUES ('delete-all')")


def purge(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO words (words) VALUES ('optimize')")
