"""JoSE's inner loop, compiled. All vectors have length 1."""

import math

import numpy as np
from numba import njit, prange

MARGIN = 0.15
WINDOW = 10
NEGATIVES = 2
RATE = 0.025

compiled = njit(fastmath=True, nogil=True, cache=True, inline="always")


@compiled
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = a.dtype.type(0)
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@compiled
def slide(point: np.ndarray, direction: np.ndarray, length: float) -> None:
    """A step along direction's projection on the tangent plane, and back onto the sphere."""
    step = point.dtype.type(length)
    keep = point.dtype.type(1 - step * dot(point, direction))
    for at in range(len(point)):
        point[at] = keep * point[at] + step * direction[at]
    scale = point.dtype.type(1 / math.sqrt(dot(point, point)))
    for at in range(len(point)):
        point[at] *= scale


@compiled
def descend(
    anchor: np.ndarray, near: np.ndarray, far: np.ndarray, rate: float, spare: np.ndarray, frozen: bool
) -> None:
    """One step down max(0, m − anchor·near + anchor·far). With frozen, only the anchor moves."""
    if MARGIN - dot(anchor, near) + dot(anchor, far) > 0:
        for at in range(len(anchor)):
            spare[at] = near[at] - far[at]
        if not frozen:
            slide(near, anchor, rate)
            slide(far, anchor, -rate)
        slide(anchor, spare, rate)


@njit(fastmath=True, nogil=True, cache=True, parallel=True)
def train_pass(
    terms: np.ndarray,
    ends: np.ndarray,
    order: np.ndarray,
    negatives: np.ndarray,
    vectors: tuple[np.ndarray, np.ndarray, np.ndarray],
    rate: float,
    frozen: bool,
) -> None:
    """The threads share the vectors without locks, as word2vec's do. negatives: terms drawn at random."""
    centres, contexts, documents = vectors
    for turn in prange(len(order)):
        document, spare = order[turn], np.empty(centres.shape[1], centres.dtype)
        first, stop = ends[document], ends[document + 1]
        draw = first * 31
        for at in range(first, stop):
            centre = terms[at]
            # A window of random width weighs near terms more.
            reach = 1 + (draw * 7 + centre) % WINDOW
            for other in range(max(first, at - reach), min(stop, at + reach + 1)):
                for _ in range(NEGATIVES):
                    draw += 1
                    negative = negatives[draw % len(negatives)]
                    if negative == centre:
                        continue
                    if other == at:
                        descend(documents[document], centres[centre], centres[negative], rate, spare, frozen)
                    elif not frozen:
                        descend(contexts[terms[other]], centres[centre], centres[negative], rate, spare, False)
