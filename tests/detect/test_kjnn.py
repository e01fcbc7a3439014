from math import exp, log

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from mailaudit.detect import KJNN


def literal_scores(docs, y, phrases, counts, integrity, k, j):
    """The paper's equations, one loop for each sum."""
    classes, every_phrase = sorted(set(y)), range(len(phrases))

    def S(a, b):
        return (a @ b + 1) / 2

    def tf(p, c):
        return sum(counts[d][p] for d in range(len(docs)) if y[d] == c)

    def df(p, c):
        return sum(counts[d][p] > 0 for d in range(len(docs)) if y[d] == c)

    length = {c: sum(tf(p, c) for p in every_phrase) for c in classes}
    mean_length = sum(length.values()) / len(classes)

    def rel(p, c):
        ntf = tf(p, c) * 2.2 / (tf(p, c) + 1.2 * (1 - 0.75 + 0.75 * length[c] / mean_length))
        return ntf * log(1 + df(p, c)) / log(1 + max(df(q, c) for q in every_phrase))

    r = {
        (p, c): integrity[p] * log(1 + tf(p, c)) * exp(rel(p, c)) / (1 + sum(exp(rel(p, o)) for o in classes))
        for p in every_phrase
        for c in classes
    }

    def K(d):
        return sorted((o for o in range(len(docs)) if o != d), key=lambda o: -S(docs[d], docs[o]))[:k]

    def J(d):
        return sorted(every_phrase, key=lambda p: -S(docs[d], phrases[p]))[:j]

    def score(d, c):
        return sum(S(docs[d], docs[o]) * sum(S(docs[o], phrases[p]) * r[p, c] for p in J(o)) for o in K(d) if y[o] == c)

    return np.array([[score(d, c) for c in classes] for d in range(len(docs))])


def sample(seed, n=24, classes=3, phrases=9):
    rng = np.random.default_rng(seed)
    docs, words = (
        v / np.linalg.norm(v, axis=1, keepdims=True) for v in (rng.normal(size=(m, 5)) for m in (n, phrases))
    )
    counts = rng.poisson(0.3, (n, phrases))
    counts[:, 0] += 1
    return docs, rng.permutation(n) % classes, words, counts, rng.uniform(0.1, 1, phrases)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(3, 30), st.integers(5, 12), st.floats(0.5, 1))
def test_it_equals_the_literal_formulas(seed, k, j, p):
    docs, y, phrases, counts, integrity = sample(seed)
    model = KJNN(k=k, j=j, p=p).fit(
        docs, y, phrase_vectors=phrases, phrase_counts=sp.csr_array(counts), integrity=integrity
    )
    scores = literal_scores(docs, y, phrases, counts, integrity, k, j)
    entropy = np.array([-sum(s * log(s) for s in row / row.sum() if s > 0) for row in scores])
    gamma = np.quantile(entropy, p)
    np.testing.assert_allclose(model.class_scores_.toarray(), scores, rtol=1e-5)
    np.testing.assert_allclose(model.outlier_scores_, entropy, atol=1e-5)
    clear = abs(entropy - gamma) > 1e-5
    assert (model.type_o_ == (entropy > gamma))[clear].all()
    assert (model.type_m_ == ((entropy <= gamma) & (scores.argmax(axis=1) != y)))[clear].all()


def test_a_document_never_votes_for_itself_even_among_copies():
    model = KJNN(k=2).fit([[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]], ["a", "a", "b", "b", "b", "b"])
    assert model.class_scores_.toarray()[2].tolist() == [2, 0]
    assert np.flatnonzero(model.type_m_).tolist() == [2]
    assert model.misfile_scores_.argmax() == 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"y": [0] * 24}, "one class"),
        ({"phrase_counts": None}, "together"),
        ({"phrase_counts": np.ones((3, 9))}, "shape"),
        ({"integrity": np.full(9, 2)}, "between 0 and 1"),
        ({"neighbours": np.zeros((24, 2), int)}, "own list"),
        ({"X": np.full((24, 5), np.nan)}, "NaN"),
    ],
)
def test_bad_input_is_named(change, complaint):
    arguments = dict(zip(["X", "y", "phrase_vectors", "phrase_counts", "integrity"], sample(0), strict=True))
    with pytest.raises(ValueError, match=complaint):
        KJNN().fit(**arguments | change)


def test_the_ablations_are_what_the_paper_says():
    docs, y, phrases, counts, _ = sample(1)

    def fit(**settings):
        return KJNN(k=5, j=4, **settings).fit(docs, y, phrase_vectors=phrases, phrase_counts=counts)

    whole, r = fit(), fit().representativeness_.toarray()
    voters, closeness = np.eye(3)[y][whole.neighbours_], (docs @ phrases.T + 1) / 2
    nearest_phrases = closeness >= np.sort(closeness, axis=1)[:, [-4]]
    similarity = np.take_along_axis((docs @ docs.T + 1) / 2, whole.neighbours_.astype(int), 1)
    expected = [
        (clone(whole).set_params(j=0).fit(docs, y), (similarity[..., None] * voters).sum(axis=1)),
        (fit(use_neighbours=False), (closeness * nearest_phrases) @ r.T),
        (fit(weighted=False), ((nearest_phrases * r[y]).sum(axis=1)[whole.neighbours_, None] * voters).sum(axis=1)),
    ]
    for model, scores in expected:
        np.testing.assert_allclose(model.class_scores_.toarray(), scores, rtol=1e-5)
    assert (fit(entropy_gate=False).type_m_ == (whole.predicted_ != y)).all()


def test_the_explanation_has_the_nearest_documents_and_their_own_phrase():
    docs, y, phrases, counts, _ = sample(2)
    near = np.argsort(-docs @ docs[0])[:4]
    counts[:, 5] = 0
    counts[near, 5] = 3
    rows, columns = KJNN(k=3).fit(docs, y, phrase_vectors=phrases, phrase_counts=counts).explain(0, 1)
    assert (rows.tolist(), columns.tolist()) == (near[1:].tolist(), [5])
