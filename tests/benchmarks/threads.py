"""Mail with real thread headers: misfile whole threads and single messages, with thread evidence and without.

python tests/benchmarks/threads.py CORPORA
"""

import random
import re
import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score

from corpora import corpus_of, edit_headers, folders_of
from mailaudit.audit.judging.judge import judge
from mailaudit.mail.reader import read_message
from mailaudit.model.held_out import fit_ranker

NEWEST_POSTS = 12_000
SEEDS = (1, 2, 3)


def r_lists(corpora):
    """The newest posts, without the tags and footers that name their list."""
    posts = [
        (read_message(raw).envelope.sent or 0, name, raw)
        for name, raws in folders_of(corpora, "r-lists").items()
        for raw in raws
    ]
    folders = defaultdict(list)
    for _, name, raw in sorted(posts)[-NEWEST_POSTS:]:
        folders[name].append(
            re.sub(rb"(?im)\[R(d|-[\w-]+)?\] ?|^.*(mailing list|listinfo|r-project\.org>?$).*\n", b"", raw)
        )
    return folders


def spamassassin(corpora):
    """Filed by List-Id, which is then removed, as are the tags; lists of under 20 messages are left out."""
    folders = defaultdict(list)
    for raw in (raw for raws in folders_of(corpora, "spamassassin-ham").values() for raw in raws):
        if list_id := read_message(raw).envelope.list_id:
            untagged = edit_headers(raw, rb"^(Subject:.*?)\[[^\]]*\] ?", rb"\1")
            # The corpus disguises hosts in two ways, so one list can have two ids.
            name = list_id.partition(".")[0]
            folders[name].append(edit_headers(untagged, rb"^(List-Id|To|Cc):.*\n([ \t].*\n)*", b""))
    return {name: raws for name, raws in folders.items() if len(raws) >= 20}


def without_threads(corpus):
    keys = corpus.mail.keys.copy()
    keys[:, 0] = np.arange(len(keys))
    return replace(corpus, mail=replace(corpus.mail, keys=keys))


def misfile(corpus, seed):
    """New labels for 1.5% of the threads and 1% of the other messages, and which are which."""
    rng, labels, threads = random.Random(seed), corpus.labels.copy(), corpus.mail.threads[corpus.rows]
    kinds = np.zeros(len(labels), int)
    for thread in np.unique(threads):
        members = np.flatnonzero(threads == thread)
        whole = len(members) > 1 and rng.random() < 0.015
        for group in [members] if whole else [[member] for member in members if rng.random() < 0.01]:
            labels[group] = rng.choice(corpus.labels[~np.isin(corpus.labels, corpus.labels[group])])
            kinds[group] = 1 if whole else 2
    return labels, kinds


def measure(corpus, plantings):
    rows = []
    for labels, kinds in plantings:
        planted = replace(corpus, labels=labels)
        judgement = judge(planted, fit_ranker(planted))
        reported = judgement.reported()
        precision = (kinds[reported] > 0).mean()
        ranking = average_precision_score(kinds > 0, judgement.misfiled)
        rows.append([ranking, precision, reported[kinds == 1].mean(), reported[kinds == 2].mean()])
    untouched = judge(corpus, fit_ranker(corpus)).reported().mean()
    return [*np.mean(rows, axis=0), untouched]


def main():
    print("| Mail | Threads | Misfile AP | Precision | Threads found | Singles found | Accused untouched |")
    for load in (r_lists, spamassassin):
        corpus = corpus_of(load(sys.argv[1]))
        plantings = [misfile(corpus, seed) for seed in SEEDS]
        for label, variant in (("with", corpus), ("without", without_threads(corpus))):
            figures = " | ".join(f"{figure:.3f}" for figure in measure(variant, plantings))
            print(
                f"| {load.__name__}, {len(corpus.rows):,} in {len(corpus.topics)} | {label} | {figures} |", flush=True
            )


if __name__ == "__main__":
    main()
