"""One account's model. It is asked where mail belongs, and it learns where mail was put."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy.sparse as sp
from scipy.special import logit, softmax

from mailaudit.embed.nearest import ABSENT, Neighbours, merged
from mailaudit.embed.recipe import MAIL
from mailaudit.model import answers, unfiled
from mailaudit.model.answers import Described
from mailaudit.model.calibration import calibrated
from mailaudit.model.evidence import KINDS, Evidence, Queries, gather
from mailaudit.model.ranker import Ranker
from mailaudit.model.reasons import ALIKE_FROM
from mailaudit.model.record import ANSWER, Record
from mailaudit.model.suggestion import LEAVE, RunningScore
from mailaudit.model.svm import Svm
from mailaudit.model.tables import EvidenceTables, MessageArrays, membership
from mailaudit.model.ties import TIES
from mailaudit.model.unfiled import Unfiled

# A topic's score is so many times the log of the ranker's chance, and so many times the SVM's margin.
RANKER_WEIGHT, SVM_WEIGHT = 0.6, 3.3
# The SVM knows the present. Its say fades with the messages that were filed after the one that is asked about.
FADES_IN, FADES_TO = 200, 0.2
SUGGESTED = 10
# The calibration has seen few thread headers. A topic that holds a message's whole thread gets about this much.
IN_A_THREAD = 0.75
# With a lower margin, and no tie or neighbour, nothing points to a topic.
FAINTEST_MARGIN = 0.01
_POINTING = [KINDS.index(kind) for kind in KINDS if kind in TIES[:-1] or kind.startswith("name in")]
_SIGNS = ("nearest", "neighbours", "subject", "arrivals 10", "size")


class NeighbourSearch(Protocol):
    def vectors(self, rows: np.ndarray) -> np.ndarray: ...

    def nearest(self, queries: np.ndarray, among: np.ndarray, own_rows: np.ndarray, k: int) -> Neighbours: ...


@dataclass(frozen=True)
class Asked:
    mail: MessageArrays
    vectors: np.ndarray
    rows: np.ndarray  # ABSENT, or its row if the model has it; it does not speak for itself


@dataclass(frozen=True)
class Predictions:
    """By message."""

    topics: np.ndarray  # (messages, SUGGESTED), the best first; ABSENT where nothing points to one
    chances: np.ndarray
    sure: np.ndarray  # of the best
    queries: Queries
    unfiled: Neighbours
    signs: dict[str, np.ndarray]
    said: np.ndarray  # of ANSWER, for the record
    is_answered: np.ndarray | None = None  # whether the best follows from the owner's answers to questions


class Model:
    """Topic 0 is LEAVE: mail that the owner has said or shown to belong in no folder."""

    def __init__(
        self,
        tables: EvidenceTables,
        search: NeighbourSearch,
        ranker: Ranker,
        svm: Svm,
        is_unfiled: np.ndarray,
        record: Record,
        home_share: float,
    ) -> None:
        self.tables, self.search, self.ranker, self.svm, self.record = tables, search, ranker, svm, record
        self.unfiled, self.home_share = Unfiled(tables, is_unfiled), home_share

    @property
    def has_topics(self) -> bool:
        return bool(self.tables.sizes[LEAVE + 1 :].any())

    def score(self) -> RunningScore:
        return self.record.score(self.home_share)

    def own(self, rows: np.ndarray) -> Asked:
        return Asked(self.tables.mail[rows], self.search.vectors(rows), rows)

    def neighbours(self, asked: Asked) -> tuple[Neighbours, Neighbours]:
        """Among the labelled mail, and among the unfiled."""
        return (
            self.search.nearest(asked.vectors, self.tables.is_filed, asked.rows, MAIL.neighbours),
            self.search.nearest(asked.vectors, self.unfiled.rows, asked.rows, unfiled.NEAREST),
        )

    def ask(self, asked: Asked) -> Predictions:
        tables, (labelled, unlabelled) = self.tables, self.neighbours(asked)
        known, each = np.flatnonzero(asked.rows != ABSENT), np.arange(len(asked.rows))
        queries = Queries(asked.mail, labelled, membership(known, asked.rows[known], (len(each), len(tables.mail))))
        if not self.has_topics:
            nothing, said = np.zeros((len(each), 1)), np.zeros(len(each), ANSWER)
            return Predictions(nothing.astype(int) + ABSENT, nothing, said["was_sure"], queries, unlabelled, {}, said)
        margins = np.where(tables.sizes > 0, self.svm.margins(asked.mail.terms, asked.rows), -np.inf)
        evidence = gather(tables, queries, margins.argmax(axis=1))
        ranked, features = self._by_topic(evidence)
        recency = np.exp(-tables.filed_after(asked.mail.days) / FADES_IN)
        say = (FADES_TO + (1 - FADES_TO) * recency)[:, None]
        shares = softmax((1 - say * (1 - RANKER_WEIGHT)) * np.log(ranked + 1e-3) + say * SVM_WEIGHT * margins, axis=1)
        is_pointed_to = (margins > FAINTEST_MARGIN) | features[..., _POINTING].any(axis=2)
        is_pointed_to |= features[..., KINDS.index("nearest")] > 3 * ALIKE_FROM
        is_pointed_to &= (np.arange(len(tables.sizes)) != LEAVE) & (tables.sizes > 0)
        topics = np.argsort(np.where(is_pointed_to, -shares, 1), axis=1, kind="stable")[:, :SUGGESTED]
        is_offered, best = np.take_along_axis(is_pointed_to, topics, 1), (each, topics[:, 0])

        said, keys = np.zeros(len(each), ANSWER), asked.mail.keys
        said["row"], said["sender"], said["list"] = (
            asked.rows,
            keys[:, TIES.index("sender")],
            keys[:, TIES.index("list")],
        )
        said["topic"], said["margin"] = np.where(is_offered[:, 0], topics[:, 0], ABSENT), margins[best].clip(-1)
        said["share"] = shares[best] * is_offered[:, 0]
        margins[best] = -np.inf
        signs = {
            "odds": logit(said["share"].astype(float).clip(1e-3, 1 - 1e-3)),
            "margin": said["margin"].clip(max=1.2),
            "rival margin": margins.max(axis=1).clip(-0.2),
            "ranker's odds": logit(ranked[best].clip(1e-3, 1 - 1e-3)) / 2,
            "left": shares[:, LEAVE],
            "left, as a log": np.log1p(shares[:, LEAVE] / 0.01) / 2,
            "labelled mail is near": labelled.cosines[:, :8].mean(axis=1),
            "recency": recency,
            "known terms": _known_share(asked.mail.terms, tables.term_totals),
            **{kind: features[(*best, KINDS.index(kind))] / 2 for kind in _SIGNS},
            **self.record.signs(said),
        }
        of_unfiled = self.unfiled.signs(asked.mail, asked.rows, labelled, unlabelled, self.home_share)
        since_the_last = np.log1p((asked.mail.days - tables.last_day).clip(0, 100)) / 2
        if_all_were_filed = _with_joint(signs | dict.fromkeys(of_unfiled, np.zeros(len(each))), since_the_last)
        signs = _with_joint(signs | of_unfiled, since_the_last)
        outcomes, chances = calibrated(signs), np.take_along_axis(shares, topics, 1) * is_offered
        rivals = chances[:, 1:].sum(axis=1, keepdims=True)
        # No rival gets more than twice its share, nor more than the best.
        chances[:, 1:] *= np.minimum(outcomes[:, [1]] / (rivals + 1e-9), 2)
        # A handful of filed messages prove little, however well they fit.
        said["confidence"] = outcomes[:, 0].clip(max=1 - 2 / (tables.members.nnz + 2.5)) * is_offered[:, 0]
        thread = tables.votes(
            tied := queries.allowed(tables.tied("thread", keys, asked.mail.days)), np.ones(tied.shape)
        )
        said["confidence"] = np.maximum(said["confidence"], IN_A_THREAD * thread[best] / (thread.sum(axis=1) + 0.2))
        # Mail that is more like unfiled mail may be of a kind that the record has never seen.
        is_usual = signs["unfiled mail is nearer"] == 0
        earned = self.record.earned(said, calibrated(if_all_were_filed)[:, 0] * unfiled.merely_waits(of_unfiled))
        chances[:, 0] = said["confidence"] = np.where(is_usual, earned, said["confidence"])
        chances[:, 1:] *= np.minimum((1 - chances[:, :1]) / (chances[:, 1:].sum(axis=1, keepdims=True) + 1e-6), 1)
        said["was_sure"] = self.record.is_sure(said, self.home_share)
        chances = np.minimum(chances, chances[:, :1])
        offered = np.where(is_offered, topics, ABSENT)
        return Predictions(offered, chances, said["was_sure"], queries, unlabelled, signs, said)

    def described(self, asked: Asked, predictions: Predictions) -> Described:
        near, cosines = merged(predictions.queries.neighbours, predictions.unfiled, answers.NEIGHBOURS)
        vectors = self.search.vectors(near.ravel().clip(0)).reshape(*near.shape, -1)
        # The extra last column takes what is ABSENT.
        chances = np.zeros((len(near), len(self.tables.sizes) + 1), np.float32)
        np.put_along_axis(chances, predictions.topics, predictions.chances, 1)
        mail = asked.mail
        return Described.of(asked.vectors, vectors, cosines * (near != ABSENT), mail.days, mail.keys, chances[:, :-1])

    def make_room(self, mail: MessageArrays, topics: int) -> None:
        """mail: as before, with any new rows last. They teach nothing yet."""
        self.tables.make_room(mail, topics)
        self.svm.weights.widen(topics)
        self.unfiled.rows = np.append(self.unfiled.rows, np.zeros(len(mail) - len(self.unfiled.rows), bool))

    def learn(
        self,
        rows: np.ndarray,
        homes: sp.csr_array,
        is_unfiled: np.ndarray,
        is_proof: np.ndarray,
        observe: "Observer | None" = None,
    ) -> None:
        """In place of what these rows taught before, and in their order.

        homes: (rows, topics), with weights. is_proof: whether each is to be asked about first, for the record.
        """
        if self.tables.is_filed[rows].any():
            self._place(rows, sp.csr_array(homes.shape, dtype=np.float32), is_unfiled)
            self.record.drop(rows)
        proof = np.flatnonzero(is_proof & (np.diff(homes.indptr) > 0))
        if len(proof) and self.has_topics:
            predictions, truth = self.ask(self.own(rows[proof])), homes[proof].toarray() > 0
            if observe:
                observe(self, predictions, truth)
            said = predictions.said
            said["is_right"] = truth[np.arange(len(proof)), said["topic"]] & (said["topic"] != ABSENT)
            said["is_filed"] = ~truth[:, LEAVE]
            self.record.add(said)
        self._place(rows, homes, is_unfiled)

    def _place(self, rows: np.ndarray, homes: sp.csr_array, is_unfiled: np.ndarray) -> None:
        self.tables.refile(rows, homes)
        self.svm.learn(rows, self.tables.mail.terms[rows], homes)
        if (self.unfiled.rows[rows] != is_unfiled).any():
            flags = self.unfiled.rows.copy()
            flags[rows] = is_unfiled
            self.unfiled = Unfiled(self.tables, flags)

    def _by_topic(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """The ranker's chances, and the evidence. A topic that is no candidate has the last one's chance."""
        chances, each = self.ranker.probabilities(evidence), np.arange(len(evidence.topics))[:, None]
        ranked = np.repeat(chances[:, -1:], len(self.tables.sizes), axis=1)
        features = np.zeros((*ranked.shape, len(KINDS)), np.float32)
        ranked[each, evidence.topics], features[each, evidence.topics] = chances, evidence.features
        return ranked, features


# (the model before it learns some messages, its answers, and by topic whether each belongs there)
Observer = Callable[[Model, Predictions, np.ndarray], None]


def _with_joint(signs: dict[str, np.ndarray], since_the_last: np.ndarray) -> dict[str, np.ndarray]:
    """What one sign says depends on another. since_the_last: how long after the last filed message each is dated."""
    odds, age = signs["odds"].clip(0) / 3, 1 - signs["recency"]
    return signs | {
        "high odds": (signs["odds"] - 3).clip(0),
        "recent margin": signs["recency"] * signs["margin"],
        "ranker's odds, if old": age * signs["ranker's odds"],
        "size, if old": age * signs["size"],
        "size, if much is unfiled": signs["unfiled then"] * signs["size"],
        "filing has stopped": since_the_last * signs["unfiled then"],
        "odds, if unfiled mail is nearer": odds * signs["unfiled mail is nearer"],
        "odds, if too many are near": odds * signs["too many near"],
    }


def _known_share(terms: sp.csr_array, totals: np.ndarray) -> np.ndarray:
    owners = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
    return np.bincount(owners, terms.data**2 * (totals[terms.indices] > 0.25), terms.shape[0])
