"""Weighs the evidence: one small model, shared by all topics and fitted to each mailbox."""

from dataclasses import dataclass

import numpy as np

from mailaudit.detect.evidence import STARTING_WEIGHTS, Evidence

# Raise it when the evidence or the layout of the weights changes: cached weights are then fitted again.
VERSION = 1
KINDS = len(STARTING_WEIGHTS)
HIDDEN = 8
# The share of labels that the fit takes to be wrong at the least, so that they do not bend it.
WRONG_LABELS = 0.03
# How firmly weights are held to their starting values, in messages' worth of evidence.
FIRMNESS = 20.0
STEPS = 60
# The starting score of "a folder that does not exist yet".
NO_TOPIC = 5.0


@dataclass(frozen=True)
class Ranker:
    """A candidate's score is linear in its evidence, plus a small hidden layer for how the kinds interact."""

    weights: np.ndarray

    @classmethod
    def untrained(cls) -> "Ranker":
        return cls(np.concatenate([list(STARTING_WEIGHTS.values()), np.zeros((KINDS + 2) * HIDDEN), [NO_TOPIC]]))

    @classmethod
    def fit(cls, evidence: Evidence, targets: np.ndarray, *, open_ended: bool) -> "Ranker":
        """targets: (queries,) the right candidate's column. With open_ended, one past the last means a new topic."""
        from scipy.optimize import minimize

        anchor = cls.untrained().weights
        start = anchor.copy()
        start[KINDS:-1] = np.random.default_rng(0).normal(0, 0.15, len(start) - KINDS - 1)

        wrong = WRONG_LABELS
        if not open_ended:
            # A mailbox that is tidy but for many plain mistakes must not teach doubt.
            first = cls(anchor).probabilities(evidence, open_ended=False)
            wrong = float(np.clip(np.mean((first[:, 0] < 0.1) & (first.max(axis=1) > 0.8)) * 1.5, WRONG_LABELS, 0.3))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = cls(weights)._loss(evidence, targets, open_ended, wrong)
            pull = weights - anchor
            return value + FIRMNESS / 2 * pull @ pull, gradient + FIRMNESS * pull

        return cls(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)

    def probabilities(self, evidence: Evidence, *, open_ended: bool) -> np.ndarray:
        """(queries, m) for each candidate itself; the rest of 1 is with the other topics, or a new one."""
        shares = self._forward(evidence, open_ended)[0][:, : evidence.topics.shape[1]]
        return shares * np.exp(-np.maximum(evidence.offsets, 0))

    def _parts(self) -> list[np.ndarray]:
        linear, inner, bias, outer, no_topic = np.split(
            self.weights.astype(np.float32), np.cumsum([KINDS, KINDS * HIDDEN, HIDDEN, HIDDEN])
        )
        return [linear, inner.reshape(KINDS, HIDDEN), bias, outer, no_topic]

    def _forward(self, evidence: Evidence, open_ended: bool) -> tuple[np.ndarray, np.ndarray]:
        linear, inner, bias, outer, no_topic = self._parts()
        flat = evidence.features.reshape(-1, KINDS)
        hidden = np.tanh(flat @ inner + (bias - inner.sum(axis=0)))
        scores = (flat @ linear + hidden @ outer).reshape(evidence.offsets.shape) + evidence.offsets
        if open_ended:
            scores = np.column_stack([scores, np.full(len(scores), no_topic[0])])
        shares = np.exp((scores - scores.max(axis=1, keepdims=True)).astype(np.float64))
        return shares / shares.sum(axis=1, keepdims=True), hidden

    def _loss(
        self, evidence: Evidence, targets: np.ndarray, open_ended: bool, wrong: float = WRONG_LABELS
    ) -> tuple[float, np.ndarray]:
        shares, hidden = self._forward(evidence, open_ended)
        right = (np.arange(len(targets)), targets)
        by_chance = wrong / np.exp(evidence.offsets).sum(axis=1)
        likelihood = (1 - wrong) * shares[right] + by_chance
        believed = 1 - by_chance / likelihood
        slopes = shares * believed[:, None]
        slopes[right] -= believed
        to_scores = slopes[:, : evidence.topics.shape[1]].astype(np.float32).ravel()
        to_hidden = to_scores[:, None] * self._parts()[3] * (1 - hidden**2)
        flat, to_bias = evidence.features.reshape(-1, KINDS), to_hidden.sum(axis=0)
        to_no_topic = slopes[:, -1].sum() if open_ended else 0
        gradient = [
            to_scores @ flat,
            (flat.T @ to_hidden - to_bias).ravel(),
            to_bias,
            to_scores @ hidden,
            [to_no_topic],
        ]
        return -np.log(likelihood).sum(), np.concatenate(gradient, dtype=np.float64)
