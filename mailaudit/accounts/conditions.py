"""Which mail a rule is about. Each test is one that plain Sieve can make too: see rules/sieve.py."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from mailaudit.errors import UsageError
from mailaudit.mail.message import Envelope

LONGEST = 320
_BRACKETED = re.compile(r"<([^<>]*)>\s*$")
_ADDRESS = re.compile(r"[^\s@<>,;*]*@[^\s@<>,;*.][^\s@<>,;*]*")


@dataclass(frozen=True)
class Conditions:
    """A message must meet all that are not empty."""

    sender: str = ""  # these two are an address, or @ and a domain
    recipient: str = ""  # in To or Cc
    list_id: str = ""
    subject: str = ""  # words, each of which is somewhere in it

    @classmethod
    def typed(cls, sender: str | None, recipient: str | None, list_id: str | None, subject: str | None) -> "Conditions":
        given = [text for text in (sender, recipient, list_id, subject) if text is not None]
        if not given or not all(text.strip() for text in given):
            raise UsageError(
                "Without a condition, or with an empty one, a rule would match every message. "
                "Give a sender, a recipient, a list, or words of the subject."
            )
        if not all(len(text) <= LONGEST and "".join(text.split()).isprintable() for text in given):
            raise UsageError(f"A condition takes at most {LONGEST} printable characters.")
        if list_id and not (list_id := "".join(_bare(list_id).split())):
            raise UsageError("That is no list's id. It looks like dev.lists.example.org, as in the header List-Id.")
        addresses = (checked_address(address) if address else "" for address in (sender, recipient))
        return cls(next(addresses), next(addresses), list_id or "", " ".join((subject or "").split()))

    @cached_property
    def spellings(self) -> list[list[str]]:
        """Of each word of the subject. Sieve ignores the case of ASCII letters only, so the usual others are listed."""
        return [_spellings(word) for word in self.subject.split()]

    @property
    def breadth(self) -> tuple[int, int]:
        """Less for the narrower: one with more conditions, and then one with an address in place of a domain."""
        parts = (self.sender, self.recipient, self.list_id, self.subject)
        return parts.count(""), sum(address.startswith("@") for address in parts[:2])

    @cached_property
    def key(self) -> tuple[str, str, str, frozenset[str]]:
        """Equal for those that say the same."""
        return self.sender, self.recipient, self.list_id, frozenset(self.subject.lower().split())

    def match(self, envelope: Envelope) -> bool:
        return (
            (not self.sender or is_address_in(self.sender, [envelope.sender]))
            and (not self.recipient or is_address_in(self.recipient, envelope.recipients))
            and self.list_id in ("", envelope.list_id)
            and all(any(word in _ascii_lower(envelope.subject) for word in same) for same in self.spellings)
        )

    def __str__(self) -> str:
        parts = {
            "from {}": self.sender,
            "to {}": self.recipient,
            "on the list {}": self.list_id,
            "with “{}” in its subject": self.subject,
        }
        return " ".join(words.format(part) for words, part in parts.items() if part)


def checked_address(typed: str) -> str:
    """An address, or @ and a domain, also from "Ann <ann@example.org>" or "*@example.org"."""
    if not _ADDRESS.fullmatch(address := re.sub(r"^(mailto:|\*(?=@))", "", _bare(typed))):
        raise UsageError(f"{typed!r} is not one address. Write it as ann@example.org, or as @example.org for a domain.")
    return address


def is_address_in(wanted: str, addresses: Iterable[str]) -> bool:
    return any(address.endswith(wanted) if wanted.startswith("@") else address == wanted for address in addresses)


def _bare(typed: str) -> str:
    return (found[1] if (found := _BRACKETED.search(typed)) else typed).strip().lower()


def _spellings(word: str) -> list[str]:
    cases = (word, word.lower(), word.capitalize(), word.upper(), word.replace("ß", "ẞ").upper().replace("ẞ", "ß"))
    return list(
        dict.fromkeys(_ascii_lower(unicodedata.normalize(form, case)) for form in ("NFC", "NFD") for case in cases)
    )


def _ascii_lower(text: str) -> str:
    return text.encode(errors="replace").lower().decode()
