"""The messages that fit least within one folder. No other folder is needed."""

from dataclasses import dataclass

import numpy as np

from mailaudit.accounts.lookup import folder_named
from mailaudit.accounts.workspace import Workspace
from mailaudit.embed.recipe import PAPER, words_and_phrases
from mailaudit.embed.vocabulary import Vocabulary, counted, inverse_frequency
from mailaudit.errors import UsageError
from mailaudit.learning.counting import mine_phrasebook
from mailaudit.model.wording import best_wording
from mailaudit.views.row import AboutMail, InAccount

FEWEST_MESSAGES = 10
FEWEST_TERMS = 3


@dataclass(frozen=True)
class Outlier(AboutMail, InAccount):
    folder: str
    score: float  # the share of it that its folder's topics leave unexplained
    words: tuple[str, ...]


def outliers(work: Workspace, path: str, limit: int | None) -> list[Outlier]:
    """The least fitting first. Messages with next to no words come last: there is nothing to explain."""
    from mailaudit.detect.within import find_misfits  # noqa: PLC0415 (scikit-learn)

    with work.store() as store, store.transaction(write=False):
        stored = folder_named(store, path)
        numbers = sorted(store.mirror.newest_in(stored.id, -1))
        envelopes = dict(zip(numbers, store.messages.envelopes(numbers), strict=True))
        numbers = [number for number in numbers if not envelopes[number].is_digest]
        if len(numbers) < FEWEST_MESSAGES:
            raise UsageError(
                f"{stored.folder.path} has {len(numbers)} messages; it takes {FEWEST_MESSAGES} to see what fits."
            )
        with work.progress("Finding the folder's topics", None):
            book, vocabulary = mine_phrasebook(store, numbers), Vocabulary()
            counts = counted(
                vocabulary.sequences(words_and_phrases(message, book) for message in store.messages.read(numbers))
            )
            misfits = find_misfits(PAPER.weigh(counts, inverse_frequency(counts), vocabulary.marks()))
    scores, terms = misfits.scores * (np.diff(counts.indptr) >= FEWEST_TERMS), vocabulary.terms
    return [
        Outlier(
            envelopes[numbers[row]],
            stored.folder.path,
            float(scores[row]),
            best_wording((terms[at] for at in misfits.unexplained(row)), 6),
            account=work.name,
        )
        for row in np.argsort(-scores, kind="stable")[:limit]
    ]
