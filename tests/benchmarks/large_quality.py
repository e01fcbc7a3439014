"""What the shortcuts of a large account cost: planted faults, found with them and with a full fit and exact search.

python tests/benchmarks/large_quality.py MAILDIR
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.metrics import average_precision_score

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.judging.judge import judge
from mailaudit.config import Account
from mailaudit.evaluation.planting import plant
from mailaudit.learning import space
from mailaudit.learning.load import load_filing, load_placements
from mailaudit.model.held_out import fit_ranker
from mailaudit.sync.run import sync
from mailaudit.vectors import installed

SEEDS = 2


def figures(corpus, seed):
    planted = plant(corpus, seed)
    judgement, faults = judge(planted.corpus, fit_ranker(planted.corpus)), planted.misfiled | planted.stray
    reported = judgement.reported()
    return average_precision_score(faults, judgement.out_of_place), faults[reported].mean(), reported[faults].mean()


def report(name, work):
    with work.store() as store, store.locked():
        store.traces.remove_copies()
        corpus = load_filing(store, load_placements(store, work.account), work).corpus
        for seed in range(SEEDS):
            print(f"{name}, seed {seed}: AP, precision, recall", np.round(figures(corpus, seed), 3), flush=True)


def main(maildir):
    with tempfile.TemporaryDirectory() as state:
        sync(work := Workspace("large", Account(mailbox=maildir), Path(state)))
        report("As shipped", work)
        with patch.object(space, "SAMPLE", sys.maxsize), patch.object(installed, "EXACT_BELOW", sys.maxsize):
            report("Full and exact", work)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
