"""Bytes and encoded words into text."""

import codecs
import email.header
import encodings.aliases
import pkgutil
import re
from email.errors import HeaderParseError

import webencodings

MAX_HEADER_BYTES = 16_000

# Charsets that mail uses and the web's standard bans.
_MAIL_ONLY = {
    label: webencodings.Encoding(label, codecs.lookup(label))
    for label in ("utf-7", "unicode-1-1-utf-7", "iso-2022-kr", "hz-gb-2312")
}
# Those for host names take quadratic time.
_PYTHON_CHARSETS = {
    *encodings.aliases.aliases,
    *(module.name for module in pkgutil.iter_modules(encodings.__path__)),
} - {"idna", "punycode"}
_HALF_CHARACTERS = re.compile("[\0\ud800-\udfff]")
_ENCODED_WORD = rb"=\?[\w*:.-]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rb"(%s(?:\s*%s)*)" % (_ENCODED_WORD, _ENCODED_WORD))


def decode(data: bytes, label: str | None) -> str:
    text = webencodings.decode(data, _encoding(label or ""))[0]
    return text.replace("\0", "") if text.isascii() else _HALF_CHARACTERS.sub("", text)


def _encoding(label: str) -> webencodings.Encoding:
    return _MAIL_ONLY.get(label) or webencodings.lookup(label) or webencodings.UTF8


def is_python_charset(label: str) -> bool:
    """Whether a library may hand the label to Python's codecs, which remember every name they are asked for."""
    return len(label) < 60 and encodings.normalize_encoding(label.lower()) in _PYTHON_CHARSETS


def octets(parsed: str) -> bytes:
    """The bytes behind a string from the email package."""
    return parsed.encode("utf-8", "surrogateescape")


def decode_words(header: bytes, label: str | None = None) -> str:
    """A header's value on one line, with its RFC 2047 words decoded. label is the charset of the rest."""
    pieces = _ENCODED_WORDS.split(header[:MAX_HEADER_BYTES])
    text = "".join(_decode_run(piece) if at % 2 else decode(piece, label) for at, piece in enumerate(pieces))
    return " ".join(text.split())


def _decode_run(words: bytes) -> str:
    # A whole run at once, because senders split characters between words.
    seven_bit = re.sub(rb"[^ -~]", lambda byte: b"=%02X" % ord(byte[0]), b" ".join(words.split())).decode()
    try:
        chunks = email.header.decode_header(seven_bit)
    except HeaderParseError:
        return seven_bit
    return "".join(decode(data, (label or "").partition("*")[0]) for data, label in chunks)
