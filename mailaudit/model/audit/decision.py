"""From where a message seems to belong, to the chances that it is misfiled or a stray."""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import softmax

from mailaudit.model import weights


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


# The names of the columns of Signs.matrix().
COLUMNS = (*(sign.name for sign in fields(Signs)), "constant")


def chances(signs: Signs, handicap: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """That each message is misfiled, and that it is a stray. handicap lowers the log odds of both."""
    by_verdict = [[row[name] for name in COLUMNS] for row in (weights.FITTED.misfiled, weights.FITTED.stray)]
    odds = signs.matrix() @ np.array(by_verdict).T - handicap
    _, misfiled, stray = softmax(np.column_stack([np.zeros(len(odds)), odds]), axis=1).T
    return misfiled, stray
