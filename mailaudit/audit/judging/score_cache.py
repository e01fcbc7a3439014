"""The last audit's scores, so that the evidence is gathered again only where it may have changed."""

from collections.abc import Mapping

import numpy as np

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import Holdout, TopicScores, score_topics
from mailaudit.model.ranker import Ranker

# Raise it when TopicScores would come out differently.
LAYOUT = 3
# What had this chance of being out of place is always judged afresh.
DOUBTED_FROM = 0.01
# The rest is, once its topic's share of its neighbours' votes has changed by this much, or anything in its thread has.
SUPPORT_CHANGE = 0.04
_DOUBTED = "doubted"


class ScoreCache:
    """Stands in for `score_topics`. keys: by placement, a number that is the same from one audit to the next."""

    def __init__(self, corpus: Corpus, keys: np.ndarray, last: Mapping[str, np.ndarray] | None) -> None:
        self._keys, self._last, self._support = keys, last, _support(corpus)
        marks, threads = corpus.weights * np.sqrt(corpus.labels + 2), corpus.mail.threads[corpus.rows]
        self._thread = np.bincount(threads, marks)[threads].astype(np.float32)
        self.arrays: dict[str, np.ndarray] = {}

    def __call__(self, corpus: Corpus, holdout: Holdout, ranker: Ranker) -> TopicScores:
        chosen = holdout.placements
        now = {"keys": self._keys[chosen], "thread": self._thread[chosen], "support": self._support[chosen]}
        if self._last is None or f"{holdout.name} keys" not in self._last:
            scores = score_topics(corpus, holdout, ranker)
        else:
            last = {name.removeprefix(f"{holdout.name} "): array for name, array in self._last.items()}
            order = np.argsort(last["keys"], kind="stable")
            at = order[np.searchsorted(last["keys"][order], now["keys"]).clip(max=len(order) - 1)]
            scores = TopicScores(last["topics"][at], last["chances"][at], last["familiarity"][at], last["use"][at])
            is_stale = (last["keys"][at] != now["keys"]) | (last["thread"][at] != now["thread"])
            is_stale |= (np.abs(last["support"][at] - now["support"]) > SUPPORT_CHANGE) | np.isin(
                now["keys"], last[_DOUBTED]
            )
            # Small changes add up.
            now["support"] = np.where(is_stale, now["support"], last["support"][at])
            if len(stale := np.flatnonzero(is_stale)):
                for name, fresh in vars(score_topics(corpus, holdout.only(stale), ranker)).items():
                    getattr(scores, name)[stale] = fresh
        self.arrays |= {f"{holdout.name} {name}": array for name, array in (now | vars(scores)).items()}
        return scores

    def note_doubts(self, out_of_place: np.ndarray) -> None:
        self.arrays[_DOUBTED] = self._keys[out_of_place >= DOUBTED_FROM]


def _support(corpus: Corpus) -> np.ndarray:
    topic_of, votes = np.full(len(corpus.mail) + 1, -1, np.int32), np.zeros(len(corpus.mail) + 1, np.float32)
    topic_of[corpus.rows], votes[corpus.rows] = corpus.labels, corpus.weights

    def share(block: np.ndarray) -> np.ndarray:
        near, cosines = (part[corpus.rows[block]] for part in corpus.neighbours)
        weights = np.square(np.square(cosines.clip(0))) * votes[near]
        return (weights * (topic_of[near] == corpus.labels[block, None])).sum(axis=1) / (weights.sum(axis=1) + 1e-6)

    return np.concatenate(on_all_cores(share, in_blocks(np.arange(len(corpus.rows)), ROWS_AT_ONCE)))
