"""How well `sort` does on real owners' mail, in four kinds of heap.

python tests/benchmarks/sorting.py CORPORA
"""

import random
import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from corpora import OTHER_OWNERS, OWNERS, inbox_of, synced
from mailaudit.filing.sort import plan_sort
from mailaudit.mail.reader import read_message
from quality import Letter, by_folder, letters_of

WITH_INBOXES = ("enron-beck-s", "enron-campbell-l", "enron-sanders-r")
LOWER_BAR = 0.7


def scattered(letters, rng, homeless=0.01):
    """Three in ten, and all of some folders, whose mail then has no home."""
    sizes, gone = Counter(letter.folder for letter in letters), set()
    for folder in rng.sample(sorted(sizes), len(sizes)):
        if sum(sizes[letter] for letter in (*gone, folder)) <= 1.5 * homeless * len(letters):
            gone.add(folder)
    return [letter for letter in letters if letter.folder in gone or rng.random() < 0.3]


def figures(letters, heap):
    unsorted = set(map(id, heap))
    filed = [letter for letter in letters if id(letter) not in unsorted]
    with synced(by_folder(filed + [replace(letter, folder="Archive") for letter in heap])) as work:
        plan = plan_sort(work, "Archive")
    homes = {letter.message.envelope.fingerprint: letter.folder for letter in heap}

    def right(chosen):
        return np.mean([entry.suggested == homes[entry.envelope.fingerprint] for entry in chosen] or np.nan)

    sure, entries = plan.ticked, list(plan.entries)
    [lower] = (count for count in plan.bars if count.bar == LOWER_BAR)
    return (
        right(entries),
        len(sure) / len(entries),
        right(sure),
        lower.wrong or np.nan,
        1 - right(plan.at_bar(LOWER_BAR).ticked),
    )


def heaps(corpora, owner):
    letters, rng = letters_of(corpora, owner), random.Random(1)
    yield "Scattered", letters, scattered(letters, rng)
    yield "Much has no folder", letters, scattered(letters, rng, 0.2)
    yield "The latest fifth", letters, letters[len(letters) * 4 // 5 :]
    if owner in WITH_INBOXES:
        inbox = [Letter(raw, read_message(raw), "") for raw in inbox_of(corpora, owner)]
        yield "Scattered, and the real inbox", letters, scattered(letters, rng) + inbox


if __name__ == "__main__":
    rows = {}
    for owners, group in ((OWNERS, "four large"), (OTHER_OWNERS, "others")):
        for owner in owners:
            for kind, letters, heap in heaps(sys.argv[1], owner):
                rows.setdefault((kind, group), []).append(figures(letters, heap))
                print(owner, kind, np.round(rows[kind, group][-1], 3), file=sys.stderr)
    print("| Heap | Owners | Top 1 | Sure | Right when sure | Said to be wrong at 0.7 | Wrong there |")
    print("|---|---|---|---|---|---|---|")
    for (kind, group), means in sorted(rows.items(), key=lambda item: item[0][0]):
        print(f"| {kind} | {len(means)} {group} | {' | '.join(f'{row:.3f}' for row in np.nanmean(means, axis=0))} |")
