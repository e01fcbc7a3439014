"""Bytes and encoded words into text."""

import codecs
import email.header
import encodings.aliases
import pkgutil
import re
from email.errors import HeaderParseError
from functools import cache, lru_cache

import webencodings

MAX_HEADER_BYTES = 16_000

_MODULES = {module.name for module in pkgutil.iter_modules(encodings.__path__)}
# Those for host names take quadratic time, and the others are no charsets, or only on Windows.
_NO_CHARSETS = re.compile("idna|punycode|.*_escape|.*_codec|rot_13|undefined|aliases|mbcs|oem|_.*")
_PYTHON_CHARSETS = {
    name
    for name, module in ({module: module for module in _MODULES} | encodings.aliases.aliases).items()
    if module in _MODULES and not _NO_CHARSETS.fullmatch(module)
}
# Both extend ASCII, and text in other charsets next to never fits them.
_UNMISTAKABLE = ("utf-8", "iso2022")
_HALF_CHARACTERS = re.compile("[\0\ud800-\udfff]")
_PLAIN = re.compile(rb"[\t\r\n -<>-~]*")  # most headers: ASCII without a =
_ENCODED_WORD = rb"=\?[\w*:.-]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rb"(%s(?:\s*%s)*)" % (_ENCODED_WORD, _ENCODED_WORD))


def decode(data: bytes, label: str | None = None) -> str:
    """A declared charset is believed, as in a mail client, and bytes that do not fit it are replaced."""
    return _decoded(data, charset_of(data, label))


def charset_of(data: bytes, label: str | None = None) -> str:
    """Python's name for the declared charset, or else for the one that the bytes suggest."""
    return (label and _declared(label[:60])) or _detected(data)


@lru_cache(maxsize=256)
def _declared(label: str) -> str | None:
    """A label means what it does in a browser, if it has one there: gb2312 is GBK, and Latin-1 is Windows-1252."""
    if label.lower() in ("us-ascii", "ascii"):  # careless mailers call everything so
        return None
    if (known := webencodings.lookup(label)) and known.name not in ("replacement", "x-user-defined"):
        return str(known.codec_info.name)
    label = label.lower().replace("cp-", "cp")
    return codecs.lookup(label).name if is_python_charset(label) else None


def _detected(data: bytes) -> str:
    if data.isascii() and b"\x1b" not in data:
        return "ascii"
    import chardet  # noqa: PLC0415 (45 ms)

    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False)
    return found["encoding"] or "utf-8"


def _decoded(data: bytes, charset: str) -> str:
    text = webencodings.decode(data, _encoding(charset))[0]
    return text.replace("\0", "") if text.isascii() else _HALF_CHARACTERS.sub("", text)


@cache
def _encoding(charset: str) -> webencodings.Encoding:
    return webencodings.Encoding(charset, codecs.lookup(charset))


def is_python_charset(label: str) -> bool:
    """Whether a library may hand the label to Python's codecs, which remember every name they are asked for."""
    return len(label) < 60 and label.isprintable() and encodings.normalize_encoding(label.lower()) in _PYTHON_CHARSETS


def octets(parsed: str) -> bytes:
    """The bytes behind a string from the email package."""
    return parsed.encode("utf-8", "surrogateescape")


def decode_raw(header: bytes, text_charset: str | None = None) -> str:
    return _decoded(header, _header_charset(header, text_charset))


def _header_charset(header: bytes, text_charset: str | None) -> str:
    """A header declares none. UTF-8 is the standard (RFC 6532), and older mailers use the text's charset."""
    found = _detected(header)
    return found if found.startswith(_UNMISTAKABLE) else text_charset or found


def decode_words(header: bytes, text_charset: str | None = None) -> str:
    """A header's value on one line, with its RFC 2047 words decoded."""
    if _PLAIN.fullmatch(header, 0, MAX_HEADER_BYTES):
        return " ".join(header[:MAX_HEADER_BYTES].decode().split())
    pieces = _ENCODED_WORDS.split(header[:MAX_HEADER_BYTES])
    charset = _header_charset(b" ".join(pieces[::2]), text_charset)
    text = "".join(_decode_run(piece) if at % 2 else _decoded(piece, charset) for at, piece in enumerate(pieces))
    return " ".join(text.split())


def _decode_run(words: bytes) -> str:
    # A whole run at once, because senders split characters between words.
    seven_bit = re.sub(rb"[^ -~]", lambda byte: b"=%02X" % ord(byte[0]), b" ".join(words.split())).decode()
    try:
        chunks = email.header.decode_header(seven_bit)
    except HeaderParseError:
        return seven_bit
    return "".join(decode(data, (label or "").partition("*")[0]) for data, label in chunks)
