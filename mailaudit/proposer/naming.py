"""A name and a reason for a group of messages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailaudit.folders.names import folded
from mailaudit.mail.message import Message
from mailaudit.proposer.kinds import Kind, Mark, domain_of, is_mail_provider, tag_of
from mailaudit.proposer.phrases import Phrase
from mailaudit.proposer.spelling import firm_name, list_name, person_name
from mailaudit.proposer.twins import are_twins

# Of a group's messages, the share that a name must account for: a phrase, one sender, and several.
WITH_THE_PHRASE, FROM_ONE, FROM_SEVERAL = 0.3, 0.45, 0.55
# What these names are worth, where they hold for all of a group. A phrase that is in all its subjects is worth 1.
_OFFICE, _FIRM, _CIRCLES, _BARE_ADDRESS = 1.5, 0.6, {1: 0.45, 2: 0.3, 3: 0.22}, 0.1
_LONGEST_WORD = 12

_WHAT = {
    Kind.LISTS: "Posts to mailing lists that are too small for a folder each",
    Kind.RECEIPTS: "Receipts, invoices and orders",
    Kind.TRAVEL: "Bookings, tickets and itineraries",
    Kind.NEWSLETTERS: "Mail that reads like a newsletter",
    Kind.NOTIFICATIONS: "Automatic mail",
}
_LIST_SERVER = re.compile(r"owner-([^@]+)@|([^@]+)-(?:owner|request|bounces|admin)@")
_ANNOUNCER = re.compile(r"announce|communications|chairman|everyone|no[._-]?address|all[._-]?(?:staff|hands)")
_NO_PERSON = re.compile(
    r"(?:^|[._-])(?:admin\w*|team|office|info|support|service|system|help\w*|root|cron|news\w*|sales)\b|feed|reply"
    r"|(?:^|[._-])(?:alerts?|updates?|hello|contact|orders?|billing|accounts?|mail|mailbox|mbx|nobody)(?![a-z])|"
    r"notif|daemon|mailer|mailbot"
    r"|system|server|service|customer|webmaster|postmaster"
)


class Naming(NamedTuple):
    parent: Kind | None
    name: str
    why: str


def name_of_kind(mark: Mark, mail: Sequence[Message]) -> Naming:
    if mark.kind == Kind.LISTS and mark.source:
        known_as = Counter(message.envelope.list_id or f"[{tag_of(message.envelope)}]" for message in mail).most_common(
            1
        )[0][0]
        return Naming(mark.kind, list_name(mark.source, mail), f"Posts to the mailing list {known_as}.")
    if mark.source:
        return Naming(mark.kind, firm_name(mark.source, mail), f"{_WHAT[mark.kind]}, sent by {mark.source}.")
    senders = [
        name for name, _ in Counter(domain_of(message.envelope.sender) for message in mail).most_common() if name
    ]
    who = f", sent by {_listed(senders[:3] + ['others'] * (len(senders) > 3))}" if senders else ""
    return Naming(None, mark.kind, f"{_WHAT[mark.kind]}{who * (mark.kind != Kind.LISTS)}.")


def namings_of_kinds(marks: Sequence[Mark | None], mail: Sequence[Message]) -> Iterator[Naming]:
    """If most of a group says what it is. marks: one for each message."""
    known = [mark for mark in marks if mark]
    sources = Counter(mark for mark in known if mark.source and not is_mail_provider(mark.source))
    for mark, count in (*sources.most_common(1), *Counter(Mark(mark.kind) for mark in known).most_common(1)):
        if count >= FROM_SEVERAL * len(mail):
            yield name_of_kind(mark, [post for post, its in zip(mail, marks, strict=True) if its == mark] or mail)


def last_resorts(mail: Sequence[Message], phrases: Sequence[Phrase], owner: str) -> Iterator[Naming]:
    """Names that may account for only a few of a group."""
    people = Counter(
        address for message in mail for address in _other_side(message, owner) if address not in ("", owner)
    )
    for address, _ in people.most_common(3):
        yield _sender_naming(address, mail, owner, f"Some of these are mail with {address}.")[1]
    for name, _ in Counter(message.envelope.sender_name for message in mail if not message.envelope.sender).most_common(
        1
    ):
        yield Naming(Kind.PEOPLE, name.partition("@")[0].title(), f"Some of these are from {name}.")
    for phrase in phrases[:3]:
        yield Naming(None, phrase.spelt, f"Some of these mention “{phrase.spelt}”.")
    for domain in dict.fromkeys(domain_of(address) for address, _ in people.most_common(3)):
        if _is_another_firm(domain, owner):
            yield Naming(None, firm_name(domain, mail), f"Some of these are mail with {domain}.")


def namings_of_cluster(mail: Sequence[Message], phrases: Sequence[Phrase], owner: str) -> list[Naming]:
    """The best first; none if nothing that a person could name holds them together."""
    about = [
        (
            phrase.merit,
            Naming(
                None, phrase.spelt, f"These resemble each other, and {_share(phrase.share)} mention “{phrase.spelt}”."
            ),
        )
        for phrase in phrases[:3]
        if phrase.share >= WITH_THE_PHRASE
    ]
    senders = Counter(message.envelope.person for message in mail if message.envelope.person not in ("", owner))
    found = [
        *about,
        *_by_firm(mail, senders, owner),
        *_by_office(mail, senders, owner),
        *_by_people(mail, senders, owner),
    ]
    return [naming for _, naming in sorted(found, key=lambda naming: -naming[0])]


def _by_firm(mail: Sequence[Message], senders: Counter[str], owner: str) -> Iterator[tuple[float, Naming]]:
    for domain, count in Counter(map(domain_of, senders.elements())).most_common(1):
        share, is_one_sender = count / len(mail), max(senders.values()) >= 0.8 * count
        if _is_another_firm(domain, owner) and share >= FROM_SEVERAL and not is_one_sender:
            why = f"{_share(share).capitalize()} of these are from people at {domain}."
            yield _FIRM * share, Naming(None, firm_name(domain, mail), why)


def _by_office(mail: Sequence[Message], senders: Counter[str], owner: str) -> Iterator[tuple[float, Naming]]:
    """Senders that are no people."""
    announcers = Counter({item: count for item, count in senders.items() if _is_an_announcer(item, owner)})
    if (share := announcers.total() / len(mail)) >= FROM_ONE:
        why = f"Mail to everybody, as from {announcers.most_common(1)[0][0]}."
        yield _CIRCLES[1] * share, Naming(None, "Announcements", why)
    for address, count in senders.most_common(1):
        if (share := count / len(mail)) >= FROM_ONE and not (announcers[address] or _is_a_person(address)):
            why = f"{_share(share).capitalize()} of these are from {address}."
            if server := _LIST_SERVER.match(address):
                yield share, Naming(Kind.LISTS, (server[1] or server[2]).replace("_", "-"), why)
            else:
                worth, naming = _sender_naming(address, mail, owner, why)
                yield worth * share, naming


def _by_people(mail: Sequence[Message], senders: Counter[str], owner: str) -> Iterator[tuple[float, Naming]]:
    for many, worth in _CIRCLES.items():
        circle = dict(senders.most_common(many))
        if any(_is_an_announcer(address, owner) for address in circle):
            return
        if len(circle) < many or min(circle.values()) < 0.12 * len(mail) or not all(map(_is_a_person, circle)):
            return
        share = sum(not circle.keys().isdisjoint(_other_side(message, owner)) for message in mail) / len(mail)
        if share >= (FROM_ONE if many == 1 else FROM_SEVERAL):
            # One person may write from two addresses.
            names = list(dict.fromkeys(person_name(address, mail) or address for address in circle))
            why = f"{_share(share).capitalize()} of these are mail with {_listed(names)}."
            if len(names) == 2 and all(" " in name for name in names) and not are_twins(*names):
                yield worth * share, Naming(Kind.PEOPLE, " & ".join(name.partition(" ")[0] for name in names), why)
            else:
                most, naming = _sender_naming(next(iter(circle)), mail, owner, why)
                yield min(worth, most) * share, naming


def _sender_naming(address: str, mail: Sequence[Message], owner: str, why: str) -> tuple[float, Naming]:
    """With what it is worth. A firm's name is better than its robot's, or than a bare address."""
    name, domain, is_person = person_name(address, mail), domain_of(address), _is_a_person(address)
    if _is_another_firm(domain, owner):
        firm = firm_name(domain, mail)
        is_unnamed = not any(message.envelope.sender_name for message in mail if message.envelope.sender == address)
        if not name or are_twins(name, firm) or (not is_person and (is_unnamed or folded(firm) in folded(name))):
            is_run_together = len(firm) > _LONGEST_WORD and " " not in firm
            return _FIRM if is_person or is_run_together else _OFFICE, Naming(None, firm, why)
    bare = re.sub(r"[\W\d_]+", " ", address.partition("@")[0]).title()
    return _CIRCLES[1] if name else _BARE_ADDRESS, Naming(Kind.PEOPLE if is_person else None, name or bare, why)


def _other_side(message: Message, owner: str) -> Sequence[str]:
    return message.envelope.recipients if message.envelope.sender == owner else [message.envelope.person]


def _is_another_firm(domain: str, owner: str) -> bool:
    return domain not in ("", domain_of(owner)) and not is_mail_provider(domain)


def _is_an_announcer(address: str, owner: str) -> bool:
    """Or it writes in the name of the owner's own firm."""
    local, domain = address.partition("@")[0], domain_of(address)
    return bool(_ANNOUNCER.search(local)) or (domain == domain_of(owner) and _names_its_firm(address))


def _names_its_firm(address: str) -> bool:
    """But jane.doe@doe.example is a person."""
    return re.sub(r"[\d_.-]", "", address.partition("@")[0]) == domain_of(address).partition(".")[0]


def _is_a_person(address: str) -> bool:
    local = address.partition("@")[0]
    return not (_ANNOUNCER.search(local) or _NO_PERSON.search(local) or _LIST_SERVER.match(address))


def _share(share: float) -> str:
    return "all" if share == 1 else f"{min(share, 0.99):.0%}"


def _listed(names: Sequence[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
