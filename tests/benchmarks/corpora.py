"""The public corpora as mailboxes."""

import re
import tarfile
import tempfile
from collections import defaultdict, deque
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account, Embedding
from mailaudit.learning.load import load_filing, load_placements
from mailaudit.sync.run import sync

# The four large mailboxes, and six smaller ones.
OWNERS = ["enron-beck-s", "enron-farmer-d", "enron-kitchen-l", "enron-williams-w3"]
OTHER_OWNERS = [
    "enron-badeer-r",
    "enron-campbell-l",
    "enron-motley-m",
    "enron-richey-c",
    "enron-sanders-r",
    "enron-white-s",
]
# Enron's mail programs filled these, and what is below them. Folders below the inbox are the owner's.
NOT_FILED = re.compile(
    r"(notes_)?inbox$|(_?sent(_items|_mail)?|deleted_items|all_documents|discussion_threads|calendar|contacts"
    r"|drafts|outbox|tasks|notes|journal)(/|$)"
)


def folders_of(corpora, name):
    """{folder: [message bytes]}, from the least deep copy of the corpus that holds filed mail."""
    owner = name.removeprefix("enron-")
    for path in _named(Path(corpora), {f"{name}.tar.xz", name, owner}):
        folders = defaultdict(list)
        for file, raw in _files(path):
            folder = file.rpartition("/")[0]
            if owner == name or (folder and not NOT_FILED.match(folder)):
                folders[folder].append(raw)
        if folders:
            return dict(folders)
    raise SystemExit(
        f"The corpus {name} is missing: {corpora} holds no {name}.tar.xz, and no directory {owner}, "
        "with filed mail as FOLDER/FILE. docs/dev/testing.md says where to get it."
    )


def inbox_of(corpora, owner):
    """What an Enron owner left in the inbox."""
    for path in _named(Path(corpora), {f"{owner}.tar.xz", owner, owner.removeprefix("enron-")}):
        if inbox := [raw for file, raw in _files(path) if file.rpartition("/")[0] in ("inbox", "notes_inbox")]:
            return inbox
    raise SystemExit(f"{corpora} holds no copy of {owner} with an inbox. docs/dev/testing.md says where to get one.")


def _named(root, names):
    """Breadth first, since a corpus can hold half a million files."""
    waiting, seen = deque([root] if root.is_dir() else []), set()
    while waiting:
        directory = waiting.popleft()
        if directory.resolve() not in seen:
            seen.add(directory.resolve())
            entries = sorted(directory.iterdir())
            yield from (entry for entry in entries if entry.name in names)
            waiting += (entry for entry in entries if entry.is_dir())


def _files(path):
    if path.is_dir():
        files = (file for file in sorted(path.rglob("[!.]*")) if file.is_file())
        yield from ((file.relative_to(path).as_posix(), file.read_bytes()) for file in files)
    elif path.name.endswith(".tar.xz"):
        with tarfile.open(path) as tar:
            yield from (
                (entry.name.removeprefix("./"), tar.extractfile(entry).read()) for entry in tar if entry.isfile()
            )


def edit_headers(raw, pattern, replacement):
    head, gap, body = raw.partition(b"\n\n")
    return re.sub(pattern, replacement, head + b"\n", flags=re.IGNORECASE | re.MULTILINE) + gap[1:] + body


def write(root, folders, prefix=""):
    for folder, messages in folders.items():
        (root / folder / "cur").mkdir(parents=True, exist_ok=True)
        for number, raw in enumerate(messages):
            (root / folder / "cur" / f"{prefix}{number}:2,S").write_bytes(raw)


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
        return load_filing(store, load_placements(store, work.account), work).corpus
