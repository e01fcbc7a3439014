"""What can be told of all folders without opening any. It changes whenever mail or a folder is dragged."""

from contextlib import suppress

from mailaudit.config import Account
from mailaudit.errors import FolderError
from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.folders.names import NEVER_FETCHED, TRASH_USES, UNLABELLED, system_use
from mailaudit.sources.base import Source

# With the sync that follows, a drag is noticed within two minutes.
LOOK_SECONDS = 60

# These only repeat what the others show, or change as the owner writes.
_IDLE_USES = {*NEVER_FETCHED, "all", UNLABELLED} - {*TRASH_USES}


def outline(source: Source, account: Account, *, with_inbox: bool = True) -> dict[str, object]:
    """By path. On a server, reading or flagging a message changes nothing in it."""
    listed, skipped = source.folders(), _IDLE_USES | (set() if with_inbox else {"inbox"})
    watched = [folder for folder in listed if system_use(folder) not in skipped and not account.excludes(folder.path)]
    statuses = source.statuses(watched)
    found: dict[str, object] = dict.fromkeys(folder.path for folder in listed)
    for folder in watched:
        if status := statuses.get(folder.name) or _status(source, folder):
            found[folder.path] = (status.mark, status.uidnext, status.messages) if account.host else status.token
    return found


def _status(source: Source, folder: Folder) -> FolderStatus | None:
    with suppress(FolderError):
        return source.status(folder)
    return None
