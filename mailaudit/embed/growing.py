"""Arrays that take additions without being copied, so that learning a message costs the same in any mailbox."""

from typing import NamedTuple

import numpy as np

SPARE_ROWS = 4096
# Additions join the rest of a table once they are so many, and this share of it.
FEWEST_MERGED, MERGED_SHARE = 4096, 1 / 32


class GrowingArray:
    """The array that it starts from is never written to."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self._room = array, array[:0]

    def extended(self, rows: np.ndarray, at: int | None = None) -> np.ndarray:
        """at: they replace the rows from there on."""
        at = len(self.array) if at is None else at
        if (end := at + len(rows)) > len(self._room):
            self._room = np.empty((end + SPARE_ROWS, *self.array.shape[1:]), self.array.dtype)
            self._room[:at] = self.array[:at]
        if len(rows):
            self._room[at:end] = rows
        self.array = self._room[:end]
        return self.array


class _Sorted(NamedTuple):
    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> "_Sorted":
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], values[order].astype(np.int32))

    def joined(self, other: "_Sorted") -> "_Sorted":
        at = self.keys.searchsorted(other.keys)
        return _Sorted(np.insert(self.keys, at, other.keys), np.insert(self.values, at, other.values))

    def only(self, at: np.ndarray | slice) -> "_Sorted":
        return _Sorted(self.keys[at], self.values[at])


class SortedTable:
    """Whole numbers in the order of their keys, which may repeat. The latest additions are sorted apart."""

    def __init__(self, keys: np.ndarray, values: np.ndarray, missing: int) -> None:
        self._settled, self._missing = _Sorted.of(keys, values), missing
        self._added = self._settled.only(slice(0))
        self._places: np.ndarray | None = None  # of the additions among all, once they are asked for

    def __len__(self) -> int:
        return len(self._settled.keys) + len(self._added.keys)

    def add(self, keys: np.ndarray, values: np.ndarray) -> None:
        if not len(keys):
            return
        added = self._added.joined(_Sorted.of(keys, values))
        if len(added.keys) > max(FEWEST_MERGED, MERGED_SHARE * len(self)):
            self._settled, added = self._settled.joined(added), added.only(slice(0))
        self._added, self._places = added, None

    def remove(self, values: np.ndarray) -> None:
        if len(values):
            self._settled, added = (part.only(~np.isin(part.values, values)) for part in (self._settled, self._added))
            self._added, self._places = added, None

    def find(self, keys: np.ndarray) -> np.ndarray:
        """A value for each."""
        found = np.full(len(keys), self._missing, np.int32)
        for part in (self._settled, self._added):
            if len(part.keys):
                at = np.minimum(part.keys.searchsorted(keys), len(part.keys) - 1)
                found = np.where(part.keys[at] == keys, part.values[at], found)
        return found

    def count_below(self, keys: np.ndarray) -> np.ndarray:
        return self._settled.keys.searchsorted(keys) + self._added.keys.searchsorted(keys)

    def values_at(self, places: np.ndarray) -> np.ndarray:
        """places: in the order of all keys. They may lie outside it."""
        if self._places is None:
            settled_before = np.append(self._settled.keys.searchsorted(self._added.keys), len(self))
            self._places = settled_before + np.arange(len(settled_before))
        found, is_inside = np.full(places.shape, self._missing, np.int32), (places >= 0) & (places < len(self))
        before = self._places.searchsorted(places)
        is_added = is_inside & (self._places.take(before, mode="clip") == places)
        is_settled = is_inside & ~is_added
        found[is_added] = self._added.values[before[is_added]]
        found[is_settled] = self._settled.values[(places - before)[is_settled]]
        return found
