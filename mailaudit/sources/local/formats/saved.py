"""One message in a file with something around it: Outlook's, MH's with an envelope line, or packed."""

from functools import partial
from pathlib import Path

from mailaudit.folders.folder import Key
from mailaudit.sources.local.formats import eml
from mailaudit.sources.local.formats.base import REVISED, Reader

watched = eml.watched


def messages(store: Path) -> dict[Key, Reader]:
    return {REVISED + eml.key_of(store): partial(eml.read, store)}
