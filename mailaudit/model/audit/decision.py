"""From where a message seems to belong, to the chances that it is misfiled or a stray."""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import softmax


@dataclass(frozen=True)
class Signs:
    """One number of each kind for each message."""

    doubt: np.ndarray  # -log of its own folder's probability
    slip: np.ndarray  # log of the chance that a slip from where it seems to belong ends in this folder
    catch: np.ndarray  # log of the chance that mail without a home ends in this folder
    spread: np.ndarray  # the entropy of where it seems to belong
    unrest: np.ndarray  # its nearest neighbours' doubt: strays of one kind are all out of place
    disorder: np.ndarray  # log of the share of its folder's mail that seems to belong elsewhere
    habit: np.ndarray  # log of the share of mail like this that the owner puts in this folder
    strangeness: np.ndarray  # how much less its folder knows its words than those of its other mail, for this mailbox

    def matrix(self) -> np.ndarray:
        return np.column_stack([*(getattr(self, sign.name) for sign in fields(self)), np.ones(len(self.doubt))])


# The log odds of "misfiled" and of "stray" against "in place": a weight for each sign, then a constant.
# tests/benchmarks/fit_decision.py prints them.
WEIGHTS = np.array(
    [
        [0.71, 0.37, 0.47, -0.39, -0.17, -0.43, -0.34, 1.03, -4.76],
        [0.42, -0.57, 1.46, 1.08, 1.11, -0.93, -0.26, 1.54, -7.05],
    ]
)


def chances(signs: Signs, handicap: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """That each message is misfiled, and that it is a stray. handicap lowers the log odds of both."""
    odds = signs.matrix() @ WEIGHTS.T - handicap
    _, misfiled, stray = softmax(np.column_stack([np.zeros(len(odds)), odds]), axis=1).T
    return misfiled, stray
