"""What a folder's name and special-use flag say about it, in common languages."""

import re
import unicodedata
from functools import lru_cache

from mailaudit.folders.folder import Folder
from mailaudit.folders.system_names import ARCHIVES, use_named

# Folders under these are still top-level folders to their owner: Gmail's, those that clients leave there, and Proton's.
_ROOT = re.compile(r"(?i)^(?:\[(?:gmail|google mail|imap|mailbox|airmail)\][/.]?|folders/)(?=[^/.])")
# Mail that its owner has thrown away or not yet written says nothing about filing, and the others repeat mail.
NEVER_FETCHED = ("drafts", "trash", "junk", "flagged", "important", "groupware", "labels")
# The use of Gmail's All Mail, when it stands for only the archived mail that has no label.
UNLABELLED = "unlabelled"
TRASH_USES = ("trash", "junk")
# Before a special use that no flag gives: it is a parent's, or the names of the folder and its siblings tell it.
INSIDE, NAMED = "in ", "named "
# What clients add to the name of a second such folder: Trash-1, Deleted Messages (iCloud).
_SECOND = re.compile(r"(.+)(?:-\d| \(\d\))|(.+ .+) \(.+\)|(.+) \((?i:this computer only|icloud)\)")


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name without case, accents and the choice of separator."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(letter))
    return " ".join("".join(letter if letter.isalnum() else " " for letter in letters).split())


def by_name(lists: dict[str, str]) -> dict[str, str]:
    return {folded(name): kind for kind, names in lists.items() for name in names.split(",")}


@lru_cache(maxsize=4096)
def system_use(folder: Folder) -> str:
    """inbox, sent, drafts, trash, junk, all, another special-use attribute, or "" for the owner's own folders.

    Sources pass their folders through with_uses first, for what a folder does not tell by itself.
    """
    if folder.special_use:
        return folder.special_use.removeprefix(INSIDE).removeprefix(NAMED)
    top = levels_of(folder.path)[0]
    use = _use_of_level(top)
    if use == "inbox":
        return "" if top != without_root(folder.path) or folder.path.startswith("Folders/") else use
    return "" if use == "archive" else use


def is_inside_its_use(folder: Folder) -> bool:
    """Whether it only lies in the trash, or in another such folder."""
    return folder.special_use.startswith(INSIDE) or (not folder.special_use and len(levels_of(folder.path)) > 1)


@lru_cache(maxsize=4096)
def levels_of(path: str) -> tuple[str, ...]:
    """Below the inbox or another root. Programs that copy mail to disk may join those levels with dots."""
    rest = without_root(re.sub(r"(?i)^inbox[./](?=[^/])", "", path))
    if rest != path and path[-len(rest) - 1] == "." and "/" not in rest:
        return tuple(rest.split("."))
    top, *below = rest.split("/")
    return tuple(below) if below and use_named(top) == "inbox" else (top, *below)


def _use_of_level(level: str) -> str:
    second = _SECOND.fullmatch(level)
    first = use_named(next(filter(None, second.groups()))) if second else ""
    return use_named(level) or ("" if first == "inbox" else first)


def without_root(path: str) -> str:
    return _ROOT.sub("", path)


