"""Enron owners' mail, laid out as owners with other habits would have it, and put through the model."""

import random
import re
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import formatdate
from pathlib import Path

import numpy as np

from corpora import folders_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.demo.mailbox import generate
from mailaudit.learning.lessons import Lesson
from mailaudit.learning.online import up_to_date
from mailaudit.mail.reader import read_message
from mailaudit.model.suggestion import LEAVE
from mailaudit.sync.run import sync
from quality import by_folder
from support import hard_mailbox

ARCHIVE, INBOX = "Archive", "INBOX"
REPLAYED, ASKED_OF_A_HEAP, LARGEST_FLOOD = 400, 800, 1200

# Enron's folders overlap. These show what distinct ones are like. The tests use other seeds.
FICTIONAL = {
    "distinct": lambda: by_folder(
        letter for letter in generate(21) if letter.fault == "ok" and letter.folder not in (INBOX, "Sent")
    ),
    "overlapping": lambda: by_folder(letter for letter in hard_mailbox.generate(11)[0] if not letter.fault),
}


@dataclass(frozen=True)
class Mail:
    raw: bytes
    sent: float
    home: str | None  # None if it belongs in no folder


@dataclass(frozen=True)
class Outcomes:
    """By message that was asked about."""

    signs: dict[str, np.ndarray]
    said: np.ndarray  # as in the record
    leave: np.ndarray
    has_home: np.ndarray  # whether the owner would file it, if need be in a new folder
    outcome: np.ndarray  # as in OUTCOMES


def mail_of(corpora, owner):
    """By date, without those that repeat a message."""
    found = {}
    for folder, raws in (FICTIONAL[owner]() if owner in FICTIONAL else folders_of(corpora, owner)).items():
        for raw in raws:
            envelope = read_message(raw).envelope
            found.setdefault(envelope.fingerprint, Mail(raw, envelope.sent or 0, folder))
    return sorted(found.values(), key=lambda mail: mail.sent)


def without_some_topics(mails, share, rng):
    """Topics with about that share of the mail have never had a folder."""
    sizes, gone = Counter(mail.home for mail in mails), set()
    for folder in rng.sample(sorted(sizes), len(sizes)):
        if sum(sizes[name] for name in (*gone, folder)) <= share * len(mails) and len(sizes) - len(gone) > 3:
            gone.add(folder)
    return [Mail(mail.raw, mail.sent, None) if mail.home in gone else mail for mail in mails]


def flooded(mails, bulk, rng):
    """The inbox is full of mailing lists and newsletters, with some of the owner's mail, and most of the latest."""
    cut = len(mails) - min(REPLAYED // 4, len(mails) // 3)
    old, new, lately = rng.choice([0, 0.03, 0.1, 0.2]), rng.uniform(0.2, 0.8), cut - rng.randrange(10, 100)
    laid = [
        (mail, INBOX if rng.random() < (new if at >= lately else old) else mail.home)
        for at, mail in enumerate(mails[:cut])
    ]
    for raw in rng.sample(bulk, min(LARGEST_FLOOD, int(cut * rng.uniform(0.4, 2)))):
        sent = rng.choice(mails[max(0, cut - LARGEST_FLOOD) : cut]).sent
        laid.append(
            (Mail(re.sub(rb"(?m)^Date:.*", f"Date: {formatdate(sent)}".encode(), raw, count=1), sent, None), INBOX)
        )
    return replay(laid, mails[cut:], rng)


def play(mails, bulk, habit, seed):
    """Tidy, behind and archiving owners file new mail, a flooded one also sorts the inbox, and the others only sort."""
    rng = random.Random(seed)
    if habit == "flooded":
        return flooded(mails, bulk, rng)
    homeless = {"archiving": rng.uniform(0.2, 0.6), "scattered": 0.02, "mixed": rng.uniform(0.15, 0.7)}.get(habit, 0)
    mails = without_some_topics(mails, homeless, rng)
    if habit in ("scattered", "mixed"):
        share = rng.uniform(0.15, 0.45)
        return sort([(mail, mail.home if mail.home and rng.random() > share else ARCHIVE) for mail in mails], rng)
    if habit == "stopped":
        cut = len(mails) - min(len(mails) // 4, rng.randrange(60, 300))
        return sort([(mail, mail.home if at < cut else INBOX) for at, mail in enumerate(mails)], rng)
    cut = len(mails) - min(REPLAYED // (1 if habit == "tidy" else 2), len(mails) // 2)
    laid = [(mail, mail.home or ARCHIVE) for mail in mails[:cut]]
    if habit == "behind":
        old, new, lately = rng.uniform(0.05, 0.35), rng.uniform(0.3, 0.8), cut - rng.randrange(100, 500)
        laid = [
            (mail, INBOX if at >= lately and rng.random() < new else ARCHIVE if rng.random() < old else folder)
            for at, (mail, folder) in enumerate(laid)
        ]
    return replay(laid, mails[cut:])


@contextmanager
def followed(laid, further_folders=()):
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory, "mail")
        for folder in {*further_folders, INBOX, *(folder for _, folder in laid)}:
            (root / folder / "cur").mkdir(parents=True, exist_ok=True)
        for number, (mail, folder) in enumerate(laid):
            (root / folder / "cur" / f"{number}:2,S").write_bytes(mail.raw)
        sync(work := Workspace("own", Account(mailbox=root), Path(directory, "state")))
        with work.store() as store:
            store.commit_lazily()
            online = up_to_date(store, work, or_unfiled=True)
            labels = {stored.folder.path: online.labels.of_folder.get(stored.id) for stored in store.folders.present()}
            yield store, online, labels


def replay(laid, coming, heap_drawn_by=None):
    """Each message is asked about, and then filed or archived. First, some of the heap may be."""
    homes = {mail.home for mail in (*coming, *(mail for mail, _ in laid if heap_drawn_by)) if mail.home}
    with followed(laid, homes) as (store, online, labels):
        parts = [of_the_heap(laid, heap_drawn_by, store, online, labels)] if heap_drawn_by else []
        for mail in coming:
            message, label = read_message(mail.raw), labels.get(mail.home)
            parts.append(outcomes(online, online.asked(store, [message]), [label]))
            if label or not mail.home:
                online.learn(store, {store.messages.add(message, None)[0]: Lesson({label or LEAVE: 1})})
        return joined(parts)


def sort(laid, rng):
    return replay(laid, [], rng)


def of_the_heap(laid, rng, store, online, labels):
    heap = [mail for mail, folder in laid if folder in (ARCHIVE, INBOX)]
    heap = rng.sample(heap, min(len(heap), ASKED_OF_A_HEAP))
    rows = online.rows_of([store.messages.number_of(read_message(mail.raw).envelope.fingerprint) for mail in heap])
    return outcomes(online, online.model.own(rows), [labels.get(mail.home) for mail in heap])


def outcomes(online, asked, labels):
    answers, topics = online.model.ask(asked), online.labels.topics
    columns = np.array([online.topics.index(topics[label]) if label else -2 for label in labels])
    exists = (columns > 0) & (online.model.tables.sizes[columns.clip(0)] > 0)
    outcome = np.where(answers.said["topic"] == columns, 0, np.where(exists, 1, 2))
    return Outcomes(answers.signs, answers.said, 1 - answers.chances.sum(axis=1), columns > 0, outcome)


def joined(parts):
    signs = {name: np.concatenate([part.signs[name] for part in parts]) for name in parts[0].signs}
    return Outcomes(signs, *(np.concatenate([vars(part)[name] for part in parts]) for name in list(vars(parts[0]))[1:]))
