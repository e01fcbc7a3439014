"""Columns that grow at their end."""

from collections.abc import Mapping
from typing import Any

import numpy as np


class Table:
    def __init__(self, **columns: np.ndarray) -> None:
        self._columns, self._count = columns, len(next(iter(columns.values())))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, name: str) -> np.ndarray:
        """A view, good until the next append."""
        return self._columns[name][: self._count]

    def append(self, **values: Any) -> int:
        """Returns the new row. Columns that are not named get zeros."""
        row = self._count
        for name, column in self._columns.items():
            if row == len(column):
                spare = np.zeros((row // 4 + 64, *column.shape[1:]), column.dtype)
                column = self._columns[name] = np.concatenate([column, spare])
            column[row] = values.get(name, 0)
        self._count += 1
        return row

    def only(self, rows: np.ndarray) -> "Table":
        return Table(**{name: self[name][rows] for name in self._columns})

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.{name}": self[name].copy() for name in self._columns}

    @classmethod
    def restored(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Table":
        return cls(
            **{
                name.partition(".")[2]: np.array(array)
                for name, array in arrays.items()
                if name.startswith(f"{prefix}.")
            }
        )
