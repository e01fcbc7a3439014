"""A reply to a digest: whether a person wrote it, which secrets it carries, and the lines that they typed."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from itertools import groupby, takewhile

from mailaudit.digest.replies import asides
from mailaudit.digest.replies.orders import orders_in, plain
from mailaudit.mail import mime
from mailaudit.mail.budget import Budget
from mailaudit.mail.decoding import decode, decode_words, octets
from mailaudit.mail.digest_secret import hashes_of_secrets_in, masked
from mailaudit.mail.html import visible_text
from mailaudit.mail.part import Part, is_readable

MOST_LINES = 50
_LINES_LOOKED_AT = 1000
_HEADER_BYTES = 64 << 10

_FORWARD_MARK = re.compile(r"\W*(?:fwd?|wg|tr|rv|enc|i|pd|vb|vl|doorst|ilt|转发|轉寄|転送|전달)\s*[:：]", re.IGNORECASE)
_FORWARD_LINE = re.compile(
    r"\W*(?:(?:begin )?forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado"
    r"|videresendt m\w+|doorgestuurd bericht|messaggio inoltrato|пересылаемое сообщение)\W*",
    re.IGNORECASE,
)
_ROBOT_MARK = re.compile(r"\W*(?:auto(?:mati\w+)?[- ]?(?:reply|response|antwort)?|out of (?:the )?office)\s*:", re.I)
_ROBOT_HEADERS = ("x-autoreply", "x-autorespond", "x-ms-exchange-generated-message-source")

_HTML_QUOTATION = re.compile(
    r"<(?:blockquote|hr)\b|<\w+\s[^<>]{0,300}\b(?:class|id)=[\"']?[^<>\"']{0,100}"
    r"(?:gmail_quote|gmail_signature|divRplyFwdMsg|moz-signature|mobile-signature|k9mail-signature|yahoo_quoted)",
    re.IGNORECASE,
)
# Where no sign marks the quotation, its header or the digest's own first line does, in any language.
_DIGEST_BEGINS = r"^\*?\w{1,12} ?\*?[:：].*mailaudit|mailaudit ?(?:[<·@\[]|: )"
_DATE_AND_TIME = r"^(?=.*\b20\d\d)(?=.*\d[:h]\d\d)"
_QUOTATION = re.compile(rf"^(?:>|\||[-_=—–]{{2,}})|{_DIGEST_BEGINS}|{_DATE_AND_TIME}")
_SIGNATURE = re.compile(
    r"(?:sent (?:from|with|via|using)|get outlook|envoyé (?:de|depuis)|enviado d|inviato da|verstuurd vanaf"
    r"|verzonden vanaf|skickat från|wysłane z|отправлено|发自|(?:diese nachricht wurde )?von meinem"
    r"|gesendet (?:von|mit)|outlook (?:für|pour|para) |iPhoneから送信)"
    r"|(?:(?:best|kind|warm) )?(?:regards|wishes)\W*$|(?:best|cheers|sincerely|cordialement|saludos)\W*$"
    r"|.{0,20}gr(?:ü|u)(?:ß|ss)(?:en?)?\W*$",
    re.IGNORECASE,
)
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b[^<>]{0,1000}>", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    secrets: list[str]  # the hashes of those in its In-Reply-To and its subject
    earlier: list[str]  # and of those further up its thread
    lines: list[str]
    is_cut: bool  # it has more than MOST_LINES
    afterthoughts: list[str]  # in or below its signature or quotation: not followed, but they might limit the lines
    signed: str  # what was taken for a signature straight under the last line, unless it is the sender's name


def read_reply(raw: bytes) -> Reply | None:
    """None for a forward, a receipt and an automatic reply."""
    root = mime.parse(raw, Budget())
    subject = decode_words(octets(root.headers.get("subject", "")))
    if root.content_type == "multipart/report" or _is_automatic(raw, subject) or _FORWARD_MARK.match(subject):
        return None
    own, whole = ([plain(masked(line)) for line in text.splitlines()[:_LINES_LOOKED_AT]] for text in _texts(root))
    if any(map(_FORWARD_LINE.fullmatch, takewhile(lambda line: not re.search(_DIGEST_BEGINS, line), whole))):
        return None
    sender = decode_words(octets(root.headers.get("from", ""))).rpartition("@")[0]
    above = list(takewhile(lambda line: not _ends_the_reply(line), own))
    lines, signature, signed = _typed(above, set(asides.words_in(sender.lower())))
    return Reply(
        hashes_of_secrets_in(f"{root.headers.get('in-reply-to', '')} {subject}"),
        hashes_of_secrets_in(root.headers.get("references", "")),
        lines[:MOST_LINES],
        len(lines) > MOST_LINES,
        _afterthoughts(signature + own[len(above) :]),
        signed,
    )


def _is_automatic(raw: bytes, subject: str) -> bool:
    headers = BytesHeaderParser().parsebytes(raw[:_HEADER_BYTES])
    return (
        str(headers.get("auto-submitted", "no")).strip().lower() != "no"
        or str(headers.get("precedence", "")).strip().lower() in ("auto_reply", "bulk", "junk", "list")
        or any(name in headers for name in _ROBOT_HEADERS)
        or bool(_ROBOT_MARK.match(subject))
    )


def _texts(root: Part) -> tuple[str, str]:
    """The text with a sign in place of what markup shows to be a quotation or a signature, and all of it."""
    for part in sorted(_own_text_parts(root), key=lambda part: part.subtype != "plain"):
        text = decode(part.content, part.charset)
        if part.subtype == "html":
            return _own_html(text), visible_text(text)
        if text.strip():
            return text, text
    return "", ""


def _own_html(page: str) -> str:
    pieces, depth = [_HTML_QUOTATION.split(page, 1)[0]], 0
    parts = _BLOCKQUOTE.split(page, _LINES_LOOKED_AT)
    for closing, after in zip(parts[1::2], parts[2::2], strict=True):
        depth += -1 if closing else 1
        if closing and not depth:
            pieces.append(_HTML_QUOTATION.split(after, 1)[0])
    return "\n>\n".join(map(visible_text, pieces))


def _own_text_parts(part: Part) -> Iterator[Part]:
    if part.main_type == "multipart":
        for child in part.children if part.subtype == "alternative" else part.children[:1]:
            yield from _own_text_parts(child)
    elif is_readable(part.content_type, part.disposition()):
        yield part


def _typed(lines: list[str], own_name: Container[str]) -> tuple[list[str], list[str], str]:
    """The lines that were meant for mailaudit, a signature that nothing marks, and Reply.signed."""
    typed: list[str] = []
    signature: list[str] = []
    signed, last = "", max((at for at, line in enumerate(lines) if line), default=0)
    for at, line in enumerate(lines):
        if orders_in(line):
            typed.append(line)
        elif signature:
            signature.append(line)
        elif typed and re.match(r"(?:in)?to ", line, re.IGNORECASE):  # the client has wrapped it
            typed[-1] += f" {line}"
        elif asides.is_greeting(line) or (at == last and line.endswith(":") and not asides.has_a_limit(line)):
            continue  # the latter is the "Ann wrote:" before a quotation
        elif typed and asides.is_a_name(line, own_name):
            signature.append(line)
            is_own = all(word in own_name for word in asides.words_in(line.lower()))
            signed = line if lines[at - 1] == typed[-1] and not is_own else ""
        elif typed and asides.begins_small_print(line):
            signature += ["", line]
        else:
            typed.append(line)
    return typed, ["", *signature[1:]], signed


def _ends_the_reply(line: str) -> bool:
    if line.startswith(">"):
        return True
    is_marked = _QUOTATION.search(line) or _SIGNATURE.match(line)
    return bool(is_marked) and not (orders_in(line) or asides.begins_with_a_limit(line))


def _afterthoughts(lines: list[str]) -> list[str]:
    """Of the lines from the signature on."""
    found, is_automatic, is_small_print = [], False, False
    for is_quoted, group in groupby(_outside_the_quotation(lines), lambda line: line == ">" if line else None):
        paragraph = list(group)
        is_small_print = is_small_print or asides.is_small_print(" ".join(paragraph))
        if is_quoted:
            is_automatic = is_small_print = False
        for line in paragraph:
            # Below "-- " stands what the client adds to every mail.
            is_automatic = is_automatic or line == "--"
            is_doubtful = orders_in(line) or (not is_small_print and asides.stands_out_of_a_signature(line))
            if asides.is_postscript(line) or (is_doubtful and not is_automatic):
                found.append(line)
    return found[:MOST_LINES]


def _outside_the_quotation(lines: list[str]) -> Iterator[str]:
    """Where no sign marks the quotation, all from the digest's beginning on is taken for it."""
    for at, line in enumerate(lines):
        if line.startswith((">", "|")):
            yield ">"
        elif not re.search(_DIGEST_BEGINS, line):
            yield line
        elif not any(later.startswith(">") for later in lines[at + 1 : at + 5]):
            return
