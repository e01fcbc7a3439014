"""Rows of different lengths, laid end to end in one array."""

import numpy as np
import scipy.sparse as sp


def cells_of(bounds: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray]:
    """Where these rows' cells are, and the bounds of the rows among those cells. Row i is bounds[i] : bounds[i + 1]."""
    starts, stops = bounds[rows], bounds[rows + 1]
    own = bounds_of(stops - starts)
    if len(rows) and np.array_equal(starts[1:], stops[:-1]):
        return slice(starts[0], stops[-1]), own
    return np.repeat(starts - own[:-1], stops - starts) + np.arange(own[-1]), own


def bounds_of(lengths: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


def in_blocks(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def narrowed(matrix: sp.csr_array) -> tuple[sp.csr_array, np.ndarray]:
    """With only the columns that it uses, and which those are. SciPy's products take time for every column."""
    used, columns = np.unique(matrix.indices, return_inverse=True)
    return sp.csr_array((matrix.data, columns.astype(np.int32), matrix.indptr), (matrix.shape[0], len(used))), used


def in_columns(matrix: sp.csr_array, columns: np.ndarray) -> sp.csr_array:
    """As matrix[:, columns], in time for its cells alone. columns: in order. Cells of other columns stay as zeros."""
    at = columns.searchsorted(matrix.indices).clip(max=len(columns) - 1)
    cells = (matrix.data * (columns[at] == matrix.indices), at, matrix.indptr)
    return sp.csr_array(cells, (matrix.shape[0], len(columns)))
