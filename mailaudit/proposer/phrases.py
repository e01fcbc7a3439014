"""The words that a group's subjects share, as its own mail spells them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from mailaudit.embed.recipe import TEXT_CHARS
from mailaudit.mail.message import Message
from mailaudit.mail.stop_words import STOP_WORDS
from mailaudit.mail.subjects import bare_subject
from mailaudit.proposer.grouping import spread
from mailaudit.proposer.words import words_in

LONGEST = 4
_CANDIDATES, _OTHER_TEXTS = 40, 200
_PLAIN_WORD_FROM = 0.5
_WORD_OR_BREAK = regex.compile(r"([\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[&'’-][\p{L}\p{M}\p{N}]+)*)|\S")
# An address, a file's path, a link, or the ending of a possessive.
_NO_PART_OF_A_NAME = regex.compile(r"\S+@\S+|\S*\\\S*|\w+://\S+|['’]s\b")
_JOINING = frozenset(["of", "and", "for", "de", "und", "für", "et"])
# They say nothing about a folder, at either end of a name.
_EMPTY = STOP_WORDS | words_in(
    """january february march april may june july august september october november december jan feb mar apr jun jul
    aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday today tomorrow th pm revised
    updated final urgent important reminder fyi attached confidential privileged draft latest subject date mail email
    e-mail inc llc ltd org net com xls xlsx doc docx pdf ppt notification notifications notice alert alerts
    needed required requested requires posted proposed submitted approved received scheduled completed changed added
    executed confirmed cancelled canceled awaiting pending regarding available ready due overdue please thanks thank
    against confirm invitation est edt cst cdt mst mdt pst pdt gmt utc cet cest"""
)
# Nor do these, by themselves.
_VAGUE = words_in(
    """new update updates meeting meetings mtg call request question questions info information report reports issue
    issues list message change changes status note notes day week time help need follow-up follow next project group
    team summary review plan number daily weekly monthly start end good data file use one two first last company free
    offer staff agenda committee master short long document documents letter memo conference newsletter subscription"""
)


@dataclass(frozen=True)
class Phrase:
    spelt: str
    share: float  # of the group's messages, those that have it anywhere
    merit: float


class Phrases:
    def __init__(self, everything: Sequence[Message], owner: str) -> None:
        self._mail = everything
        found = [set(_phrases_in(message.envelope.subject)) for message in everything]
        # All of the mail is the owner's, so that name and that firm tell no folder from another.
        own = _own_words(owner, set[str]().union(*found))
        self._in_subject = [{phrase for phrase in phrases if not own >= set(phrase.split())} for phrases in found]
        self._openings = {
            at: everything[at].text[:TEXT_CHARS].lower() for at in spread(range(len(everything)), _OTHER_TEXTS)
        }
        self._uses = Counter(phrase for phrases in self._in_subject for phrase in phrases)
        self._people = {
            word
            for message in everything
            for address in (message.envelope.sender, *message.envelope.recipients[:5])
            if (local := address.partition("@")[0]).count(".") == 1
            for word in local.split(".")[:1]
        }

    def of(self, members: Sequence[int]) -> list[Phrase]:
        """The best first: common in this group's subjects and texts, over several threads, and rare in others."""
        inside, threads = Counter[str](), defaultdict(set)
        for at in members:
            inside.update(sorted(self._in_subject[at]))
            for phrase in self._in_subject[at]:
                threads[phrase].add(bare_subject(self._mail[at].envelope.subject))

        def promise(phrase: str) -> float:
            words = phrase.split()
            own = inside[phrase] / self._uses[phrase]
            breadth = 1 - 0.5 / len(threads[phrase]) * (inside[phrase] < len(members) / 2 or len(threads[phrase]) == 1)
            return own * breadth * (1, 1.35, 1.5, 1.55)[len(words) - 1] * (0.3 if self._people >= set(words) else 1)

        texts = {at: " ".join(self._mail[at].text[:TEXT_CHARS].split()) for at in members}
        lowered, found = {at: text.lower() for at, text in texts.items()}, []
        elsewhere = [text for at, text in self._openings.items() if at not in texts]
        repeated = [phrase for phrase in inside if inside[phrase] > 1]
        for phrase in sorted(repeated, key=lambda phrase: -inside[phrase] * promise(phrase))[:_CANDIDATES]:
            pattern = regex.compile(rf"\b{regex.escape(phrase)}\b", regex.IGNORECASE)
            written = {at: hit[0] for at in members if phrase in lowered[at] and (hit := pattern.search(texts[at]))}
            titled = [at for at in members if phrase in self._in_subject[at]]
            spellings = [hit[0] for at in titled if (hit := pattern.search(self._mail[at].envelope.subject))]
            share = len({*written, *titled}) / len(members)
            merit = promise(phrase) * (len(titled) / len(members)) ** 0.5 * share**0.5
            merit *= (1 - sum(f" {phrase} " in text for text in elsewhere) / (len(elsewhere) + 20)) ** 2
            # A word that is written small within a sentence is seldom what a matter is called.
            if " " not in phrase and 2 * sum(map(str.islower, written.values())) > len(written):
                merit *= 0.6 * (share >= _PLAIN_WORD_FROM)
            # Nor is a piece of a sentence that one subject repeats.
            if len(threads[phrase]) == 1 and any(spelling.rpartition(" ")[2].islower() for spelling in spellings):
                merit *= 0.4
            if merit:
                found.append(Phrase(_spelling([*spellings, *written.values()] or [phrase]), share, merit))
        return list(_distinct(sorted(found, key=lambda phrase: -phrase.merit)))


