"""The last audit's beliefs, so that the evidence is gathered again only where it may have changed."""

from collections.abc import Mapping

import numpy as np

from mailaudit.detect.beliefs import Beliefs, Trial, believe
from mailaudit.detect.ranker import Ranker
from mailaudit.detect.survey import Survey

# Anything near to being a finding is always judged afresh.
DOUBTED_BELOW = 0.1


class Recollection:
    """Stands in for `believe`. keys: by placement, a number that is the same from one audit to the next."""

    def __init__(self, survey: Survey, keys: np.ndarray, last: Mapping[str, np.ndarray] | None) -> None:
        self._keys, self._last = keys, last
        # It changes when a neighbour comes, goes or is refiled, and when anything in the thread does.
        marks = np.bincount(survey.rows, survey.weights * np.sqrt(survey.labels + 2), len(survey.mail))
        near = (marks[survey.neighbours.rows] * survey.neighbours.cosines.clip(0)).sum(axis=1)
        self._surroundings = (near + np.bincount(survey.mail.threads, marks)[survey.mail.threads])[survey.rows]
        self.arrays: dict[str, np.ndarray] = {}

    def __call__(self, survey: Survey, trial: Trial, ranker: Ranker) -> Beliefs:
        now = {"keys": self._keys[trial.placements], "surroundings": self._surroundings[trial.placements]}
        if self._last is None or f"{trial.name} keys" not in self._last:
            beliefs = believe(survey, trial, ranker)
        else:
            last = {name.removeprefix(f"{trial.name} "): array for name, array in self._last.items()}
            order = np.argsort(last["keys"])
            at = order[np.searchsorted(last["keys"], now["keys"], sorter=order).clip(max=len(order) - 1)]
            beliefs = Beliefs(last["topics"][at], last["chances"][at], last["familiarity"][at])
            changed = (last["keys"][at] != now["keys"]) | (
                np.abs(last["surroundings"][at] - now["surroundings"]) > 1e-6
            )
            if len(stale := np.flatnonzero(changed | (beliefs.chances[:, 0] < DOUBTED_BELOW))):
                for name, fresh in vars(believe(survey, trial.only(stale), ranker)).items():
                    getattr(beliefs, name)[stale] = fresh
        self.arrays |= {f"{trial.name} {name}": array for name, array in (now | vars(beliefs)).items()}
        return beliefs
