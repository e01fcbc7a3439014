"""Who wrote a message in whose From a list or a relay has put its own address, as DMARC makes them do."""

import re
from collections.abc import Collection

from mailaudit.mail.addresses import addresses, first_address
from mailaudit.mail.relays import ORIGINAL_REPLY_TO, Header, decoded, original_sender

# Google Groups, Mailman 3, RFC 9057 and others name the writer outright.
_NAMING = ("x-original-from", "x-original-sender", "author", "x-mailfrom")
WRITER_HEADERS = (*_NAMING, "reply-to", "list-post")
_VIA = re.compile(r"\S (?:via|über|par|per|vía|przez|через|door|tramite) \S|\(via |\bmailing list\)", re.IGNORECASE)
# ann=example.org@groups.io, and ann=40example.org@dmarc.ietf.org
_FOLDED_IN = re.compile(r"([^=@]+)=(?:40)?([^=@]+\.[a-z]+)@(?:groups\.io|dmarc\..*|lists\..*)")
# ann@example.org.invalid
_SUFFIXED = re.compile(r"([^@]+@[^@.]+\.[^@]+)\.(?:invalid|dmarc\.fail)")
_STAND_IN = re.compile(r"dmarc-(?:request|noreply)@")


def _looks_rewritten(name: str, address: str) -> bool:
    return bool(_VIA.search(name) or _FOLDED_IN.fullmatch(address) or _STAND_IN.search(address))


def real_writer(name: str, address: str, list_id: str, recipients: Collection[str], header: Header) -> str:
    """Empty where From is the writer's own, or nothing names another."""
    # A list's post may have come through a relay as well.
    sender = original_sender(name, address, recipients, header) or address
    writer = _poster(name, sender, list_id, recipients, header) or first_address(header("x-original-from")) or sender
    return "" if writer == address else writer


def _poster(name: str, address: str, list_id: str, recipients: Collection[str], header: Header) -> str:
    if folded := _FOLDED_IN.fullmatch(address):
        return f"{folded[1]}@{folded[2]}"
    if list_id and (suffixed := _SUFFIXED.fullmatch(address)):
        return suffixed[1]
    posts_to = re.search(r"<mailto:([^?>]{1,320})", header("list-post"))
    own = {address, posts_to[1].lower() if posts_to else address}
    is_the_lists = address.replace("@", ".") == list_id or (posts_to and len(own) == 1)
    if not ((list_id or posts_to) and (is_the_lists or _looks_rewritten(name, address))):
        return ""
    # Mailman moves the writer to Reply-To, or else to the end of Cc.
    named = [address for field in (*_NAMING, *ORIGINAL_REPLY_TO, "reply-to") for address in addresses(header(field))]
    named += list(addresses(header("cc")))[-1:] if _VIA.search(name) else []
    written = (name.lower()[:320] for name in named if "@" in name)
    return next((writer for text in written if (writer := decoded(text, recipients) or text) not in own), "")
