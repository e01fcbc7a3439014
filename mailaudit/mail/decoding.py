"""Bytes and encoded words into text."""

import email.header
import encodings.aliases
import pkgutil
import re
from email.errors import HeaderParseError
from functools import lru_cache

import webencodings

MAX_HEADER_BYTES = 16_000

# Those for host names take quadratic time.
_PYTHON_CHARSETS = {
    *encodings.aliases.aliases,
    *(module.name for module in pkgutil.iter_modules(encodings.__path__)),
} - {"idna", "punycode", "unicode_escape", "raw_unicode_escape"}
_BANNED_IN_BROWSERS = ("iso-2022-kr", "hz-gb-2312")
# Both extend ASCII, and text in other charsets next to never fits them.
_UNMISTAKABLE = ("iso-2022-jp", "utf-8")
_HALF_CHARACTERS = re.compile("[\0\ud800-\udfff]")
_ENCODED_WORD = rb"=\?[\w*:.-]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rb"(%s(?:\s*%s)*)" % (_ENCODED_WORD, _ENCODED_WORD))


@lru_cache(maxsize=256)
def _codec(label: str) -> str | None:
    """A label means what it does in a browser: mail labelled gb2312 is GBK, and Latin-1 is Windows-1252."""
    if label not in _BANNED_IN_BROWSERS and (known := webencodings.lookup(label)):
        return str(known.codec_info.name)
    spellings = (label, label.replace("-", ""), label.removeprefix("x-"))
    return next(filter(is_python_charset, spellings), None)


def decode(data: bytes, *labels: str | None, is_html: bool = False) -> str:
    """In the first of the labels that fits, or else in the charset that the bytes suggest."""
    if not data:
        return ""
    text = _tried(data, labels, is_html)[0]
    return text.replace("\0", "") if text.isascii() else _HALF_CHARACTERS.sub("", text)


def charset_of(data: bytes, *labels: str | None, is_html: bool = False) -> str:
    return _tried(data, labels, is_html)[1]


def _tried(data: bytes, labels: tuple[str | None, ...], is_html: bool) -> tuple[str, str]:
    """The text and its charset."""
    from mailaudit.mail.charset_trial import Trial

    trial = Trial(data, [*filter(None, labels), *_UNMISTAKABLE], is_html, _codec)
    return trial.unicode_markup or "", trial.original_encoding or ""


def is_python_charset(label: str) -> bool:
    """Whether a library may hand the label to Python's codecs, which remember every name they are asked for."""
    return len(label) < 60 and encodings.normalize_encoding(label.lower()) in _PYTHON_CHARSETS


def meanings(label: str | None) -> tuple[str | None, ...]:
    """Careless mailers call everything ASCII, or Latin-1, in which any bytes fit."""
    if not label or label.lower() in ("us-ascii", "ascii"):
        return ()
    return (*_UNMISTAKABLE, label) if _codec(label[:60]) == "cp1252" else (label,)


def octets(parsed: str) -> bytes:
    """The bytes behind a string from the email package."""
    return parsed.encode("utf-8", "surrogateescape")


def decode_raw(header: bytes, *labels: str | None) -> str:
    """UTF-8 is the standard (RFC 6532). Older mailers use the text's charset."""
    return decode(header, *_UNMISTAKABLE, *labels)


def decode_words(header: bytes, *labels: str | None) -> str:
    """A header's value on one line, with its RFC 2047 words decoded. The labels are for the rest."""
    if b"=?" not in header:
        return " ".join(decode_raw(header[:MAX_HEADER_BYTES], *labels).split())
    pieces = _ENCODED_WORDS.split(header[:MAX_HEADER_BYTES])
    text = "".join(
        _decode_run(piece) if at % 2 else decode_raw(piece, *labels) for at, piece in enumerate(pieces) if piece
    )
    return " ".join(text.split())


def _decode_run(words: bytes) -> str:
    # A whole run at once, because senders split characters between words.
    seven_bit = re.sub(rb"[^ -~]", lambda byte: b"=%02X" % ord(byte[0]), b" ".join(words.split())).decode()
    try:
        chunks = email.header.decode_header(seven_bit)
    except HeaderParseError:
        return seven_bit
    return "".join(decode(data, *meanings((label or "").partition("*")[0])) for data, label in chunks)
