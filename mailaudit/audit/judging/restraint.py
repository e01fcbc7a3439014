"""What an owner would hold against a finding, however likely the model finds it."""

import numpy as np

from mailaudit.embed.ragged import in_blocks
from mailaudit.embed.recipe import MAIL
from mailaudit.model.corpus import Corpus

# A catch-all holds this share of the mail, and the mean of its vectors is shorter than this.
CATCH_ALL_SHARE, CATCH_ALL_FOCUS = 0.25, 0.35
# Even without so many of its rarest words, such as a visitor's name, this share of a stray's text is new to its folder.
RARE_WORDS, FOREIGN_SHARE = 3, 0.25
_AT_ONCE = 256


def catch_alls(corpus: Corpus) -> np.ndarray:
    """The topics that take whatever has no better place."""
    tables = corpus.tables
    focus = np.linalg.norm(corpus.vectors.summed(tables.members), axis=1) / (tables.masses + 1e-9)
    return np.flatnonzero((tables.sizes >= CATCH_ALL_SHARE * tables.sizes.sum()) & (focus < CATCH_ALL_FOCUS))


def named_in_subject(corpus: Corpus, placements: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """topics: (placements, m). Whether the message's subject has the whole name of each."""
    shares = corpus.mail.holding(corpus.rows[placements]) @ corpus.lexicon.names["subject"]
    return shares[np.repeat(np.arange(len(topics)), topics.shape[1]), topics.ravel()].reshape(topics.shape) > 0.99


def is_about_something_else(corpus: Corpus, own_chances: np.ndarray) -> np.ndarray:
    """By placement. own_chances: the model's for the folder that each is in."""
    is_word = ~np.isin(corpus.lexicon.marks, [ord(mark) for mark in MAIL.parts])
    differs = np.zeros(len(corpus.rows), bool)
    for block in in_blocks(np.flatnonzero(own_chances < 0.5), _AT_ONCE):
        cells = corpus.mail.terms[corpus.rows[block]].tocoo()
        owners, columns, weights = (part[is_word[cells.col]] for part in (cells.row, cells.col, cells.data**2))
        used, positions = np.unique(columns, return_inverse=True)
        holders = corpus.tables.term_table.of(used)[positions, corpus.labels[block][owners]]
        is_foreign = holders < corpus.weights[block][owners] + 0.5
        # Each message's foreign words come first, the weightiest ahead.
        order = np.lexsort((-weights * is_foreign, owners))
        is_rare = is_foreign[order] & (np.arange(len(order)) - np.searchsorted(owners, owners) < RARE_WORDS)
        weights[order[is_rare]] = 0
        foreign, whole = (np.bincount(owners, part, len(block)) for part in (weights * is_foreign, weights))
        differs[block] = foreign > FOREIGN_SHARE * whole
    return differs
