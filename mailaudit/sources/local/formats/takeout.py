"""Google Takeout: an mbox whose folders are in each message's X-Gmail-Labels."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from mailaudit.folders.folder import Key
from mailaudit.sources.local.formats.base import READER_VERSION, REVISED, Reader
from mailaudit.sources.local.formats.mbox import Mbox
from mailaudit.sources.local.formats.separators import Span, header_of
from mailaudit.sources.local.gmail_labels import LabelMeanings, labels_in
from mailaudit.sources.local.packing import version_of

_GOOGLES = re.compile(rb"(?im)^(?:From \d+@xxx |X-GM-THRID:|X-Gmail-Labels:)")
# Mail keeps its labels when Thunderbird imports it or getmail fetches it, but is then filed without them.
_REFILED = re.compile(rb"(?im)^(?:X-Mozilla-Status|X-GMAIL-MSGID|X-getmail-[\w-]+):")
_LABELS = re.compile(rb"(?im)^X-Gmail-Labels:(.*(?:\n[ \t].*)*)")

# For each file its version, and then its folders. It can be stored as JSON.
KnownFolders = dict[str, list[str]]
_Spans = dict[bytes, Span]
# A file of many GB is scanned once in a process, for as long as it stays the same.
_scans: dict[Path, tuple[str, dict[str, _Spans]]] = {}


@dataclass(frozen=True)
class Label:
    mbox: Mbox
    folder: str

    def watched(self, store: Path) -> list[Path]:
        return [store]

    def messages(self, store: Path) -> dict[Key, Reader]:
        # The export of one label is named after it, and was always read as that folder.
        prefix = b"" if store.stem == self.folder else REVISED
        spans = _by_folder(self.mbox, store).get(self.folder, {})
        return {prefix + key: self.mbox.reader(store, key, span) for key, span in spans.items()}


def starts_like_one(start: bytes) -> bool:
    header = header_of(start.lstrip())
    return bool(_GOOGLES.search(header)) and not _REFILED.search(header)


def labels(mbox: Mbox, path: Path, known: KnownFolders) -> list[Label]:
    """Empty if no message has any."""
    name, version = ascii(str(path)), f"{READER_VERSION} {version_of(path)}"
    if known.get(name, [""])[0] != version:
        known[name] = [version, *_by_folder(mbox, path)]
    return [Label(mbox, folder) for folder in known[name][1:]]


def _by_folder(mbox: Mbox, path: Path) -> dict[str, _Spans]:
    version = version_of(path)
    if path not in _scans or _scans[path][0] != version:
        _scans[path] = version, _scan(mbox, path)
    return _scans[path][1]


def _scan(mbox: Mbox, path: Path) -> dict[str, _Spans]:
    messages = []
    for key, message in mbox.scan(path):
        written = _LABELS.search(header_of(message.head))
        messages.append((key, message.span, labels_in(written[1]) if written else ()))
    counts = Counter(label for _, _, labels in messages for label in labels)
    vocabulary = LabelMeanings(counts)
    folders: defaultdict[str, _Spans] = defaultdict(dict)
    for key, span, labels in messages if counts else ():
        for folder in vocabulary.folders(labels):
            folders[folder][key] = span
    return dict(sorted(folders.items()))
