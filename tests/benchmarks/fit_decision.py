"""Print the weights in mailaudit/detect/decision.py, fitted on faults planted in public and fictional mail.

python tests/benchmarks/fit_decision.py CORPORA
"""

import random
import sys
from collections import defaultdict

import numpy as np
from sklearn.linear_model import LogisticRegression

from corpora import OWNERS, corpus_of, folders_of
from mailaudit.demo.mailbox import generate
from mailaudit.model.audit.baseline import FolderBaseline
from mailaudit.model.audit.scores import fit_ranker, score_topics, singly
from mailaudit.model.quality.planting import plant


def thinned(folders, large, size, seed=0):
    """A few large folders, and the others cut down to be dissolved into lone strays."""
    rng = random.Random(seed)
    kept = rng.sample(sorted(folders), large)
    sizes = {name: size if name in kept else rng.choice([1, 1, 2, 3, 6]) for name in folders}
    return {name: rng.sample(messages, min(len(messages), sizes[name])) for name, messages in folders.items()}


def fictional(seed):
    """Folders as distinct as those that rules fill."""
    folders = defaultdict(list)
    for letter in generate(seed):
        if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent"):
            folders[letter.folder].append(letter.raw)
    return thinned(folders, 3 + seed % 3, 20 + 10 * seed, seed)


def main():
    mailboxes = [folders_of(sys.argv[1], name) for name in OWNERS]
    mailboxes += [thinned(folders_of(sys.argv[1], "20news"), 8, 250), thinned(folders_of(sys.argv[1], "arxiv"), 4, 400)]
    mailboxes += map(fictional, range(1, 7))
    signs, faults = [], []
    for corpus in map(corpus_of, mailboxes):
        for planted in (plant(corpus, seed) for seed in range(1, 5)):
            holdout = singly(planted.corpus)
            scores = score_topics(planted.corpus, holdout, fit_ranker(planted.corpus))
            signs.append(FolderBaseline(planted.corpus, scores).signs(scores, holdout).matrix()[:, :-1])
            faults.append(planted.misfiled + 2 * planted.stray)
    model = LogisticRegression(max_iter=1000).fit(np.vstack(signs), np.concatenate(faults))
    weights = np.column_stack([model.coef_, model.intercept_])
    print((weights[1:] - weights[0]).round(2).tolist())


if __name__ == "__main__":
    main()
