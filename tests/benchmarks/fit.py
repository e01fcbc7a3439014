"""Fit the constants in both weights.json files, and score the result on owners that it was not fitted on.

python tests/benchmarks/fit.py CORPORA [--write]
"""

import argparse
import json
import random
from collections import defaultdict
from dataclasses import asdict, replace
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from corpora import OTHER_OWNERS, OWNERS, corpus_of, folders_of
from fit_live import fit_scorer, material
from mailaudit.demo.mailbox import generate
from mailaudit.model import weights
from mailaudit.model.audit.baseline import FolderBaseline
from mailaudit.model.audit.decision import COLUMNS
from mailaudit.model.audit.scores import fit_ranker, score_topics, singly
from mailaudit.model.evidence import KINDS
from mailaudit.model.live import scorer
from mailaudit.model.quality.planting import plant
from mailaudit.model.ranker import FIRMNESS, Ranker, _Table
from quality import letters_of, print_scores

SEEDS = (1, 2, 3, 4)


def in_order(folders):
    """So that an archive and a directory of the same mail give the same constants."""
    return {name: sorted(folders[name]) for name in sorted(folders)}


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


def using(constants):
    return patch.object(weights, "FITTED", constants)


def rounded(names, values):
    return {name: round(float(value), 2) + 0.0 for name, value in zip(names, values, strict=True)}


def lessons(corpus):
    """(evidence, targets): what the audit fits this mailbox's own weights to."""
    with patch.object(Ranker, "fit") as fit:
        fit_ranker(corpus)
    return [(_Table.of(call.args[0]), call.args[1]) for call in fit.call_args_list]


def fit_start(owners):
    """The ranker without its hidden units, on all owners at once. It starts from zero, not from the shipped values."""
    pooled = [lesson for corpus in owners for lesson in lessons(corpus)]
    size = len(Ranker.untrained().weights)
    free = np.arange(len(KINDS))

    def loss(values):
        ranker = Ranker(np.bincount(free, values, size))
        losses, gradients = zip(*(ranker._loss(*lesson) for lesson in pooled), strict=True)
        # Kinds that say much the same are kept from cancelling out.
        return sum(losses) + FIRMNESS * values @ values / 2, sum(gradients)[free] + FIRMNESS * values

    linear = minimize(loss, np.zeros(len(free)), jac=True, method="L-BFGS-B").x
    return {"evidence": rounded(KINDS, linear)}


def fit_decision(mailboxes):
    signs, faults = [], []
    for planted in (plant(corpus, seed) for corpus in mailboxes for seed in SEEDS):
        holdout = singly(planted.corpus)
        scores = score_topics(planted.corpus, holdout, fit_ranker(planted.corpus))
        signs.append(FolderBaseline(planted.corpus, scores).signs(scores, holdout).matrix()[:, :-1])
        faults.append(planted.misfiled + 2 * planted.stray)
    model = LogisticRegression(max_iter=1000, tol=1e-7).fit(np.vstack(signs), np.concatenate(faults))
    in_place, misfiled, stray = np.column_stack([model.coef_, model.intercept_])
    return {"misfiled": rounded(COLUMNS, misfiled - in_place), "stray": rounded(COLUMNS, stray - in_place)}


def fit(corpora):
    real = [in_order(folders_of(corpora, name)) for name in OWNERS]
    # Their dates are made up, so they have nothing to teach about evidence; but they show what tidy folders are like.
    tidy = [
        thinned(in_order(folders_of(corpora, "20news")), 8, 250),
        thinned(in_order(folders_of(corpora, "arxiv")), 4, 400),
        *map(fictional, range(1, 7)),
    ]
    owners = [corpus_of(folders) for folders in real]
    started = replace(weights.FITTED, **fit_start(owners))
    with using(started):
        return replace(started, **fit_decision([*owners, *map(corpus_of, tidy)]))


def by_name(constants):
    groups = asdict(constants)
    return {f"{group}: {name}": value for group, row in groups.items() for name, value in row.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", metavar="CORPORA")
    parser.add_argument("--write", action="store_true", help="replace the shipped constants with the fresh ones")
    arguments = parser.parse_args()
    left_out = {owner: letters_of(arguments.corpora, owner) for owner in OTHER_OWNERS}
    # The order of a sum, and so its last digits, would depend on the number of threads.
    with threadpool_limits(1):
        shipped, fresh = weights.FITTED, fit(arguments.corpora)
        live = fit_scorer([one for lessons in material(arguments.corpora).values() for one in lessons])
    print("| Constant | Shipped | Fresh |\n|---|---|---|")
    for name, value in by_name(fresh).items():
        print(f"| {name} | {by_name(shipped).get(name, '–')} | {value} |", flush=True)
    if arguments.write:
        weights.FILE.write_text(json.dumps(asdict(fresh), indent=2) + "\n")
        scorer.FILE.write_text(live.as_json())
    for title, constants, weighs in (
        ("Fresh constants", fresh, live),
        ("Shipped constants", shipped, scorer.shipped()),
    ):
        with using(constants), patch.object(scorer, "shipped", return_value=weighs):
            print_scores(left_out, title)


if __name__ == "__main__":
    main()
