"""Sketching all of an account's mail, on two cores."""

from dataclasses import replace
from functools import partial

import numpy as np

from mailaudit.domain import EmbedderName, no_progress
from mailaudit.jobs.learning.live.build import words_of
from mailaudit.jobs.worker import Pool
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.live.sketch import Frequencies
from mailaudit.model.sorting.terms import Packed
from mailaudit.store.account import AccountStore

# How rare each term is, is counted in a sample of this size.
SAMPLE = 8000
CHUNK, MANY = 2500, 15_000


def sketches_of(store: AccountStore, work: Workspace, numbers: list[int]) -> Packed:
    frequencies, parts = Frequencies(), []
    # Each process would load the sentence model again.
    large = len(numbers) >= MANY and work.embedding.embedder != EmbedderName.MULTILINGUAL
    with work.progress("Reading", len(numbers)) as advance, Pool(large) as pool:
        sample = list(words_of(store.messages.read(numbers[:: -(-len(numbers) // SAMPLE)]), work))
        for words in sample:
            frequencies.count(words)
        if len(sample) == len(numbers):
            return Packed.of(map(frequencies.sketch, sample))
        sample.clear()
        chunks = (numbers[start : start + CHUNK] for start in range(0, len(numbers), CHUNK))
        for part in pool.map(partial(_sketched, replace(work, progress=no_progress), frequencies.cells), chunks):
            parts.append(part)
            advance(len(part.sizes))
    return Packed.joined(parts)


def _sketched(work: Workspace, cells: np.ndarray, numbers: list[int]) -> Packed:
    with work.store() as store:
        return Packed.of(map(Frequencies(cells).sketch, words_of(store.messages.read(numbers), work)))
