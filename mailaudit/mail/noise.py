"""What is in a text but is no part of its words: armour, encoded files and invisible characters."""

import re

import regex

_QUOTING = r"[> \t]{0,40}(?:- )?"
_ARMOURED = r"(?:PGP [A-Z0-9 ,/]{1,40}|CERTIFICATE|PKCS7)"
# Its headers, an empty line, and base64. Read line by line, since the text may be cut before the block ends.
_ARMOUR = re.compile(
    rf"^{_QUOTING}-----BEGIN (?!PGP SIGNED){_ARMOURED}-----[ \t]*(?:\n|\Z)"
    rf"(?:{_QUOTING}(?:[A-Za-z]{{1,20}}: [^\n]*)?\n){{0,20}}+"
    rf"(?:{_QUOTING}(?:[A-Za-z0-9+/=]++[ \t]*+)?(?:\n|\Z))*+"
    rf"(?:{_QUOTING}-----END {_ARMOURED}-----)?"
    rf"|^{_QUOTING}-----BEGIN PGP SIGNED MESSAGE-----[ \t]*\n(?:{_QUOTING}(?:Hash|Charset|NotDashEscaped): [^\n]*\n)*+",
    re.MULTILINE,
)
_UUENCODED = re.compile(
    r"^[> ]{0,20}begin [0-7]{3,4} ([^\n]{1,255})\n(?:[> ]{0,20}M[ -`]{50,61}(?:\n|\Z))*+"
    r"(?:(?:[ -`]{0,82}\n){0,3}[> ]{0,20}end[ \t]*$|(?<=[ -`]{50}\n)[ -`]*\Z|\Z|(?<=[ -`]{50}\n))"
    r"|^begin-base64 [0-7]{3,4} ([^\n]{1,255})\n(?:[A-Za-z0-9+/=]++(?:\n|\Z))*+",
    re.MULTILINE,
)
_UNSEEN = r"\xad\u034f\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2800\u3164\ufeff\uffa0"
_HAS_UNSEEN = re.compile(rf"[{_UNSEEN}]")
# Some senders leave the entities in the plain part.
_UNSEEN_ENTITIES = re.compile(r"&(?:zwnj|zwj|shy|#(?:847|173|820[345]|8199|65279));(?:[ ]|&nbsp;|&#160;){0,9}")
# Persian, Indic scripts and emoji need their joiners.
_JOINER_IN_USE = r"(?<=[\p{L}\p{M}\p{So}--\p{Latin}--\u034f])[\u200c\u200d](?=[\p{L}\p{So}--\p{Latin}])"
_PADDING = regex.compile(rf"({_JOINER_IN_USE})|[{_UNSEEN}][{_UNSEEN}\s]*", regex.V1)


def without_noise(text: str) -> str:
    """A file that was encoded in the text leaves its name."""
    if "-----BEGIN " in text:
        text = _ARMOUR.sub("", text)
    if "begin " in text or "begin-base64 " in text:
        text = _UUENCODED.sub(lambda file: f"{file[1] or file[2]}\n", text)
    return without_unseen(text).strip()


def without_unseen(text: str) -> str:
    if "&" in text:
        text = _UNSEEN_ENTITIES.sub(lambda entity: "\u200b" + " " * (entity[0] not in ("&shy;", "&#173;")), text)
    return text if text.isascii() or not _HAS_UNSEEN.search(text) else _PADDING.sub(_what_shows, text)


def _what_shows(run: "regex.Match[str]") -> str:
    return run[1] or "\n" * min(2, run[0].count("\n")) or " " * any(map(str.isspace, run[0]))
