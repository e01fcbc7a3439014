"""What is called sure: at most 1 in 50 wrong, by what the model said of this account's mail before it was filed."""

import numpy as np

from mailaudit.domain import MOST_WRONG, RunningScore

# The answers that count: the latest of those that named a folder with at least even odds.
ANSWERS, COUNTED_FROM = 1000, 0.5
# However good the record, an answer with more doubt than this is not sure.
LOWEST_BAR = 0.9
# The bar is set where the record looks best, and the future is never quite the past. So it must hold with this many
# further errors, and by this share of what is promised.
PRESUMED_ERRORS, MARGIN = 1, 0.8
# Less than this share of the answers may be right by luck, so twice the errors are presumed there.
SLIVER = 0.15


def presumed_errors(answers: np.ndarray, total: float) -> np.ndarray:
    return PRESUMED_ERRORS * np.where(answers < SLIVER * total, 2, 1)


def running_score(confidence: np.ndarray, right: np.ndarray, filed: np.ndarray) -> RunningScore:
    """By answer, oldest first. filed: whether the owner put it in a folder, and did not leave it."""
    counted = np.flatnonzero(confidence >= COUNTED_FROM)[-ANSWERS:]
    surest = counted[np.argsort(-confidence[counted], kind="stable")]
    answers = np.arange(1, len(surest) + 1)
    wrong = (np.cumsum(~right[surest]) + presumed_errors(answers, len(surest))) / answers
    holds = np.flatnonzero((wrong <= MARGIN * MOST_WRONG) & (confidence[surest] >= LOWEST_BAR))
    bar = float(confidence[surest[holds[-1]]]) if len(holds) else None
    if len(holds) and holds[-1] + 1 == np.count_nonzero(confidence[counted] >= LOWEST_BAR):
        bar = LOWEST_BAR
    sure, latest = counted[confidence[counted] >= (bar or np.inf)], np.flatnonzero(filed)[-ANSWERS:]
    return RunningScore(
        answers=len(latest),
        top1=float(right[latest].mean()) if len(latest) else None,
        bar=bar,
        sure_share=float(np.mean(confidence[latest] >= (bar or np.inf))) if len(latest) else None,
        sure_right=float(right[sure].mean()) if len(sure) else None,
    )
