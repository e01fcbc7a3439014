"""The names of people, firms and lists, as their own mail spells them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import regex

from mailaudit.folders.names import folded
from mailaudit.mail.message import Message
from mailaudit.mail.stop_words import STOP_WORDS
from mailaudit.proposer.kinds import domain_of, tag_of
from mailaudit.proposer.twins import are_twins
from mailaudit.proposer.words import words_in

LONGEST_NAME = 40
_ANY_LIST = words_in(
    """announce chat dev devel discuss general help list members news social support talk user users"""
)
_MOST_READ, _CHARS_READ = 60, 2000


def safe_name(text: str) -> str:
    """One level that any server and file system takes: no delimiter, wildcard, quote or control character."""
    name = " ".join(regex.sub(r"[^\p{L}\p{M}\p{N}&'+-]+", " ", text.replace("’", "'")).split())
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME + 1].rpartition(" ")[0] or name[:LONGEST_NAME]
    return unicodedata.normalize("NFC", regex.sub(r"^[^\p{L}\p{N}]+|[ &'-]+$", "", name))


def person_name(address: str, mail: Sequence[Message]) -> str:
    """Empty if there is only the address, and that is no first and last name."""
    names = _sender_names([message for message in mail if message.envelope.person == address])
    words = regex.findall(r"\p{L}{2,}", address.partition("@")[0])
    # A relay writes in many names.
    if name := _usual(names, names.total()) or _quoted_name(address, mail):
        last, _, first = regex.split(r"[(\[]| via ", name)[0].strip("'\" ").partition(",")
        name = f"{last} {first}" if are_twins(name, last) else f"{first} {last}"
    elif len(words) > 1:
        name = " ".join(words)
    elif words and len(word := words[0]) > 3:
        # gfergus may sign as Gary Fergus.
        ends = (
            rf"\p{{Lu}}\p{{Ll}}+ (?:\p{{Lu}}\.? )?{word.title()}",
            rf"{word[0].upper()}\p{{Ll}}+ (?:\p{{Lu}}\.? )?{word[1].upper()}(?i:{' ?'.join(word[2:])})",
        )
        name = _commonest(_in_texts(rf"\b(?:{'|'.join(ends)})\b", mail))
    name = regex.sub(r"\.(?:com|org|net)$", "", name.strip())
    name = regex.sub(r" \p{Lu}\.? ", " ", " ".join(name.split()))
    name = name.title() if name.islower() or (name.isupper() and len(name) > 4) else name
    return regex.sub(r"(?<=\bMc)\p{Ll}", lambda letter: letter[0].upper(), name)


def _quoted_name(address: str, mail: Sequence[Message]) -> str:
    """From the headers that a reply quotes."""
    name = r"\b\p{Lu}[\p{L}\p{M}'-]{1,20},?(?: \p{Lu}[\p{L}\p{M}.'-]{0,20}){1,2}"
    quoting = [message for message in mail if address in message.text.lower()]
    return _commonest(_in_texts(rf"({name})['\"]* [<\[](?i:(?:mailto:|smtp:)?{regex.escape(address)})", quoting))


def list_name(source: str, mail: Sequence[Message]) -> str:
    name, tag = _label(source).strip("[]"), _usual_tag(mail)
    if folded(name) in folded(tag):
        return tag
    return f"{_label(domain_of(source))}-{name}" if name in _ANY_LIST and "." in source else name


def firm_name(domain: str, mail: Sequence[Message]) -> str:
    """The words that make up its domain, or that it abbreviates; failing that, what its senders' names share."""
    own = [message for message in mail if domain_of(message.envelope.sender) == domain]
    label, names = _label(domain), _sender_names(own)
    letters = regex.sub(r"[^a-z0-9]", "", label)
    spelling = r"\p{M}?[ .'’&-]?".join(letters)
    # Not as a part of an address.
    pattern = rf"(?i)(?<![\w@./-]){spelling}(?![\w@]|\.\w)"
    named: Counter[str] = Counter()
    openings: Counter[str] = Counter()
    for name, uses in names.items():
        words = name.split()[:8]
        hit = regex.search(pattern, unicodedata.normalize("NFD", name))
        is_abbreviated = "".join(word[0] for word in words if word[0].isupper()).lower() == letters
        named[hit[0] if hit else name if is_abbreviated else ""] += uses
        openings.update({" ".join(words[:count]): uses for count in range(len(words), 0, -1)})
    shared = [
        message for message, uses in openings.items() if 2 * uses > len(own) and message.lower() not in STOP_WORDS
    ]
    written = _in_texts(pattern, own) if letters else Counter()
    choices = [
        *(name for name, _ in named.most_common()),
        *sorted(shared, key=len)[-1:],
        _usual_tag(own),
        *(name for name, _ in written.most_common()),
    ]
    name = next((choice for choice in choices if choice and not choice.islower()), "")
    if name.isupper() and len(name) > 6:
        return name.title()
    return name or (label.upper() if len(label) <= 4 else label.replace("-", " ").title())


def _label(domain: str) -> str:
    return domain.partition(".")[0]


def _sender_names(mail: Sequence[Message]) -> Counter[str]:
    return Counter(name for message in mail if (name := message.envelope.sender_name.strip()) and "@" not in name)


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=counts.__getitem__, default="")


def _usual(counts: Counter[str], total: int) -> str:
    return next((name for name, uses in counts.most_common(1) if 2 * uses >= total), "")


def _usual_tag(mail: Sequence[Message]) -> str:
    return _usual(Counter(tag_of(message.envelope) for message in mail), len(mail))


def _in_texts(pattern: str, mail: Sequence[Message]) -> Counter[str]:
    ends = (f"{message.text[:_CHARS_READ]}\n{message.text[-_CHARS_READ:]}" for message in mail[:_MOST_READ])
    return Counter(hit for text in ends for hit in regex.findall(pattern, unicodedata.normalize("NFD", text)))
