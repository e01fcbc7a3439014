"""The owner's answers about a few messages, carried over to the mail around each.

An answer says by how much the model was wrong about one message. A Gaussian process spreads those errors, so far from
any answer the model speaks alone.
"""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from mailaudit.embed.nearest import unit_rows
from mailaudit.model import weights
from mailaudit.model.ties import NO_KEY, TIES

# A message is placed by its own vector, with this weight, and by those of so many neighbours.
OWN_SHARE, NEIGHBOURS = 0.3, 20
# Likeness is this power of the cosine. This share of it fades with the days between two messages.
POWER, FADING_SHARE, FADES_IN = 1.5, 0.3, 45
# Mail that is this like a message that stood for too mixed a group is compared with a higher power.
MIXED_FROM, POWER_IF_MIXED = 0.3, 6
NOISE = 0.2
# An answer speaks from this likeness on, and against what the model says from this one.
SPEAKS_FROM, OBJECTS_FROM = 0.12, 0.3
SURE_FROM = 0.96


@dataclass(frozen=True)
class Described:
    """By message: where it lies among the other mail, and what the model makes of it without any answers."""

    vectors: np.ndarray
    smoothed: np.ndarray
    tightness: np.ndarray  # the mean cosine of its neighbours
    days: np.ndarray
    keys: np.ndarray
    chances: np.ndarray  # (messages, topics)

    @classmethod
    def of(
        cls,
        vectors: np.ndarray,
        near: np.ndarray,
        cosines: np.ndarray,
        days: np.ndarray,
        keys: np.ndarray,
        chances: np.ndarray,
    ) -> "Described":
        """near: (messages, k, dimensions), the vectors of each one's neighbours."""
        shares = cosines**3 / ((cosines**3).sum(axis=1, keepdims=True) + 1e-9)
        smoothed = unit_rows(OWN_SHARE * vectors + (1 - OWN_SHARE) * np.einsum("mk,mkd->md", shares, near))
        return cls(vectors, smoothed, cosines.mean(axis=1), days.astype(np.float32), keys, chances)

    @classmethod
    def joined(cls, parts: list["Described"]) -> "Described":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, at: np.ndarray) -> "Described":
        return Described(*(getattr(self, field.name)[at] for field in fields(self)))


@dataclass(frozen=True)
class Corrected:
    """By message."""

    scores: np.ndarray  # (messages, topics)
    topics: np.ndarray  # the best
    confidence: np.ndarray
    is_answered: np.ndarray  # whether that rests on an answer
    signs: dict[str, np.ndarray]


@dataclass(frozen=True)
class Answered:
    """A topic beyond the model's own is a folder that only the answers know."""

    mail: Described
    topics: np.ndarray
    mixed: Described  # the messages whose groups, the owner said, do not belong together

    def likeness(self, some: Described, others: Described) -> np.ndarray:
        cosines = np.maximum(some.smoothed @ others.smoothed.T, 0)
        alike = cosines**POWER
        if len(self.mixed):
            is_mixed = self._is_mixed(some)[:, None] | self._is_mixed(others)
            alike[is_mixed] = cosines[is_mixed] ** POWER_IF_MIXED
        return alike * (1 - FADING_SHARE + FADING_SHARE * np.exp(-np.abs(some.days[:, None] - others.days) / FADES_IN))

    def _is_mixed(self, mail: Described) -> np.ndarray:
        return (mail.smoothed @ self.mixed.smoothed.T).max(axis=1).clip(0) ** POWER >= MIXED_FROM

    def corrected(self, mail: Described) -> Corrected:
        chances, each = self._widened(mail.chances), np.arange(len(mail))
        if not len(self.mail):
            return Corrected(chances, chances.argmax(axis=1), chances.max(axis=1), np.zeros(len(mail), bool), {})
        alike = self.likeness(mail, self.mail)
        speaks = alike.max(axis=1) >= SPEAKS_FROM
        scores = chances + alike @ self._errors * speaks[:, None]
        topics = scores.argmax(axis=1)
        signs = self._signs(mail, alike, scores, topics)
        fitted = weights.FITTED.answers
        confidence = expit(sum(sign * fitted.get(name, 0) for name, sign in signs.items()) + fitted["constant"])
        # What the model knew already stands, unless an answer about like mail goes against it.
        stands = (topics == chances.argmax(axis=1)) & (signs["against"] < OBJECTS_FROM)
        is_answered = speaks & ~(stands & (chances[each, topics] >= confidence))
        return Corrected(scores, topics, np.where(is_answered, confidence, chances[each, topics]), is_answered, signs)

    def _widened(self, chances: np.ndarray) -> np.ndarray:
        return np.pad(chances, ((0, 0), (0, max(0, self.topics.max(initial=0) + 1 - chances.shape[1]))))

    @cached_property
    def _among_themselves(self) -> np.ndarray:
        return self.likeness(self.mail, self.mail)

    @cached_property
    def _errors(self) -> np.ndarray:
        """(answers, topics): what each adds, for its likeness."""
        errors = -self._widened(self.mail.chances)
        errors[np.arange(len(errors)), self.topics] += 1
        return np.linalg.solve(self._among_themselves + NOISE * np.eye(len(errors), dtype=np.float32), errors)

    def _signs(
        self, mail: Described, alike: np.ndarray, scores: np.ndarray, topics: np.ndarray
    ) -> dict[str, np.ndarray]:
        each, agrees = np.arange(len(mail)), topics[:, None] == self.topics
        in_favour, against = alike * agrees, alike * ~agrees
        closest, best = in_favour.argmax(axis=1), in_favour.max(axis=1)
        cosine = np.einsum("md,md->m", mail.vectors, self.mail.vectors[closest]).clip(0) * (best > 0)
        before, rivals = self._widened(mail.chances), scores.copy()
        expected = before[each, topics]
        before[each, topics] = rivals[each, topics] = 0
        # Some owners put like mail in one folder, and others part it by what no model sees.
        pairs = np.triu(self._among_themselves, 1) ** 2
        consistency = ((pairs * (self.topics[:, None] == self.topics)).sum() + 0.3) / (pairs.sum() + 0.6)

        def shares(tie: str, answers: np.ndarray) -> np.ndarray:
            own, theirs = (keys[:, TIES.index(tie)] for keys in (mail.keys, self.mail.keys))
            return ((own[:, None] == theirs) & answers).any(axis=1) & (own != NO_KEY)

        return {
            "score": scores[each, topics].clip(0, 1),
            "rival score": rivals.max(axis=1).clip(0, 1),
            "in favour": best,
            "all in favour": np.log1p((in_favour**2).sum(axis=1)),
            "against": against.max(axis=1),
            "cosine": cosine,
            "near copy": (cosine - 0.7).clip(0) * 3,
            "same sender": shares("sender", agrees),
            "its sender elsewhere": shares("sender", ~agrees),
            "same subject": shares("subject", agrees),
            "same list": shares("list", agrees),
            "tightness": mail.tightness,
            "tightness of the answer": self.mail.tightness[closest] * best,
            "expected": logit(expected.clip(0.03, 0.99)) / 2,
            "expected elsewhere": before.max(axis=1),
            "consistency": np.full(len(mail), consistency),
        }
