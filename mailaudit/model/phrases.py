"""The phrases that set some messages apart from the rest."""

from collections.abc import Sequence

import numpy as np

from mailaudit.embed.recipe import SUBJECT
from mailaudit.mail.message import Envelope
from mailaudit.mail.terms import tokens
from mailaudit.model.corpus import Corpus
from mailaudit.model.wording import best_wording


def telling_phrases(corpus: Corpus, rows: np.ndarray, count: int) -> tuple[str, ...]:
    """Common among these messages and rare outside them. Those in a subject come first: people name things there."""
    columns, inside = np.unique(corpus.mail.terms[rows].indices, return_counts=True)
    merit = inside**2 / (corpus.tables.term_totals[columns] + 1) * (inside > 1)
    terms = [corpus.lexicon.terms[column] for column in columns]
    in_subjects = {term[1:]: uses for term, uses in zip(terms, inside, strict=True) if term[0] == SUBJECT}
    merit *= [1 + 3 * min(in_subjects.get(word, 0) for word in term.split()) / len(rows) for term in terms]
    people = _given_names([corpus.envelopes[row] for row in rows])
    merit *= [people.isdisjoint(term.split()) for term in terms]
    return best_wording((terms[at] for at in np.argsort(-merit, kind="stable") if merit[at]), count)


def _given_names(envelopes: Sequence[Envelope]) -> set[str]:
    """Words of first.last@ addresses: they are in every greeting and signature, and name no subject."""
    addresses = {address.partition("@")[0] for one in envelopes for address in (one.sender, *one.recipients)}
    return {word for address in addresses if "." in address for word in tokens(address)}
