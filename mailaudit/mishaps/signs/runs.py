"""Where a regular sender's mail has stopped going to its usual place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

# A sender is regular if so many of its messages before a run, of at most so many looked at, went to one topic.
USUAL_LEAST, USUAL_MOST, USUAL_SHARE = 12, 40, 0.94


@dataclass(frozen=True)
class Run:
    """Messages in a row that lie in one place, which is not the usual one."""

    members: range
    home: int
    at_home: int  # of the messages before it
    looked_at: int

    @property
    def goes_on(self) -> bool:
        return self.members.start == 0


def usual_topic(places: Sequence[int]) -> tuple[int, int, int] | None:
    """(topic, its messages, those looked at). places: the newest first; only a topic is above 0."""
    looked_at = places[:USUAL_MOST]
    for home, count in Counter(looked_at).most_common(1):
        if home > 0 and count >= max(USUAL_LEAST, USUAL_SHARE * len(looked_at)):
            return home, count, len(looked_at)
    return None


def runs_astray(places: Sequence[int]) -> Iterator[Run]:
    """places: as above."""
    start = 0
    for place, run in groupby(places):
        stop = start + len(list(run))
        if (usual := usual_topic(places[stop:])) and usual[0] != place:
            yield Run(range(start, stop), *usual)
        start = stop
