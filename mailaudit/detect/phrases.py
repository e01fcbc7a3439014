"""The phrases that set some messages apart from the rest."""

from collections.abc import Sequence

import numpy as np

from mailaudit.detect.survey import Survey
from mailaudit.domain import Envelope
from mailaudit.embed.recipe import SUBJECT
from mailaudit.text.terms import words


def is_wording(term: str) -> bool:
    """Whether a term is from the text, and worth showing."""
    return term[0].isalpha() and not any(letter.isdigit() for letter in term) and (len(term) > 2 or not term.isascii())


def telling_phrases(survey: Survey, rows: np.ndarray, count: int) -> tuple[str, ...]:
    """Common among these messages and rare outside them. Those in a subject come first: people name things there."""
    columns, inside = np.unique(survey.mail.terms[rows].indices, return_counts=True)
    merit = inside**2 / (survey.filed.term_totals[columns] + 1) * (inside > 1)
    terms = [survey.lexicon.terms[column] for column in columns]
    in_subjects = {term[1:]: uses for term, uses in zip(terms, inside, strict=True) if term[0] == SUBJECT}
    merit *= [1 + 3 * in_subjects.get(term, 0) / len(rows) for term in terms]
    people = _given_names([survey.envelopes[row] for row in rows])
    merit *= [term not in people for term in terms]
    return tuple(terms[at] for at in np.argsort(-merit, kind="stable") if merit[at] and is_wording(terms[at]))[:count]


def _given_names(envelopes: Sequence[Envelope]) -> set[str]:
    """Words of first.last@ addresses: they are in every greeting and signature, and name no subject."""
    addresses = {address.partition("@")[0] for one in envelopes for address in (one.sender, *one.recipients)}
    return {word for address in addresses if "." in address for word in words(address)}
