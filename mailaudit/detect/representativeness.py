"""How well a phrase stands for a folder (Fouché et al., ICDM 2020)."""

import numpy as np
import scipy.sparse as sp

K1, B = 1.2, 0.75


def one_hot(labels: np.ndarray, classes: int) -> sp.csr_array:
    ones = np.ones(len(labels), np.float32)
    return sp.csr_array((ones, labels, np.arange(len(labels) + 1)), shape=(len(labels), classes))


def representativeness(
    counts: sp.csr_array, labels: np.ndarray, classes: int, integrity: np.ndarray | None = None
) -> sp.csr_array:
    """integrity × popularity × distinctiveness, as (classes, phrases); zero where a class lacks the phrase.

    counts: (documents, phrases). labels: (documents,) in range(classes). integrity: (phrases,), by default 1.
    """
    members = one_hot(labels, classes).T.tocsr().astype(np.float64)
    tf, df = members @ counts, members @ (counts > 0)
    tf.sort_indices()
    df.sort_indices()
    owner = np.repeat(np.arange(classes), np.diff(tf.indptr))
    length = tf.sum(axis=1)
    ntf = tf.data * (K1 + 1) / (tf.data + K1 * (1 - B + B * length[owner] / length.mean()))
    ndf = np.log1p(df.data) / np.log1p(df.max(axis=1).toarray().ravel()[owner])
    strength = np.exp(ntf * ndf)
    # Each class that lacks the phrase adds exp(0).
    total = 1 + classes + np.bincount(tf.indices, strength - 1, minlength=counts.shape[1])
    values = np.log1p(tf.data) * strength / total[tf.indices]
    if integrity is not None:
        values *= integrity[tf.indices]
    return sp.csr_array((values, tf.indices, tf.indptr), shape=tf.shape)
