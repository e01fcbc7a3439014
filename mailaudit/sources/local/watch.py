"""Waiting for changes to mail on disk, by the system's file events."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from mailaudit.sources.outline import LOOK_SECONDS

log = logging.getLogger(__name__)

# Events are gathered until none has come for a step, so that a drag is seen whole.
STEP_MS, LONGEST_GATHERING_MS = 500, 10_000
# However busy the directory is, looking at it takes no more than a tenth of the time.
REST_PER_LOOK = 10

# It names every file that has changed.
logging.getLogger("watchfiles").setLevel(logging.ERROR)


def disk_changes(
    root: Path, look: Callable[[], dict[str, object] | None], stop: threading.Event, every: float = LOOK_SECONDS
) -> Iterator[None]:
    """Yields at first, and whenever the outline that `look` gives has changed.

    It also looks every so many seconds, since a network drive sends no events.
    """
    seen, due = None, 0.0
    for has_events in _file_events(root, stop, every):
        if has_events or time.monotonic() >= due:
            began, before, seen = time.monotonic(), seen, look()
            took = time.monotonic() - began
            # A file that has only just changed has no token.
            due = began + (0 if seen and "" in seen.values() else every)
            if seen != before:
                yield
            stop.wait(min(every, REST_PER_LOOK * took))


def _file_events(root: Path, stop: threading.Event, every: float) -> Iterator[bool]:
    """At each step, whether there were any."""
    while not stop.is_set():
        try:
            # A file is often replaced, and then only its directory tells.
            for events in watchfiles.watch(
                root if root.is_dir() else root.parent,
                recursive=root.is_dir(),
                watch_filter=None,
                step=STEP_MS,
                debounce=LONGEST_GATHERING_MS,
                rust_timeout=STEP_MS,
                yield_on_timeout=True,
                stop_event=stop,
                force_polling=False,
                poll_delay_ms=int(1000 * every),
                ignore_permission_denied=True,
            ):
                yield bool(events)
        except (OSError, RuntimeError, UnicodeError) as error:
            # The drive is away, or the system allows no more watches.
            log.debug("No file events for %s: %s", root, type(error).__name__)
            yield True
            stop.wait(every)
