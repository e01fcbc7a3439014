"""What a sync has done."""

from dataclasses import dataclass, field

from mailaudit.views.plain import counted, one_line
from mailaudit.views.row import Hidden, Row


@dataclass
class Synced(Row):
    account: str
    folders: int = 0
    fetched: int = 0
    recognised: int = 0  # found in a new place without fetching them
    removed: int = 0
    unavailable: int = 0
    postponed: int = 0
    moved: int = 0
    renamed: dict[str, str] = field(default_factory=dict)  # the new path, by the old
    problems: dict[str, str] = field(default_factory=dict)  # by folder
    unforgotten: Hidden[str] = ""  # why excluded mail is still in the files


def describe_sync(synced: Synced) -> str:
    # On disk a moved message is read again, and on a server it is recognised.
    refetched = max(0, synced.moved - synced.recognised)
    changes = {
        "fetched": synced.fetched - refetched,
        "moved": synced.moved,
        "found in a new place": synced.recognised - synced.moved,
        "gone from a folder": synced.removed - synced.moved,
    }
    counts = [f"{number:,} {what}" for what, number in changes.items() if number > 0]
    renames = [f"{old} is now {new}" for old, new in synced.renamed.items()]
    news = ", ".join(counts + (renames if len(renames) <= 3 else [f"{counted(len(renames), 'folder')} renamed"]))
    return one_line(f"{synced.account}: {counted(synced.folders, 'folder')}; {news or 'nothing new'}.")


STALE = "%s This goes by the last sync."
