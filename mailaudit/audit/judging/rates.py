"""How often this owner makes each kind of fault, from the mailbox itself and from the owner's answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from mailaudit.audit.judging.decision import Fault

# Before its own mail is counted, an account is taken to have had so many faults in so many messages.
PRIOR_MISFILED, PRIOR_STRAYS, PRIOR_MESSAGES = 1.0, 0.5, 150
# The usual shares of slips, mix-ups and threads, and how many misfiles they are worth.
USUAL_SHARES, PRIOR_SHARES = np.array([0.4, 0.5, 0.1]), 10
ROUNDS = 30
# An answer says no more about a surer finding than about one this sure.
SUREST = 0.98
# An owner may move what is right and ignore the rest, so answers can lower the odds much, but raise them little.
SHIFTS = np.linspace(-8, 0.5, 171)


@dataclass(frozen=True)
class Feedback:
    kept: np.ndarray | bool = False  # by placement: it is right whatever the model says
    accepted: int = 0  # faults that the owner has put right
    shift: float = 0.0  # of all log odds; see `shift_for`


def chances(ratios: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """(placements, faults)"""
    odds = ratios * rates
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def own_rates(ratios: np.ndarray, thread_sizes: np.ndarray, accepted: int = 0) -> np.ndarray:
    """By fault, the number for each message that explains the mailbox best. A thread counts once."""
    rates = np.append(USUAL_SHARES * PRIOR_MISFILED, PRIOR_STRAYS) / PRIOR_MESSAGES
    counted = ratios.copy()
    counted[:, Fault.THREAD] /= thread_sizes
    for _ in range(ROUNDS):
        *misfiles, strays = (1 / (1 + ratios @ rates)) @ counted * rates
        shares = (misfiles + PRIOR_SHARES * USUAL_SHARES) / (sum(misfiles) + PRIOR_SHARES)
        counts = np.append(shares * (sum(misfiles) + accepted + PRIOR_MISFILED), strays + PRIOR_STRAYS)
        rates = counts / (len(ratios) + PRIOR_MESSAGES)
    return rates


def shift_for(stated: Sequence[float], shifted_by: Sequence[float], accepted: Sequence[bool]) -> float:
    """What to add to the log odds, so that findings are accepted as often as they claim.

    By answered finding: its confidence, the shift that was already part of that, and the answer.
    """
    odds = np.minimum(logit(np.clip(stated, 1e-6, 1 - 1e-9)) - np.array(shifted_by), logit(SUREST))
    likelihood = np.log(expit((odds + SHIFTS[:, None]) * np.where(accepted, 1, -1))).sum(axis=1)
    return round(float(SHIFTS[np.argmax(likelihood - SHIFTS**2 / 2)]), 2)
