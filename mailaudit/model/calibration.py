"""From the signs about a message's best topic, to the chance that it is right, and that no topic is."""

from collections.abc import Mapping

import numpy as np

from mailaudit.model import weights

OUTCOMES = ("right", "another topic", "no topic")


def calibrated(signs: Mapping[str, np.ndarray]) -> np.ndarray:
    """(messages, OUTCOMES), by multinomial logistic regression."""
    fitted = weights.FITTED.calibration
    scores = sum((sign[:, None] * fitted[name] for name, sign in signs.items() if name in fitted), fitted["constant"])
    shares = np.exp(scores - np.max(scores, axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
