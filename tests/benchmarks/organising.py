"""How near `organise` comes to the folders that real owners made.

python tests/benchmarks/organising.py CORPORA
"""

import random
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from corpora import OTHER_OWNERS, OWNERS, synced
from mailaudit.organise.propose import propose
from quality import by_folder, letters_of
from sorting import scattered


def proposed(letters, heap):
    """Each proposal with the real folders of its mail, and those of the mail that is left."""
    unsorted = set(map(id, heap))
    filed = [letter for letter in letters if id(letter) not in unsorted]
    with synced(by_folder(filed + [replace(letter, folder="Archive") for letter in heap])) as work:
        proposals = propose(work, "Archive").proposals
    homes = {letter.message.envelope.fingerprint: letter.folder for letter in heap}
    return [
        (proposal, [homes.pop(member.envelope.fingerprint) for member in proposal.entries]) for proposal in proposals
    ], homes


def from_nothing(letters):
    proposals, left = proposed(letters, letters)
    groups = [homes for _, homes in proposals]
    real, made = zip(*((home, at) for at, homes in enumerate([*groups, left.values()]) for home in homes), strict=True)
    placed, pure = sum(map(len, groups)), sum(max(Counter(homes).values()) for homes in groups)
    return adjusted_mutual_info_score(real, made), pure / placed, placed / len(real), len(groups)


def beside_folders(letters):
    heap = scattered(letters, random.Random(1), 0.2)
    proposals, _ = proposed(letters, heap)
    right = [home == proposal.name for proposal, homes in proposals if proposal.exists for home in homes]
    new = [len(homes) for proposal, homes in proposals if not proposal.exists]
    return len(right) / len(heap), np.mean(right), sum(new) / len(heap), len(new)


if __name__ == "__main__":
    print("| Owners | Agreement | Purity | Covered | Folders | Into old folders | Right there | Into new | New |")
    print("|---" * 9 + "|")
    for owners, group in ((OWNERS, "Four large"), (OTHER_OWNERS, "Six others")):
        rows = []
        for owner in owners:
            letters = letters_of(sys.argv[1], owner)
            rows.append((*from_nothing(letters), *beside_folders(letters)))
            print(owner, np.round(rows[-1], 3), file=sys.stderr)
        print(f"| {group} | {' | '.join(f'{row:.3g}' for row in np.mean(rows, axis=0))} |")
