"""What the model said of mail before the owner filed it, and so how far it is to be trusted, and with what."""

import numpy as np

from mailaudit.model.suggestion import MOST_WRONG, RunningScore

ANSWER = np.dtype(
    [
        *((name, np.int32) for name in ("row", "topic", "sender", "list")),
        *((name, np.float32) for name in ("share", "margin", "confidence")),
        *((name, bool) for name in ("is_right", "was_sure", "is_filed")),
    ]
)
MOST_ANSWERS = 1000
# An account has no bar before so many answers, and none below this confidence.
FEWEST_ANSWERS, LOWEST_BAR = 20, 0.95
# Where much of the unfiled mail has no folder, some of it resembles a topic. These home shares give these bars.
HOME_SHARES, LOWEST_BARS = (0.55, 0.85), (0.979, LOWEST_BAR)
# The bar also rises once the answers that reach it have so many more errors than the promise allows.
TOLERATED = 2
# After so many right answers in a row, a sender's or list's mail is sure from this confidence, if it has no rival.
EARNED_AFTER, EARNED_FROM, NO_RIVAL = 15, 0.85, 0.97
# After an error that claimed this confidence, its sender, list and folder need so many right answers again.
CLAIMED, REGAINED_AFTER = 0.9, 5
# A sender with this many right answers has a usual margin. A message that falls this far below it is of a new kind.
USUAL_FROM, NEW_KIND = 10, 0.15
_HALF_LIFE = 300


class Record:
    def __init__(self, answers: np.ndarray | None = None) -> None:
        """answers: of ANSWER, the oldest first."""
        self.answers = np.zeros(0, ANSWER) if answers is None else answers

    def add(self, answers: np.ndarray) -> None:
        self.answers = np.append(self.answers, answers)[-MOST_ANSWERS:]

    def drop(self, rows: np.ndarray) -> None:
        self.answers = self.answers[~np.isin(self.answers["row"], rows)]

    def signs(self, asked: np.ndarray) -> dict[str, np.ndarray]:
        """How many errors there were for each that was expected. A narrow record falls back on the wider one."""
        answers = self.answers
        weights = answers["share"] ** 2 * 0.5 ** (np.arange(len(answers))[::-1] / _HALF_LIFE)
        errors, expected = weights * ~answers["is_right"], weights * (1 - answers["share"])
        in_account = np.full(len(asked), (errors.sum() + 3) / (expected.sum() + 3))
        same_topic, same_origin = self._same(asked)
        in_folder = (same_topic @ errors + in_account) / (same_topic @ expected + 1)
        of_origin = (same_origin @ errors + in_folder / 2) / (same_origin @ expected + 0.5)
        return {
            "errors in the account": np.log(in_account),
            "errors in the folder": np.log(in_folder),
            "errors of the sender": np.log(of_origin),
            "run of the folder": np.log1p(self._run(same_topic, ~answers["is_right"]).clip(max=100)) / 2,
            "run of the sender": np.log1p(self._run(same_origin, ~answers["is_right"]).clip(max=30)) / 2,
        }

    def earned(self, asked: np.ndarray, at_best: np.ndarray) -> np.ndarray:
        """The confidences, raised for a sender or list that has long been right about this topic.

        at_best: the confidences without the doubt that is no fault of the sender's.
        """
        same_topic, same_origin = self._same(asked)
        run = self._run(same_origin, ~(same_topic & self.answers["is_right"]))
        is_likely = np.maximum(asked["confidence"], at_best) >= EARNED_FROM
        has_earned = (run >= EARNED_AFTER) & (asked["share"] > NO_RIVAL) & is_likely
        return np.maximum(asked["confidence"], (1 - MOST_WRONG) * has_earned)

    def is_sure(self, asked: np.ndarray, home_share: float) -> np.ndarray:
        answers, (same_topic, same_origin) = self.answers, self._same(asked)
        broken = ~answers["is_right"] & (answers["confidence"] >= CLAIMED)
        is_lost = [
            (same & broken).any(axis=1) & (self._run(same, broken) < REGAINED_AFTER)
            for same in (same_topic, same_origin)
        ]
        proven = same_origin & same_topic & answers["is_right"]
        usual = proven @ answers["margin"] / proven.sum(axis=1).clip(1)
        spread = np.sqrt((proven @ answers["margin"] ** 2 / proven.sum(axis=1).clip(1) - usual**2).clip(0))
        is_new_kind = (proven.sum(axis=1) >= USUAL_FROM) & (asked["margin"] < usual - spread - NEW_KIND)
        return (asked["confidence"] >= (self.bar(home_share) or np.inf)) & ~np.any([*is_lost, is_new_kind], axis=0)

    def bar(self, home_share: float) -> float | None:
        if len(self.answers) < FEWEST_ANSWERS:
            return None
        lowest = float(np.interp(home_share, HOME_SHARES, LOWEST_BARS))
        confidences = self.answers["confidence"]
        reaching = self.answers.take(np.argsort(-confidences)[: np.count_nonzero(confidences >= lowest)])
        allowed = MOST_WRONG * np.arange(1, len(reaching) + 1)
        holds = np.cumsum(~reaching["is_right"]) <= allowed + TOLERATED + np.sqrt(allowed)
        if holds[-1:].all():
            return lowest
        # A bar cannot part equal confidences.
        bars = reaching["confidence"][holds & (np.diff(reaching["confidence"], append=0) < 0)]
        return float(bars[-1]) if len(bars) else None

    def score(self, home_share: float) -> RunningScore:
        filed, sure = (self.answers[self.answers[name]] for name in ("is_filed", "was_sure"))
        return RunningScore(
            answers=len(filed),
            top1=float(filed["is_right"].mean()) if len(filed) else None,
            bar=self.bar(home_share),
            sure_share=float(filed["was_sure"].mean()) if len(filed) else None,
            sure_right=float(sure["is_right"].mean()) if len(sure) else None,
        )

    def _same(self, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(asked, answers): whether that answer named the same topic; and whether it was about its sender or list."""
        same = {
            name: (asked[name][:, None] == self.answers[name]) & (self.answers[name] >= 0)
            for name in ("topic", "sender", "list")
        }
        return same["topic"], same["sender"] | same["list"]

    def _run(self, same: np.ndarray, is_error: np.ndarray) -> np.ndarray:
        """How many such answers were right since the last such error."""
        places = np.arange(1, len(self.answers) + 1, dtype=np.int16)
        last = ((same & is_error) * places).max(axis=1, initial=0)
        return (same & self.answers["is_right"] & (places > last[:, None])).sum(axis=1)
