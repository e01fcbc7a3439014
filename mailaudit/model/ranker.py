"""Weighs the evidence: one small model, shared by all topics and fitted to each mailbox."""

import zlib
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from mailaudit.model import weights as constants
from mailaudit.model.evidence import STARTING_WEIGHTS, Evidence

# Cached weights are fitted again when this changes. Raise the 2 when a kind's meaning or the weights' layout does.
VERSION = f"2-{zlib.crc32(ascii(STARTING_WEIGHTS).encode()):08x}"
KINDS = len(STARTING_WEIGHTS)
HIDDEN = 8
# The share of labels that the fit takes to be wrong at the least, so that they do not bend it.
WRONG_LABELS = 0.03
# How firmly weights are held to their starting values, in messages' worth of evidence.
FIRMNESS = 20.0
STEPS = 60


@dataclass(frozen=True)
class _Table:
    """Evidence with its long axis last, where NumPy is fastest."""

    features: np.ndarray  # (kinds, candidates × queries)
    offsets: np.ndarray  # (candidates, queries)
    topics: np.ndarray  # (queries,) how many the candidates stand for

    @classmethod
    def of(cls, evidence: Evidence) -> "_Table":
        features = np.ascontiguousarray(evidence.features.T).reshape(KINDS, -1)
        return cls(features, np.ascontiguousarray(evidence.offsets.T), np.exp(evidence.offsets).sum(axis=1))


@dataclass(frozen=True)
class Ranker:
    """A candidate's score is linear in its evidence, plus a small hidden layer for how the kinds interact."""

    weights: np.ndarray

    @classmethod
    def untrained(cls) -> "Ranker":
        return cls(np.concatenate([constants.FITTED.starting(STARTING_WEIGHTS), np.zeros((KINDS + 2) * HIDDEN)]))

    @classmethod
    def fit(cls, evidence: Evidence, targets: np.ndarray) -> "Ranker":
        """targets: (queries,) the right candidate's column."""
        from scipy.optimize import minimize  # noqa: PLC0415 (the daemon does without its memory)

        anchor = cls.untrained().weights
        start = anchor.copy()
        start[KINDS:] = np.random.default_rng(0).normal(0, 0.15, len(start) - KINDS)

        # A mailbox that is tidy but for many plain mistakes must not teach doubt.
        first = cls(anchor).probabilities(evidence)
        wrong = float(np.clip(np.mean((first[:, 0] < 0.1) & (first.max(axis=1) > 0.8)) * 1.5, WRONG_LABELS, 0.3))

        table = _Table.of(evidence)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = cls(weights)._loss(table, targets, wrong)
            pull = weights - anchor
            return value + FIRMNESS / 2 * pull @ pull, gradient + FIRMNESS * pull

        # Two BLAS libraries take turns here, and each one's idle threads would spin in the other's way.
        with threadpool_limits(1, "blas"):
            return cls(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """(queries, m) for each candidate itself; the rest of 1 is with the other topics."""
        shares = self._forward(_Table.of(evidence))[0].T
        return shares * np.exp(-np.maximum(evidence.offsets, 0))

    def _parts(self) -> list[np.ndarray]:
        linear, inner, bias, outer = np.split(
            self.weights.astype(np.float32), np.cumsum([KINDS, KINDS * HIDDEN, HIDDEN])
        )
        return [linear, inner.reshape(KINDS, HIDDEN), bias, outer]

    def _forward(self, table: _Table) -> tuple[np.ndarray, np.ndarray]:
        linear, inner, bias, outer = self._parts()
        # The hidden units see each kind of evidence less 1, which is about its middle.
        hidden = np.tanh(inner.T @ table.features + (bias - inner.sum(axis=0))[:, None])
        scores = (linear @ table.features + outer @ hidden).reshape(table.offsets.shape) + table.offsets
        shares = np.exp((scores - scores.max(axis=0)).astype(np.float64))
        return shares / shares.sum(axis=0), hidden

    def _loss(self, table: _Table, targets: np.ndarray, wrong: float = WRONG_LABELS) -> tuple[float, np.ndarray]:
        shares, hidden = self._forward(table)
        right = (targets, np.arange(len(targets)))
        by_chance = wrong / table.topics
        likelihood = (1 - wrong) * shares[right] + by_chance
        believed = 1 - by_chance / likelihood
        slopes = shares * believed
        slopes[right] -= believed
        # Numbers too small for float32's normal range would slow every product.
        to_scores = np.where(np.abs(slopes) > 1e-12, slopes, 0).astype(np.float32).ravel()
        to_hidden = self._parts()[3][:, None] * to_scores * (1 - hidden**2)
        to_bias = to_hidden.sum(axis=1)
        to_inner = table.features @ to_hidden.T - to_bias
        gradient = [table.features @ to_scores, to_inner.ravel(), to_bias, hidden @ to_scores]
        return -np.log(likelihood).sum(), np.concatenate(gradient, dtype=np.float64)
