"""What has gone into and out of the trash, the junk folder and the excluded ones since the last sync.

Their mail is not read, so only their counts tell that a message has come from one of them, or gone to one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mailaudit.config import Account, Role
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import system_use
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import KEEP_COPIED_SECONDS, LocationChange
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import FolderCounts, TrafficCounts

# Whatever the clocks say, mail that the server had this long before the last sync has not just been delivered.
OLD_SECONDS = 86400


@dataclass(frozen=True)
class _Flow:
    """Of one folder that has changed."""

    is_excluded: bool
    gained: int
    lost: int


class Traffic:
    def __init__(
        self, listings: Listings, store: AccountStore, account: Account, listed: Sequence[Folder], now: float
    ) -> None:
        """Before any folder is listed, so that a move during this sync also shows in the next."""
        self._listings, self._store, self._account = listings, store, account
        self._folders = [
            folder for folder in listed if account.excludes(folder.path) or system_use(folder) in ("trash", "junk")
        ]
        self._before = store.records.get(TrafficCounts)
        self._before.at = self._before.at or now
        self._inboxes = {
            folder.path: folder
            for folder in listed
            if system_use(folder) == "inbox" or account.role_of(folder.path) == Role.INBOX
        }
        self._next = TrafficCounts(now, self._count(), excluded_gained=self._before.excluded_gained)
        for path, inbox in self._inboxes.items():
            if status := listings.status(inbox):
                self._next.inboxes[path] = (status.mark, status.uidnext)
        self._flows: list[_Flow] = []

    @property
    def since(self) -> float:
        """When the sync before this one began."""
        return self._before.at

    def measure(self) -> None:
        """After the other folders were read, and only if mail has come or gone there."""
        departures, arrivals = self._store.mirror.location_changes()
        if departures or arrivals:
            for folder in self._folders:
                self._listings.forget(folder)
        counts, before = self._count(), self._before.unread_folders
        if before is not None:
            flows = (self._flow(path, before.get(path), now) for path, now in counts.items())
            self._flows = list(filter(None, flows))
            # The mail of a folder that is gone may be anywhere.
            gone = (then for path, then in before.items() if path not in counts)
            self._flows += [_Flow(False, 0, then.messages) for then in gone if then.messages]
        if self._excluded_have_gained():
            self._next.excluded_gained = self._next.at
        # A client may copy first. What has only just left may also be on its way to a folder that is read, so it waits.
        if departures:
            follows_a_copy = self.since - self._before.excluded_gained < KEEP_COPIED_SECONDS
            self._next.originals_since = self._before.originals_since or self.since * follows_a_copy

    def remember(self) -> None:
        """In the transaction that records what came and went."""
        self._store.records.put(self._next)

    def excluded_since(self) -> float | None:
        """Mail that has vanished since that time may be in an excluded folder now."""
        waiting = self._before.originals_since
        if self._excluded_have_gained():
            return 0 if any(flow.lost and not flow.is_excluded for flow in self._flows) else waiting or self.since
        return waiting if waiting and not self._next.originals_since else None

    def undelivered(self, arrivals: Sequence[LocationChange]) -> dict[LocationChange, str]:
        """Of the arrivals in an inbox: "rescued" if the owner brought it, "doubtful" if they may have, or "old"."""
        folders, since = self._store.folders.ever(), self._before.at
        came = [change for change in arrivals if folders[change.folder].folder.path in self._inboxes]
        lost = sum(flow.lost for flow in self._flows)
        passed_through = sum(min(flow.gained, flow.lost) for flow in self._flows)
        found = {change: "old" for change in came if self._was_there(change)}
        # A message keeps its time of delivery when it is moved.
        earlier = [
            change
            for change in came
            if change not in found and (not change.is_new or (change.received or since) < since)
        ]
        later = [change for change in came if change not in found and change not in earlier]
        for change in earlier:
            if self._flows:
                found[change] = "rescued" if len(earlier) <= lost else "doubtful"
            elif self._account.host and (change.received or since) < since - OLD_SECONDS:
                found[change] = "doubtful"
        if passed_through:
            found |= dict.fromkeys(later, "rescued" if len(later) == passed_through else "doubtful")
        return found

    def _excluded_have_gained(self) -> bool:
        return any(flow.is_excluded and flow.gained for flow in self._flows)

    def _was_there(self, arrival: LocationChange) -> bool:
        """It has slid into the server's window, or is no longer marked as deleted."""
        inbox = self._store.folders.ever()[arrival.folder]
        mark, uidnext = self._before.inboxes.get(inbox.folder.path, ("", 0))
        keys = self._store.mirror.keys_of(arrival.message, arrival.folder) if uidnext else []
        return mark == inbox.status.mark and bool(keys) and all(int(key) < uidnext for key in keys)

    def _count(self) -> dict[str, FolderCounts]:
        counts = {}
        for folder in self._folders:
            if status := self._listings.status(folder):
                then = (self._before.unread_folders or {}).get(folder.path)
                if self._account.host:
                    messages = status.messages
                elif then and status.token and status.token == then.token:
                    messages = then.messages
                else:
                    messages = len(listing.keys) if (listing := self._listings.listing(folder)) else 0
                counts[folder.path] = FolderCounts(status.token, status.mark, status.uidnext, messages)
        return counts

    def _flow(self, path: str, then: FolderCounts | None, now: FolderCounts) -> _Flow | None:
        is_excluded = self._account.excludes(path)
        if not then or then.mark != now.mark:
            return _Flow(is_excluded, now.messages, then.messages if then else 0) if then or now.messages else None
        growth = now.messages - then.messages
        if now.uidnext:
            gained = now.uidnext - then.uidnext
        elif then.token and now.token:
            # Where a Maildir has changed and is as large as before, one may have come and one gone.
            gained = max(growth, int(not growth and now.token != then.token))
        else:
            gained = max(growth, 0)
        return (
            _Flow(is_excluded, gained, max(gained - growth, 0)) if gained or growth or now.token != then.token else None
        )
