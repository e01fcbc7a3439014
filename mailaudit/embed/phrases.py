"""Phrases from a collection's own statistics, in AutoPhrase's three steps: count, score, segment."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, count, pairwise

import numpy as np

from mailaudit.embed.vocabulary import Vocabulary
from mailaudit.mail.terms import BREAK, telling

Words = tuple[str, ...]


class Phrasebook:
    """Phrases of several words, each with its integrity in (0, 1], and the lines that are signatures."""

    def __init__(self, integrity: dict[str, float], boilerplate: frozenset[str] = frozenset()) -> None:
        self.integrity, self.boilerplate = integrity, boilerplate
        self._continuations: dict[Words, list[tuple[list[str], str]]] = {}
        for phrase in sorted(integrity, key=lambda phrase: -phrase.count(" ")):
            words = phrase.split()
            self._continuations.setdefault(tuple(words[:2]), []).append((words, phrase))

    def spans(self, words: list[str]) -> list[tuple[int, int, str]]:
        """(start, stop, phrase), not overlapping. Of two that would, the longer or else the sounder one wins."""
        spans: list[tuple[int, int, str]] = []
        for start in compress(count(), map(self._continuations.__contains__, pairwise(words))):
            for wanted, phrase in self._continuations[words[start], words[start + 1]]:
                if words[start : start + len(wanted)] == wanted:
                    if spans and spans[-1][1] > start:
                        if self._merit(phrase) <= self._merit(spans[-1][2]):
                            break
                        spans.pop()
                    spans.append((start, start + len(wanted), phrase))
                    break
        return spans

    def _merit(self, phrase: str) -> float:
        return phrase.count(" ") * self.integrity[phrase]

    def segment(self, words: list[str], *, keep_words: bool) -> list[str]:
        """The phrases and the remaining words, in order, without stop words."""
        units, done = [], 0
        for start, stop, phrase in self.spans(words):
            units += [*telling(words[done : stop if keep_words else start]), phrase]
            done = stop
        return units + telling(words[done:])

    def to_array(self) -> np.ndarray:
        return np.frombuffer(json.dumps([self.integrity, sorted(self.boilerplate)]).encode(), np.uint8)

    @classmethod
    def from_array(cls, stored: np.ndarray) -> "Phrasebook":
        integrity, boilerplate = json.loads(stored.tobytes())
        return cls(integrity, frozenset(boilerplate))


def mine(
    documents: Sequence[list[str]], fewest: int = 4, longest: int = 4, threshold: float = 0.35
) -> dict[str, float]:
    """Phrases and their integrity. documents: tokens. fewest: how many documents must use a phrase."""
    counts = _frequent(documents, fewest, longest)
    total = sum(counts[gram] for gram in counts if len(gram) == 1)
    # How often each is the start or the end of one particular longer n-gram.
    absorbed: Counter[Words] = Counter()
    for gram in (gram for gram in counts if len(gram) > 2):
        if _has_telling_ends(gram) or len(gram) == longest + 1:
            for part in (gram[:size] for size in range(2, len(gram))):
                absorbed[part] = max(absorbed[part], counts[gram])
            for part in (gram[-size:] for size in range(2, len(gram))):
                absorbed[part] = max(absorbed[part], counts[gram])
    phrases = {}
    for gram, uses in counts.items():
        if 1 < len(gram) <= longest and _has_telling_ends(gram) and len(telling(gram)) >= len(gram) - 1:
            # Concordance: normalised pointwise mutual information, at the weakest joint.
            by_chance = max(counts[gram[:cut]] * counts[gram[cut:]] for cut in range(1, len(gram))) / total
            concordance = math.log(uses / by_chance) / math.log(total / uses)
            # Completeness: a piece of a longer fixed wording is no unit.
            completeness = 1 - (absorbed[gram] / uses) ** 2
            if (integrity := min(1, concordance) * completeness) >= threshold:
                phrases[" ".join(gram)] = round(integrity, 3)
    return phrases


def _has_telling_ends(gram: Words) -> bool:
    return len(telling((gram[0], gram[-1]))) == 2


def _frequent(documents: Sequence[list[str]], fewest: int, longest: int) -> dict[Words, int]:
    """In how many documents each frequent n-gram is, up to one word longer than a phrase may be."""
    vocabulary = Vocabulary()
    sequences = vocabulary.sequences([*words, BREAK] for words in documents)
    stream, spelling = sequences.indices.astype(np.int64), vocabulary.terms
    owner = np.repeat(np.arange(len(documents)), np.diff(sequences.indptr))
    usable = np.array([word != BREAK and not word.isdigit() for word in spelling])[stream]
    starts = np.flatnonzero(usable)
    grams = np.zeros(len(starts), np.int64)
    counts: dict[Words, int] = {}
    for size in range(1, longest + 2):
        # Only a frequent n-gram can grow into a frequent longer one.
        extends = usable[starts + size - 1]
        starts = starts[extends]
        keys = grams[extends] * len(spelling) + stream[starts + size - 1]
        # Stable, so that each n-gram's uses stay in the order of the documents.
        order = np.argsort(keys, kind="stable")
        starts, is_first = starts[order], np.diff(keys[order], prepend=-1) > 0
        grams, first = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
        uses = np.bincount(grams[is_first | (np.diff(owner[starts], prepend=-1) != 0)])
        common = uses >= (fewest if size > 1 else 1)
        counts.update(zip(_spelt(stream, starts[first[common]], size, spelling), uses[common].tolist(), strict=True))
        starts, grams = starts[uses[grams] >= fewest], grams[uses[grams] >= fewest]
    return counts


def _spelt(stream: np.ndarray, starts: np.ndarray, size: int, spelling: list[str]) -> Iterable[Words]:
    return (tuple(map(spelling.__getitem__, gram)) for gram in stream[starts[:, None] + np.arange(size)].tolist())
