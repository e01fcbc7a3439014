import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from mailaudit.detect import HNMF, RNMF
from support.mail import deliver, raw, write_maildirs


def counts(seed):
    return np.random.default_rng(seed).poisson(0.4, (30, 20)).astype(float)


@parametrize_with_checks([HNMF(), RNMF()])
def test_they_follow_the_conventions(estimator, check):
    check(estimator)


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(1, 6), st.floats(0.1, 5), st.floats(0, 1))
def test_hnmfs_objective_falls_and_is_the_papers(seed, rank, alpha, beta):
    A = counts(seed)
    model = HNMF(rank, alpha=alpha, beta=beta, random_state=seed).fit(A)
    assert (np.diff(model.objective_) <= 1e-9).all()
    residual = A - model.coefficients_ @ model.components_
    lengths = np.linalg.norm(residual, axis=1)
    Z = residual * np.maximum(0, 1 - alpha / np.maximum(lengths, 1e-12))[:, None]
    literal = (
        ((residual - Z) ** 2).sum() / 2 + alpha * np.linalg.norm(Z, axis=1).sum() + beta * model.coefficients_.sum()
    )
    assert model.objective_[-1] == pytest.approx(literal)
    np.testing.assert_allclose(model.outlier_scores_, lengths, atol=1e-6)


@pytest.mark.parametrize("kind", [HNMF, RNMF])
def test_sparse_and_dense_input_agree(kind):
    dense, sparse = (kind(random_state=0).fit(form(counts(0))).outlier_scores_ for form in (np.array, sp.csc_matrix))
    np.testing.assert_allclose(dense, sparse, atol=1e-6)


@pytest.mark.parametrize("kind", [HNMF, RNMF])
def test_a_matrix_far_too_large_to_be_dense_is_fitted(kind):
    size, rows = 300_000, np.arange(300_000)
    columns = np.where(rows < 3, size - 1 - rows, rows % 2)
    scores = (
        kind(2, max_iter=8, random_state=0)
        .fit(sp.csr_array((np.ones(size), (rows, columns)), (size, size)))
        .outlier_scores_
    )
    assert set(np.argsort(-scores)[:3]) == {0, 1, 2}


def test_outliers_serves_a_single_archive(local, mail, letters):
    write_maildirs(mail, [letter for letter in letters if letter.folder == "Money/Bank" and letter.fault == "ok"])
    deliver(mail / "Money/Bank", raw("Beekeeping course", "Bring a veil; we inspect the hives and harvest honey."))
    deliver(mail / "Money/Bank", raw("", "ok"))
    first, second = local.rows("outliers", "money/bank", "--limit", 2)
    assert (first["subject"], "beekeeping" in first["words"], first["score"] > second["score"]) == (
        "Beekeeping course",
        True,
        True,
    )
    assert local.run("outliers", "Nowhere").code == 2
