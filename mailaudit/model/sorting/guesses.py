"""Each message's best topic, and the signs of whether to believe it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from mailaudit.model.evidence import KINDS
from mailaudit.model.ranker import Ranker
from mailaudit.model.sorting.shelf import Seen

# Kinds of evidence: for these also the strongest rival's counts, and for those only the topic's own.
_CONTESTED = ("nearest", "nearest recent", "neighbours", "close neighbours", "thread", "sender", "subject", "circle")
_OWN = ("list", "sender lately", "any lately", "size", "name in subject", "name in text")
_OF_TERMS = ("terms", "telling terms", "term odds", "usual text", "usual subject", "usual people")


@dataclass(frozen=True)
class Guesses:
    topics: np.ndarray
    chances: np.ndarray  # if it belongs in one of the folders
    signs: np.ndarray  # the first two are from the chance
    familiarity: (
        np.ndarray
    )  # (messages, 2): how close it is to its topic, and how much closer to filed mail than to the heap

    @classmethod
    def of(cls, seen: Seen, ranker: Ranker) -> "Guesses":
        evidence, chances = seen.evidence, ranker.probabilities(seen.evidence)
        best = np.arange(len(chances)), chances.argmax(axis=1)
        features = evidence.features[:, :, [KINDS.index(kind) for kind in (*_CONTESTED, *_OWN, *_OF_TERMS)]]
        own = features[best]
        features[best] = 0
        odds, (to_filed, to_heap) = logit(chances[best].clip(1e-4, 1 - 1e-5)), np.hsplit(seen.closeness, 2)
        rivals, lead = features[:, :, : len(_CONTESTED)].max(axis=1), to_filed - to_heap
        signs = np.column_stack([odds, np.minimum(odds, 3), own, rivals, seen.closeness, lead])
        return cls(evidence.topics[best], chances[best], signs, np.column_stack([own[:, 0] / 3, lead[:, -1]]))

    @classmethod
    def joined(cls, parts: list["Guesses"]) -> "Guesses":
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)))
