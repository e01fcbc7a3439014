"""Fit the audit's constants, and score them on owners that are left out.

PYTHONPATH=tests python tests/benchmarks/fit.py CORPORA [--write] [--cleanlab] [--left-out DIR]
"""

import argparse
import json
import random
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from corpora import OTHER_OWNERS, OWNERS, corpus_of, folders_of
from mailaudit.demo.mailbox import generate
from mailaudit.model import weights
from mailaudit.model.evidence import KINDS
from mailaudit.model.held_out import fit_ranker
from mailaudit.model.ranker import Ranker, _Table
from quality import by_folder
from support import hard_mailbox
from threads import spamassassin
from trials import cleanlab_scores, fit_faults, print_left_out, print_unseen, rounded, trials_of, using

# Their dates are made up or their folders filled by rules; but they show what tidy folders are like.
TIDY_WEIGHT = 0.4
# Keeps kinds of evidence that say much the same from cancelling out.
FIRMNESS = 200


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


def overlapping(seed):
    """Fictional folders that share words and people, with threads of terse replies. The tests use other seeds."""
    return in_order(by_folder(letter for letter in hard_mailbox.generate(seed)[0] if not letter.fault))


def lessons(corpus):
    """(evidence, targets): what the audit fits this mailbox's own weights to."""
    with patch.object(Ranker, "fit") as fit:
        fit_ranker(corpus)
    return [(_Table.of(call.args[0]), call.args[1]) for call in fit.call_args_list]


def fit_start(mailboxes):
    """The ranker without its hidden units, on all of them at once. It starts from zero, not from the shipped values."""
    pooled = [lesson for corpus in mailboxes for lesson in lessons(corpus)]
    size = len(Ranker.untrained().weights)
    free = np.arange(len(KINDS))

    def loss(values):
        ranker = Ranker(np.bincount(free, values, size))
        losses, gradients = zip(*(ranker._loss(*lesson) for lesson in pooled), strict=True)
        return sum(losses) + FIRMNESS * values @ values / 2, sum(gradients)[free] + FIRMNESS * values

    linear = minimize(loss, np.zeros(len(free)), jac=True, method="L-BFGS-B").x
    return {"evidence": rounded(KINDS, linear)}


def mailboxes(corpora):
    """The owners' by name, the tidy ones with thread headers, and the other tidy ones."""
    threaded = [in_order(spamassassin(corpora)), *map(overlapping, (11, 12))]
    tidy = [
        thinned(in_order(folders_of(corpora, "20news")), 8, 250),
        thinned(in_order(folders_of(corpora, "arxiv")), 4, 400),
        *map(fictional, range(1, 7)),
    ]
    owners = {name: corpus_of(in_order(folders_of(corpora, name))) for name in OWNERS + OTHER_OWNERS}
    return owners, list(map(corpus_of, threaded)), list(map(corpus_of, tidy))


def fit_audit(owners, threaded, tidy):
    """The constants, and by owner those that are fitted without them."""
    # Enron's mail has no References, so it cannot show what a thread is worth.
    started = replace(weights.FITTED, **fit_start([*(owners[name] for name in OWNERS), *threaded]))
    with using(started):
        trials = {name: trials_of(corpus) for name, corpus in owners.items()}
        others = [(trials_of(corpus, rounds=1), TIDY_WEIGHT) for corpus in threaded + tidy]

    def without(left_out):
        lessons = [(own, 1) for name, own in trials.items() if name != left_out]
        return replace(started, faults=fit_faults(lessons + others))

    left_out = {name: without(name) for name in owners}
    print_left_out({name: (trials[name], left_out[name]) for name in owners})
    return without(None), left_out


def as_json(constants):
    return json.dumps(asdict(constants), indent=2) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", metavar="CORPORA")
    parser.add_argument("--write", action="store_true", help="replace the shipped constants with the fresh ones")
    parser.add_argument("--cleanlab", action="store_true", help="also score unseen kinds of slip, beside cleanlab")
    parser.add_argument("--left-out", type=Path, metavar="DIR", help="write the constants without each owner there")
    arguments = parser.parse_args()
    # The order of a sum, and so its last digits, would depend on the number of threads.
    with threadpool_limits(1):
        owners, *others = mailboxes(arguments.corpora)
        constants, left_out = fit_audit(owners, *others)
        if arguments.cleanlab:
            print_unseen({name: (owners[name], left_out[name]) for name in owners}, cleanlab_scores)
    for name in left_out if arguments.left_out else ():
        (arguments.left_out / f"{name}.json").write_text(as_json(left_out[name]))
    fresh = as_json(constants)
    print(f"\nThe fresh constants {'are' if fresh == weights.FILE.read_text() else 'differ from'} those shipped.")
    if arguments.write:
        weights.FILE.write_text(fresh)


if __name__ == "__main__":
    main()
