"""Aliases and the relays that forward their mail: whom a message was delivered to, and who is behind a stand-in."""

import re
from collections.abc import Callable, Collection

from mailaudit.mail.addresses import first_address

Header = Callable[[str], str]

MAX_DELIVERED_TO = 4
# Far more than one address needs.
_LOOKED_AT = 1000

# p=alias; f=mailbox; s=sender
_HIDE_MY_EMAIL = "x-icloud-hme"
# An alias tells more than the mailbox that all aliases lead to, so it comes first. Each hop may add one of these.
DELIVERY_HEADERS = (
    "x-simplelogin-envelope-to",
    "x-anonaddy-original-to",
    "duck-original-to",
    "x-original-delivered-to",
    "x-gm-original-to",
    "x-original-to",
    "x-delivered-to",
    "envelope-to",
    "x-envelope-to",
    "x-rcpt-to",
    "original-recipient",
    "x-apparently-to",
    "x-forwarded-for",
    "x-ms-exchange-forwardingloop",
    "x-ms-exchange-inbox-rules-loop",
    "delivered-to",
)
_ORIGINAL_FROM = (
    "x-simplelogin-original-from",
    "x-anonaddy-original-from-header",
    "x-anonaddy-original-sender",
    "duck-original-from",
)
ORIGINAL_REPLY_TO = ("x-anonaddy-original-reply-to-header", "duck-original-reply-to")
_SIMPLELOGIN = "x-simplelogin-type"
RELAY_HEADERS = (*DELIVERY_HEADERS, *_ORIGINAL_FROM, *ORIGINAL_REPLY_TO, _HIDE_MY_EMAIL, _SIMPLELOGIN)

_DELIVERING = frozenset((*DELIVERY_HEADERS, _HIDE_MY_EMAIL))

_SIMPLELOGIN_DOMAINS = ("simplelogin.co", "simplelogin.com", "simplelogin.fr", "passmail.net", "passmail.com")
_APPLE_DOMAINS = ("icloud.com", "privaterelay.appleid.com")

_DOMAIN = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,23}"
_DELIVERED = re.compile(r"(?<![^\s<,;\"])[\w.+=&'/#%-]{1,128}+@[\w.-]{1,190}+")
# qmail's lists sign their posts so.
_NO_DELIVERY = re.compile(r"(?:mailing list|moderator for) \S+")
_TOKEN_AS_TAG = re.compile(r"\+(?=[^@]*\d)[^@]*?[a-z0-9]{16}[^@]*")
# srs0=hash=time=example.org=ann@forwarder. A second forwarder, and Exchange, put more in front.
_SRS = re.compile(rf"(?:srs0[=+-]|srs1[=+-].*?=[=+-]|[^=]*\+srs=)[^=]+=[^=]+=({_DOMAIN})=([^@]+)@.*")
# ann_at_example.org_alias@duck.com
_DUCK = re.compile(rf"(.+)_at_({_DOMAIN})_[^@]+@duck\.com")
# alias+ann=example.org@addy.io
_ADDY = re.compile(rf"([^+@]+)\+([^@]+)=({_DOMAIN})(@.+)")
# ann at example.org, ann(a)example.org, and ann@example.org
_IN_A_NAME = re.compile(rf"(?<![\w.+-])(\w[\w.+=-]{{0,63}})(@| at |\(a\))({_DOMAIN})(?![\w@-]|\.\w|\S*@)")
_VIA = re.compile(r"[\[( ]via \S")


def delivered_to(headers: Collection[str], header: Header) -> tuple[str, ...]:
    """headers: the names of those that the message has."""
    if _DELIVERING.isdisjoint(headers):
        return ()
    values = [_apple_field("p", header), *(header(name) for name in DELIVERY_HEADERS if name in headers)]
    found = _DELIVERED.findall(_NO_DELIVERY.sub("", " ".join(values)[:_LOOKED_AT].lower()))
    lasting = (_TOKEN_AS_TAG.sub("", _without_srs(address) or address) for address in found)
    return tuple(dict.fromkeys(lasting))[:MAX_DELIVERED_TO]


def original_sender(name: str, address: str, recipients: Collection[str], header: Header) -> str:
    """Empty unless a relay has put an address of its own in From."""
    return (
        _first_named(_ORIGINAL_FROM, header)
        or first_address(_apple_field("s", header))
        or _spelt_in(name.lower(), address, header)
        or decoded(address, recipients)
        # addy.io can leave the bare alias in From.
        or (decoded(first_address(header("reply-to")), recipients) if address in recipients else "")
    )


def original_reply_to(recipients: Collection[str], header: Header) -> str:
    address = _first_named((*ORIGINAL_REPLY_TO, "reply-to"), header)
    return decoded(address, recipients) or address


def decoded(address: str, recipients: Collection[str]) -> str:
    """The address that a relay has folded into its own, or nothing."""
    if "=" in address:
        # Bulk senders fold their recipient into an address in the same way.
        if (addy := _ADDY.fullmatch(address)) and addy[1] + addy[4] in recipients:
            return f"{addy[2]}@{addy[3]}"
        return _without_srs(address)
    if "_at_" not in address:
        return ""
    if duck := _DUCK.fullmatch(address):
        return f"{duck[1]}@{duck[2]}"
    return _from_underscores(address)


def _from_underscores(address: str) -> str:
    """ann_lee_at_example_org_x7k@relay. Dots have become underscores, so the part before the @ is a guess."""
    folded, _, relay = address.rpartition("@")
    local, _, rest = folded.rpartition("_at_")
    labels = rest.split("_")[:-1]
    if relay in _APPLE_DOMAINS:
        # Apple appends the alias as well.
        while labels and not (labels[-1].isalpha() and len(labels[-1]) < 10):
            labels.pop()
    elif relay not in _SIMPLELOGIN_DOMAINS:
        return ""
    if not (local and re.fullmatch(_DOMAIN, domain := ".".join(labels))):
        return ""
    return f"{local if local.endswith('_reply') else local.replace('_', '.')}@{domain}"


def _spelt_in(name: str, address: str, header: Header) -> str:
    """Anyone can put an address in a name, so something else has to show a relay."""
    if "." not in name or not (spellings := _IN_A_NAME.findall(name)):
        return ""
    local, at, domain = spellings[-1]
    spelt = f"{local}@{domain}"
    is_relayed = (
        (at == "@" and _VIA.search(name))
        or header(_SIMPLELOGIN).lower() == "forward"
        or address.rpartition("@")[2] in _SIMPLELOGIN_DOMAINS
        or _letters(address.rpartition("@")[0]).startswith(_letters(f"{local} at {domain}"))
        or f"+{local}={domain}@" in address
        or first_address(header("reply-to")) == spelt
    )
    return spelt if is_relayed else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _without_srs(address: str) -> str:
    found = _SRS.fullmatch(address) if "srs" in address else None
    return f"{found[2]}@{found[1]}" if found else ""


def _first_named(names: tuple[str, ...], header: Header) -> str:
    return next(filter(None, map(first_address, map(header, names))), "")


def _apple_field(letter: str, header: Header) -> str:
    for field in header(_HIDE_MY_EMAIL)[:_LOOKED_AT].split(";"):
        name, _, value = field.strip().partition("=")
        if name.lower() == letter:
            return value
    return ""
