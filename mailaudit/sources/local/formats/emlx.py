"""One message of Apple Mail's."""

from functools import partial
from pathlib import Path

from mailaudit.folders.folder import Key
from mailaudit.sources.local import apple
from mailaudit.sources.local.formats import eml
from mailaudit.sources.local.formats.base import REVISED, Reader

watched = eml.watched


def messages(store: Path) -> dict[Key, Reader]:
    properties = apple.properties_of(store)
    return {} if properties.deleted else {REVISED + eml.key_of(store): partial(_read, store, properties.received)}


def _read(path: Path, received: float | None) -> tuple[bytes, float]:
    raw, modified = eml.read(path)
    return raw, received or modified
