"""The points at which a sync lets an upgrade work on the mailbox."""

from mailaudit.folders.folder import Folder


class SyncHooks:
    """These do nothing."""

    def after_listing(self, listed: list[Folder]) -> None:
        pass

    def was_overlooked(self, folder: Folder) -> bool:
        """Whether a folder that is new to the store was there all along."""
        return False

    def before_fetching(self) -> None:
        pass

    def after_fetching(self, *, complete: bool) -> None:
        """Before what came and went is taken for the owner's doing. complete: every folder was read."""

    def when_up_to_date(self) -> None:
        pass
