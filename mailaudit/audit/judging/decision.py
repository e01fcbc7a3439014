"""From where a message seems to belong, to how much that speaks for each kind of fault."""

from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from mailaudit.model import weights


class Fault(IntEnum):
    SLIP = 0  # of the hand: into the next folder, the one used last, or a busy one
    MIX_UP = 1  # with a folder of like mail or name, or with any other
    THREAD = 2  # either, with the rest of its thread
    STRAY = 3


@dataclass(frozen=True)
class Signs:
    """One number of each kind for each message.

    A thread's length is none of them: a fit would learn that planted threads are short, and excuse every long one.
    """

    doubt: np.ndarray  # -log of its own folder's probability
    elsewhere: np.ndarray  # log of the probability of all other folders
    slip: np.ndarray  # log of the chance that a slip from where it seems to belong ends in this folder
    beside: np.ndarray  # log of the chance that it belongs next to this folder in the list
    used_last: np.ndarray  # log of the chance that this folder was the last one used, other than its home
    mix_up: np.ndarray  # log of the chance that a mix-up of where it seems to belong ends in this folder
    share: np.ndarray  # log of its folder's share of the mail
    smallness: np.ndarray  # of its folder
    spread: np.ndarray  # the entropy of where it seems to belong
    unrest: np.ndarray  # its nearest neighbours' doubt: strays of one kind are all out of place
    closest: np.ndarray  # the cosine of its nearest neighbour
    disorder: np.ndarray  # log of the share of its folder's mail that seems to belong elsewhere
    habit: np.ndarray  # log of the share of mail like this that the owner puts in this folder
    strangeness: np.ndarray  # how much less its folder knows its words than those of its other mail, for this mailbox
    length: np.ndarray  # log of the number of its terms
    # How much its folder was in use around its date, and the likeliest other folder:
    use_in_days: np.ndarray
    use_in_weeks: np.ndarray
    use_in_months: np.ndarray
    rival_use: np.ndarray
    parted: np.ndarray  # the share of its thread that is in other folders
    is_parted: np.ndarray  # whether any is

    def matrix(self) -> np.ndarray:
        return np.column_stack([*(getattr(self, sign.name) for sign in fields(self)), np.ones(len(self.doubt))])


# The names of the columns of Signs.matrix().
COLUMNS = (*(sign.name for sign in fields(Signs)), "constant")


def likelihood_ratios(alone: np.ndarray, together: np.ndarray, in_threads: np.ndarray) -> np.ndarray:
    """(placements, faults): how many times likelier its signs are with that fault than if it is in place.

    alone: the signs of every placement. together: those of the placements in_threads, judged with their threads.
    """
    by_fault = np.array([[weights.FITTED.faults[fault.name.lower()][name] for name in COLUMNS] for fault in Fault])
    ratios = np.exp((alone @ by_fault.T.astype(alone.dtype)).clip(max=30), dtype=float)
    ratios[:, Fault.THREAD] = 0
    ratios[in_threads, Fault.THREAD] = np.exp(
        (together @ by_fault[Fault.THREAD].astype(together.dtype)).clip(max=30), dtype=float
    )
    return ratios
