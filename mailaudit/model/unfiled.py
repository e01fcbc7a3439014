"""What the mail in the inbox and the archives says. It has no label: some belongs in a folder, and some in none.

An owner who is behind leaves mail of every kind, so that says nothing. Mail speaks against filing only as far as its
kind lies unfiled more often than the kinds that have a folder.
"""

import numpy as np

from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.model.tables import EvidenceTables, MessageArrays
from mailaudit.model.ties import NO_KEY, TIES

NEAREST = 20
SAME_TIME_DAYS = 10
LEAST_HOME_SHARE = 0.03
# Between these home shares, a heap turns from one with kinds of its own into one that is like the filed mail.
MIXED_IN = (0.75, 0.95)
# Up to this, a sign is no more than noise.
NEGLIGIBLE = 0.02
SENDER = TIES.index("sender")


class Unfiled:
    def __init__(self, tables: EvidenceTables, is_unfiled: np.ndarray) -> None:
        self._tables, self.rows = tables, is_unfiled
        self._days = np.sort(tables.mail.days[is_unfiled])
        self._senders = np.sort(tables.mail.keys[is_unfiled, SENDER])

    def usual_share(self, days: np.ndarray) -> np.ndarray:
        """Of the mail of that time."""
        left = self._days.searchsorted(days + SAME_TIME_DAYS) - self._days.searchsorted(days - SAME_TIME_DAYS)
        return (left + 0.01) / (left + self._tables.filed_within(days, SAME_TIME_DAYS) + 0.02)

    def home_share(self, filed: Neighbours, unfiled: Neighbours) -> float:
        """How much of it belongs in a folder, by how well it is mixed in with the neighbours of filed mail."""
        is_unfiled, usual, weights = self._together(filed, unfiled)
        seen, expected = (weights * (1 - usual) * is_unfiled).sum(), (weights * usual * ~is_unfiled).sum()
        return float(np.clip((seen + 1) / (expected + 1), LEAST_HOME_SHARE, 1))

    def signs(
        self, mail: MessageArrays, own_rows: np.ndarray, filed: Neighbours, unfiled: Neighbours, home_share: float
    ) -> dict[str, np.ndarray]:
        """filed, unfiled: the neighbours of this mail."""
        is_unfiled, usual, weights = self._together(filed, unfiled)
        is_nearer = (unfiled.rows != ABSENT) & (unfiled.cosines > filed.cosines[:, :1] + 0.02)
        unlikely = -np.log(self.usual_share(self._tables.mail.days[unfiled.rows]).clip(0.05))
        share, senders = self.usual_share(mail.days), mail.keys[:, SENDER]
        left = self._senders.searchsorted(senders, "right") - self._senders.searchsorted(senders)
        left = (left - ((own_rows != ABSENT) & self.rows[own_rows])) * (senders != NO_KEY)
        signs = {
            "unfiled mail is nearer": np.log1p((is_nearer * unlikely).sum(axis=1)),
            "by how much": (unfiled.cosines[:, :3] - filed.cosines[:, :3]).mean(axis=1).clip(0),
            "excess unfiled": ((is_unfiled - usual) * weights).sum(axis=1) / (weights.sum(axis=1) + 0.05),
            "unfiled then": share * bool(len(self._days)),
            "too many near": _too_many(
                (weights * is_unfiled).sum(axis=1), home_share * (weights * _odds(usual) * ~is_unfiled).sum(axis=1)
            ),
            "too many of the sender": _too_many(
                left, home_share * _odds(share) * self._tables.count_tied("sender", senders)
            ),
        }
        apart = np.full(len(mail), -np.log(home_share) / 2)
        of_the_heap = {"apart": apart, "mixed in": np.full(len(mail), np.interp(home_share, MIXED_IN, (0, 1)))}
        return signs | {f"{name}, if apart": sign * apart for name, sign in signs.items()} | of_the_heap

    def _together(self, filed: Neighbours, unfiled: Neighbours) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the nearest of either kind: whether it is unfiled, how usual that was in its time, and its weight."""
        rows, cosines = (np.hstack(pair) for pair in zip(filed, unfiled, strict=True))
        order = np.argsort(-cosines, axis=1, kind="stable")[:, :NEAREST]
        rows, cosines = np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)
        return (
            order >= filed.rows.shape[1],
            self.usual_share(self._tables.mail.days[rows]),
            cosines**3 * (rows != ABSENT),
        )


def merely_waits(signs: dict[str, np.ndarray]) -> np.ndarray:
    """Whether nothing of its time is filed, and the unfiled mail near it is of such times and just like the filed."""
    return np.max([1 - signs["unfiled then"], signs["excess unfiled"], signs["by how much"]], axis=0) <= NEGLIGIBLE


def _odds(share: np.ndarray) -> np.ndarray:
    return share / (1.05 - share)


def _too_many(unfiled: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """0 unless there are more than a kind with a folder would have."""
    return np.log((unfiled + 0.5) / (expected + 0.5)).clip(0) / 2
