"""The public corpora as mailboxes."""

import re
import tarfile
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mailaudit.config import Account, Embedding
from mailaudit.jobs.learning.load import load_model, load_placements
from mailaudit.jobs.sync.run import sync
from mailaudit.jobs.workspace import Workspace

OWNERS = ["enron-beck-s", "enron-farmer-d", "enron-kitchen-l", "enron-williams-w3"]


def folders_of(corpora, name):
    """{folder: [message bytes]}"""
    folders = defaultdict(list)
    with tarfile.open(Path(corpora) / f"{name}.tar.xz") as tar:
        for member in tar:
            if member.isfile():
                folders[member.name.rpartition("/")[0]].append(tar.extractfile(member).read())
    return dict(folders)


def edit_headers(raw, pattern, replacement):
    head, gap, body = raw.partition(b"\n\n")
    return re.sub(pattern, replacement, head + b"\n", flags=re.IGNORECASE | re.MULTILINE) + gap[1:] + body


def write(root, folders):
    for folder, messages in folders.items():
        (root / folder / "cur").mkdir(parents=True, exist_ok=True)
        for number, raw in enumerate(messages):
            (root / folder / "cur" / f"{number}:2,S").write_bytes(raw)


@contextmanager
def synced(folders, embedder="lsa"):
    with tempfile.TemporaryDirectory() as directory:
        write(Path(directory, "mail"), folders)
        work = Workspace("benchmark", Account(mailbox=Path(directory, "mail")), Path(directory, "state"))
        work = replace(work, embedding=Embedding(embedder=embedder))
        sync(work)
        yield work


def corpus_of(folders, embedder="lsa"):
    with synced(folders, embedder) as work, work.store() as store:
        return load_model(store, load_placements(store, work.account), work).corpus
