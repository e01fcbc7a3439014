"""How likely each guess about a heap is to be right, by practice on filed mail."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from mailaudit.domain import MOST_WRONG
from mailaudit.model.live.promise import LOWEST_BAR, presumed_errors
from mailaudit.model.sorting.guesses import Guesses

RIGHT, WRONG, HOMELESS = range(3)
FIRMNESS, FOLDS = 30, 4
# However well the heap fits the folders, this share of it is taken to belong in none.
LEAST_HOMELESS = 0.02
# The promise must hold by this share, and on so many answers of the practice.
MARGIN, FEWEST_ANSWERS = 0.8, 50
# The heap may have this many times its share of unfamiliar mail before the excess is taken to belong in none.
SLACK = 1.1
NO_DIFFERENCE = 0.01  # between cosines
# The most confidence in a message that is less familiar than all that were placed rightly.
UNLIKE_ANY = 0.8
# With too little filed mail to practise on, confidence falls below this cosine to the folder's nearest message.
FAMILIAR_FROM = 0.5


@dataclass(frozen=True)
class Trust:
    """By message of the heap."""

    confidence: np.ndarray
    wrong: np.ndarray  # the share expected to be wrong, of those with at least its confidence
    sure: np.ndarray

    @classmethod
    def without_practice(cls, heap: Guesses) -> "Trust":
        confidence = UNLIKE_ANY * heap.chances * np.minimum(1, heap.familiarity[:, 0] / FAMILIAR_FROM)
        return cls(confidence, _claimed_wrong(confidence), np.zeros(len(confidence), bool))


def weigh(practice: Guesses, outcomes: np.ndarray, heap: Guesses) -> Trust:
    tried, asked, weights = _confidences(practice, outcomes, heap)
    known = (outcomes == RIGHT) & (practice.chances > 0.5)
    asked = asked * np.min(
        [_not_in_excess(practice.familiarity[known, at], heap.familiarity[:, at], heap.chances > 0.5) for at in (0, 1)],
        axis=0,
    )
    answers, errors = (_sum_from(tried, values, asked) for values in (weights, weights * (outcomes != RIGHT)))
    # What was seen is noisy, and what the confidences claim may be off. Each checks the other.
    wrong = (
        _claimed_wrong(asked) + np.minimum(1, (errors + presumed_errors(answers, weights.sum())) / (answers + 1e-9))
    ) / 2
    surest_last = np.argsort(asked)
    # A higher bar is never worse. It only has fewer answers to show for itself.
    wrong[surest_last] = np.minimum.accumulate(wrong[surest_last])
    holds = (wrong <= MARGIN * MOST_WRONG) & (asked >= LOWEST_BAR) & (answers >= FEWEST_ANSWERS)
    sure = asked >= asked[holds].min(initial=np.inf)
    return Trust(asked, wrong, sure)


def _claimed_wrong(confidence: np.ndarray) -> np.ndarray:
    return _sum_from(confidence, 1 - confidence, confidence) / _sum_from(
        confidence, np.ones(len(confidence)), confidence
    )


def _sum_from(confidence: np.ndarray, values: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """By bar: the sum of the values whose confidence reaches it."""
    order = np.argsort(-confidence)
    return np.append(0, np.cumsum(values[order]))[np.searchsorted(-confidence[order], -bars, "right")]


def _confidences(practice: Guesses, outcomes: np.ndarray, heap: Guesses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the practice, each by a fit that has not seen it; for the heap; and what each of the practice stands for."""
    # Every fold's fit must see both kinds.
    turns = np.zeros(len(outcomes), int)
    for kind in (outcomes == RIGHT, outcomes != RIGHT):
        if kind.sum() < FOLDS:
            return practice.chances, heap.chances, np.ones(len(outcomes))
        turns[kind] = np.arange(kind.sum()) * FOLDS // kind.sum()
    both = zip((practice, heap), _reliability(practice, outcomes, heap), strict=True)
    own, theirs = (np.column_stack([one.signs, reliability]) for one, reliability in both)
    centre, spread = own.mean(axis=0), own.std(axis=0) + 0.1
    spread[:2] /= 5  # the ranker's own odds are held back less
    own, theirs = (own - centre) / spread, (theirs - centre) / spread
    tried, asked = np.zeros((len(own), 3)), np.zeros((len(theirs), 3))
    for turn in range(FOLDS):
        model = LogisticRegression(C=1 / FIRMNESS, max_iter=1000).fit(own[turns != turn], outcomes[turns != turn])
        tried[np.ix_(turns == turn, model.classes_)] = model.predict_proba(own[turns == turn])
        asked[:, model.classes_] += model.predict_proba(theirs) / FOLDS
    shift = _homeless_shift(asked, float(np.mean(outcomes == HOMELESS)))
    return tried[:, RIGHT] / (tried @ shift), asked[:, RIGHT] / (asked @ shift), shift[outcomes]


def _reliability(practice: Guesses, outcomes: np.ndarray, heap: Guesses) -> tuple[np.ndarray, np.ndarray]:
    """How often confident guesses of each guess's topic were wrong, not counting the guess itself."""
    weights, count = practice.chances**2 * (outcomes != HOMELESS), max(practice.topics.max(), heap.topics.max()) + 1
    errors = weights * (outcomes == WRONG)
    usual = (errors.sum() + 0.5) / (weights.sum() + 1)
    wrong, total = (
        np.bincount(practice.topics, errors, count) + 10 * usual,
        np.bincount(practice.topics, weights, count) + 10,
    )
    return np.log((wrong[practice.topics] - errors) / (total[practice.topics] - weights)), np.log(wrong / total)[
        heap.topics
    ]


def _homeless_shift(chances: np.ndarray, in_practice: float) -> np.ndarray:
    """By outcome, how much more common it is in the heap than in the practice. The share is found by EM."""
    shift = np.ones(3)
    for _ in range(100 if in_practice else 0):
        share = np.clip(np.mean(chances[:, HOMELESS] * shift[HOMELESS] / (chances @ shift)), LEAST_HOMELESS, 0.95)
        shift[HOMELESS] = share / (1 - share) * (1 - in_practice) / in_practice
    return shift


def _not_in_excess(known: np.ndarray, asked: np.ndarray, confident: np.ndarray) -> np.ndarray:
    """By message: the share of equally familiar ones that mail with a home would account for.

    known: the familiarity of mail that was placed rightly. This needs no example of mail without a home.
    """
    if not len(known):
        return np.full(len(asked), UNLIKE_ANY)
    edges = np.unique(np.quantile(known, [0, 0.02, 0.08, 0.2, 0.5]))
    bands = np.searchsorted(edges, asked + NO_DIFFERENCE, "right")
    usual = np.bincount(np.searchsorted(edges, known, "right"), minlength=len(edges) + 1) + 1
    seen = np.bincount(bands[confident], minlength=len(edges) + 1)
    expected = usual * (seen[-1] + 1) / usual[-1]
    shares = np.minimum(1, SLACK * expected * (1 + 2 * np.sqrt(1 / usual + 1 / (expected + 1))) / np.maximum(seen, 1))
    shares[0] = min(shares[0], UNLIKE_ANY)
    return np.minimum.accumulate(shares[::-1])[::-1][bands]