_OWN_NAMES = by_name(
    {
        "workflow": """to do, todo, to dos, todos, action, actions, action required, action items, next actions,
            waiting, waiting for, waiting on, awaiting reply,
            follow up, followup, pending, later, read later, to read, to reply,
            reply later, to file, to sort, unsorted, on hold, hold, in progress, done, processed, snoozed, scheduled,
            someday, urgent, important, starred, today, this week, zu erledigen, erledigen, erledigt, warten, wartend,
            warten auf, wiedervorlage, später, offen, wichtig, à faire, à traiter, à lire, en attente, en cours, traité,
            por hacer, pendiente, pendientes, en espera, da fare, in attesa, te doen, wachten, afgehandeld, a fazer,
            aguardando, att göra, do zrobienia, сделать, 待办, 要対応, 保留""",
        "groupware": """calendar, contacts, journal, notes, tasks, sync issues, conversation history, rss feeds,
            kalender, kontakte, notizen, aufgaben, synchronisierungsprobleme, calendrier, tâches,
            problèmes de synchronisation, calendario, contactos, notas, tareas, diario, contatti, attività, agenda,
            contactpersonen, notities, taken""",
        "archive": "old, old mail, older, ablage, alt",
    }
)
_ARCHIVES = set(map(folded, ARCHIVES))
_MONTHS = by_name(
    {
        "month": """jan, feb, mar, apr, may, jun, jul, aug, sep, sept, oct, nov, dec, january, february, march, april,
            june, july,
            august, september, october, november, december, januar, februar, märz, mai, juni, juli, oktober,
            dezember, janvier, février, mars, avril, juin, juillet, août, septembre, octobre, novembre, décembre, enero,
            febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre"""
    }
)
_ANY_YEAR, _MONTH, _DAY = r"(?:19[89]|20[0-4])\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_YEAR = re.compile(rf"(?:fy)?({_ANY_YEAR})(?:0[1-9]|1[0-2])?年?")
_PART_OF_YEAR = re.compile(rf"{_MONTH}月|q[1-4]|h[12]")
# A number beside a year is part of the date only where it is written like one: "Flat 12 2023" is about Flat 12.
_NUMERIC_DATES = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        rf"({_ANY_YEAR})[-._ ]+{_MONTH}(?:[-._]{_DAY})?",
        rf"(?<![^\W\d][-._])(?:{_DAY}[-._]{_DAY}|{_MONTH})[-._]({_ANY_YEAR})",
        rf"0[1-9][-._ ]({_ANY_YEAR})",
    )
]
_TWO_YEARS = re.compile(rf"(?<!\d)({_ANY_YEAR})[-–_∕](\d\d)(?!\d)")


def is_workflow(level: str) -> bool:
    """People put digits and signs before these, to sort them first."""
    return _OWN_NAMES.get(folded(level).lstrip("0123456789 ")) == "workflow"


def is_groupware(level: str) -> bool:
    return _OWN_NAMES.get(folded(level)) == "groupware"


@lru_cache(maxsize=4096)
def is_archive(level: str) -> bool:
    name = folded(level).lstrip("0123456789 ")
    return _OWN_NAMES.get(name) == "archive" or name in _ARCHIVES


@lru_cache(maxsize=4096)
def split_period(path: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The folded levels without their dates, and the years: 2023/Q1/Acme gives (acme,) and (2023,)."""
    stem: list[str] = []
    years: list[int] = []
    in_month = False
    for level in without_root(path).split("/"):
        words = folded(_with_plain_years(level)).split()
        found = [int(year[1]) for word in words if (year := _YEAR.fullmatch(word))]
        years += found
        named_month = any(word in _MONTHS for word in words)
        undated = [
            word
            for word in words
            if not (word in _MONTHS or _YEAR.fullmatch(word) or _PART_OF_YEAR.fullmatch(word))
            and not (named_month and _is_day_of(word, words))
        ]
        if years and len(undated) == 1 and not found and undated[0].isdecimal():
            # A level of its own under a year: a month, a day, the next year, or a week of an archive.
            last = 53 if all(map(is_archive, stem)) else 31 if in_month else 12
            if in_month := int(undated[0]) <= last or int(undated[0]) == (years[-1] + 1) % 100:
                continue
        in_month = named_month
        if not (years and words and not undated):
            stem.append(" ".join(undated) if found else level.casefold())
    return tuple(stem), tuple(years)


def _with_plain_years(level: str) -> str:
    level = _TWO_YEARS.sub(lambda span: span[1] if int(span[2]) == (int(span[1]) + 1) % 100 else span[0], level)
    for spelling in _NUMERIC_DATES:
        level = spelling.sub(r"\1", level)
    return level


def _is_day_of(word: str, words: list[str]) -> bool:
    """Only where the level says nothing but the date: "Flat 14 March 2023" may be about Flat 14."""
    return bool(re.fullmatch(_DAY, word)) and all(word.isdecimal() or word in _MONTHS for word in words)