def _own_words(owner: str, phrases: set[str]) -> set[str]:
    """Those of the address, and the name that it shortens to an initial and a surname, perhaps cut to eight letters."""
    own, local = set(regex.findall(r"\p{L}+", owner)), owner.partition("@")[0]
    for words in map(str.split, phrases):
        login = (words[0][0] if len(words) == 2 else local[:1]) + words[-1]
        if len(words) <= 2 and len(login) > 4 and local in (login, login[:8]):
            own.update(words)
    return own


def _distinct(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """Where Harbour Bank will not do as a name, nor will Harbour."""
    used: set[str] = set()
    for phrase in phrases:
        if used.isdisjoint(words := set(phrase.spelt.lower().split()) - _JOINING):
            used |= words
            yield phrase


def _phrases_in(subject: str) -> Iterator[str]:
    words = [word if len(word) < 30 and not regex.search(r"\d\d|^\d", word) else "" for word in _words_of(subject)]
    for start, first in enumerate(words):
        for end in range(start, min(start + LONGEST, len(words))) if _can_end_a_name(first) else ():
            word = words[end]
            if not _can_end_a_name(word):
                if word.lower() not in _JOINING:
                    break
            elif end > start or len(word) > 2 or not word.islower():
                phrase = " ".join(words[start : end + 1]).lower()
                if not _VAGUE.issuperset(phrase.split()):
                    yield phrase


def _words_of(subject: str) -> list[str]:
    """With an empty one for each punctuation mark."""
    return _WORD_OR_BREAK.findall(_NO_PART_OF_A_NAME.sub(",", subject[:150]))


def _can_end_a_name(word: str) -> bool:
    return len(word) > 1 and word.lower() not in _EMPTY


def _spelling(seen: Sequence[str]) -> str:
    """As a title. Capitals throughout only for what is an abbreviation, and not merely shouted."""
    return " ".join(map(_word_of_a_title, map(Counter, zip(*map(str.split, seen), strict=False))))


def _word_of_a_title(spellings: Counter[str]) -> str:
    word = max(
        spellings,
        key=lambda spelling: spellings[spelling] / (3 if spelling.isupper() else 2 if spelling.islower() else 1),
    )
    if word.lower() in _JOINING:
        return word.lower()
    return word.capitalize() if word.islower() or (word.isupper() and len(word) > 6) else word
