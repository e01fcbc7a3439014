"""What each format of mail on disk provides."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Protocol

from mailaudit.folders.folder import Key

# Gives a message and its time of arrival, or None if the file has been rewritten since it was listed.
Reader = Callable[[], tuple[bytes, float | None] | None]

# A reader that finds other messages or folders in the same files gets the next number, so that it looks again.
READER_VERSION = 2
# Starts the key of a message that the first releases skipped, cut wrongly or put in another folder.
REVISED = b"//2/"


class MailFormat(Protocol):
    """A module or an object. store: one file or directory in its format."""

    def watched(self, store: Path) -> Iterable[Path | str]:
        """The files and directories of which one changes whenever the store does. Some may be missing."""

    def messages(self, store: Path) -> Mapping[Key, Reader]:
        """Oldest first, without those marked as deleted, under names that outlast a change of flags."""
