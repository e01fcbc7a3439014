"""Apple's Notes keeps its notes as messages in an account's folder. They are no mail, and are never read."""

import re
from dataclasses import replace

from mailaudit.folders.folder import Folder, Listing
from mailaudit.folders.names import folded, levels_of
from mailaudit.sources.base import Source

_NAMES = ("notes", "note", "notas", "notizen", "notities")
_MARK = re.compile(rb"(?im)^X-Uniform-Type-Identifier:\s*com\.apple\.mail-note")


def without_notes(source: Source, folder: Folder, listing: Listing) -> Listing:
    """The name alone does not tell: the owner may file mail there."""
    if not listing.keys or folded(levels_of(folder.path)[0]) not in _NAMES:
        return listing
    notes = {key for key, header in source.headers(folder, listing.uidvalidity, listing.keys) if _MARK.search(header)}
    return replace(listing, keys=[key for key in listing.keys if key not in notes], no_mail=frozenset(notes))
