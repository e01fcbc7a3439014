"""Which messages the open folder has: by SEARCH, page by page under UIDONLY, or from what has changed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from imapclient import IMAPClient

from mailaudit.sources.imap import internals

# Ten-digit UIDs: keeps a reply under imaplib's 1 MB.
SEARCH_WINDOW = 50_000
# No search that is sent here finds more, so a longer range is nonsense.
MOST_FOUND = 20 * SEARCH_WINDOW

_ALL = re.compile(rb"(?i) ALL ([\d:,]+)")
_UID = re.compile(rb"(?i)[( ]UID (\d{1,10})\b")
_FLAGS = re.compile(rb"(?i)[( ]FLAGS \(([^)]*)\)")

# Whether each is marked as deleted.
Marks = dict[int, bool]


def search(client: IMAPClient, criteria: str) -> set[int]:
    """The answer may come in several lines, as mox and EIMS send it, in none, or as IMAP4rev2's ranges."""
    plain, extended = internals.uid_search(client, criteria)
    found = {int(uid) for line in plain for uid in line.partition(b"(")[0].split()}
    spans = [span for line in extended if (listed := _ALL.search(line)) for span in spans_of(listed[1])]
    if sum(span.stop - span.start for span in spans) > MOST_FOUND:
        raise OverflowError
    return found.union(*spans)


def windows(exists: int, limit: int | None) -> Iterator[tuple[int, int]]:
    """The first and last sequence number for each search. limit: the most that the server takes in one command."""
    size = min(SEARCH_WINDOW, limit or SEARCH_WINDOW)
    return ((first, min(first + size - 1, exists)) for first in range(1, exists + 1, size))


def pages(client: IMAPClient, limit: int) -> Iterator[Marks]:
    """Newest first, without sequence numbers. A server with a limit gives the newest of a range (RFC 9738, 9394)."""
    modifiers, top = f" (PARTIAL -1:-{limit})" * client.has_capability("PARTIAL"), 1 << 32
    while top > 1:
        found = _marks(client, "1:*" if top >> 32 else f"1:{top - 1}", modifiers)
        # A server may tell of a changed flag at any time, so only the newest are sure to be the page.
        if not (page := sorted(uid for uid in found if uid < top)[-limit:]):
            return
        yield {uid: found[uid] for uid in page}
        top = page[0]


def after_changes(client: IMAPClient, known: Iterable[int], modseq: int) -> Marks:
    """Those that were there and unmarked at that time, brought up to date (RFC 7162).

    Without QRESYNC it still has those that have been expunged since.
    """
    internals.take_untagged(client, "VANISHED")
    changed = _marks(client, "1:*", f" (CHANGEDSINCE {modseq}{' VANISHED' * internals.is_enabled(client, 'QRESYNC')})")
    marks = dict.fromkeys(known, False) | changed
    ordered = sorted(marks)
    for line in internals.take_untagged(client, "VANISHED"):
        for span in spans_of(line.split()[-1]):
            for uid in ordered[bisect_left(ordered, span.start) : bisect_right(ordered, span.stop - 1)]:
                marks.pop(uid, None)
    return marks


def spans_of(uid_set: bytes) -> list[range]:
    ends = ([int(end) for end in span.split(b":") if end] for span in uid_set.split(b","))
    return [range(min(span), max(span) + 1) for span in ends if span]


def _marks(client: IMAPClient, uids: str, modifiers: str) -> Marks:
    return {
        int(uid[1]): b"\\deleted" in flags[1].lower().split()
        for line in internals.uid_fetch(client, uids, f"(UID FLAGS){modifiers}")
        if (uid := _UID.search(line)) and (flags := _FLAGS.search(line))
    }
