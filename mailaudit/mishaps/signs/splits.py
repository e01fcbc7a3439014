"""Which of a folder's messages are like the few that the owner has taken out of it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.mail.message import Message
from mailaudit.mishaps.signs.likeness import weighed

# A sender or list explains the choice if it covers this share of it, and by chance would do so this rarely.
COVERS, BY_CHANCE = 0.9, 1e-3
ROUNDS = 5
# Otherwise the folder must fall into two parts, with at least this share of the chosen in the smaller.
LARGEST_PART = 0.8
MARGIN = 0.03


def like_these(chosen: Sequence[Message], rest: Sequence[Message]) -> tuple[np.ndarray, str]:
    """By message of the rest, whether it is of their kind; and the sender or list, if that tells it."""
    [(origin, count)] = Counter(message.envelope.origin for message in chosen).most_common(1)
    same = np.array([message.envelope.origin == origin for message in rest], bool)
    if (
        origin
        and count >= COVERS * len(chosen)
        and ((same.sum() + count) / (len(rest) + len(chosen))) ** count < BY_CHANCE
    ):
        return same, origin
    rows = sp.vstack(weighed(chosen, rest), format="csr")
    inside = is_chosen = np.arange(rows.shape[0]) < len(chosen)
    for _ in range(ROUNDS):
        lean = _cosine_to(rows, inside) - _cosine_to(rows, ~inside)
        inside = is_chosen | (lean > 0)
    if (
        np.mean(lean[is_chosen] > 0) < COVERS
        or inside.mean() > LARGEST_PART
        or inside.mean() ** len(chosen) > BY_CHANCE
    ):
        return np.zeros(len(rest), bool), ""
    return lean[~is_chosen] > MARGIN, ""


def _cosine_to(rows: sp.csr_array, group: np.ndarray) -> np.ndarray:
    """Of each row to the group's centre, which a member has no part in."""
    total = rows.T @ group.astype(np.float32)
    products = rows @ total
    return (products - group) / np.sqrt(np.maximum(total @ total - group * (2 * products - 1), 1e-9))
