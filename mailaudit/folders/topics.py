"""Topics: a folder, or the folders that hold one subject year by year."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from mailaudit.folders.names import is_archive, split_period, without_root
from mailaudit.mail.terms import terms


@dataclass(frozen=True)
class Topic:
    stem: tuple[str, ...]  # the path without dates
    folders: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.folder_for(None)

    def folder_for(self, dated: int | None) -> str:
        """The folder of that year; failing that one without a year; failing that the nearest, or the latest."""
        if len(self.folders) == 1:
            return self.folders[0]
        year = dated or 9999

        def distance(path: str) -> tuple[float, bool]:
            years = split_period(path)[1]
            apart = max(min(years) - year, year - max(years), 0) if years else 0.5
            return apart, is_archive(without_root(path).split("/")[0])

        return min(reversed(self.folders), key=distance)


def group_into_topics(paths: Iterable[str]) -> list[Topic]:
    """In the order of a folder list. 2023/Acme, Archive/Acme and Acme 2024 are one topic."""
    folders = defaultdict(list)
    for path in sorted(paths):
        stem = split_period(path)[0]
        folders[tuple(dropwhile(is_archive, stem)) or (path,)].append(path)
    return [Topic(stem, tuple(folders[stem])) for stem in sorted(folders)]


def ancestors(topics: Sequence[Topic]) -> list[tuple[int, int]]:
    """(topic, a topic above it) pairs."""
    by_stem = {topic.stem: at for at, topic in enumerate(topics)}
    above = (
        (at, by_stem.get(topic.stem[:depth])) for at, topic in enumerate(topics) for depth in range(1, len(topic.stem))
    )
    return [(at, parent) for at, parent in above if parent is not None]


def telling_words(names: Sequence[str]) -> list[tuple[str, int, float]]:
    """(word, which name, its share of that name), without the words that many names have."""
    words = [set(terms(name)) for name in names]
    uses = Counter(word for name in words for word in name)
    telling = ([word for word in name if uses[word] <= max(3, len(names) // 5)] for name in words)
    return [(word, at, 1 / len(name)) for at, name in enumerate(telling) for word in name]
