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

from corpora import edit_headers, folders_of, survey_of
from mailaudit.detect.beliefs import fit_ranker
from mailaudit.detect.judge import judge
from mailaudit.detect.report_card import replay
from mailaudit.text.message import read_message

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


def without_threads(survey):
    keys = survey.mail.keys.copy()
    keys[:, 0] = np.arange(len(keys))
    return replace(survey, mail=replace(survey.mail, keys=keys))


def misfile(survey, seed):
    """New labels for 1.5% of the threads and 1% of the other messages, and which are which."""
    rng, labels, threads = random.Random(seed), survey.labels.copy(), survey.mail.threads[survey.rows]
    kinds = np.zeros(len(labels), int)
    for thread in np.unique(threads):
        members = np.flatnonzero(threads == thread)
        whole = len(members) > 1 and rng.random() < 0.015
        for group in [members] if whole else [[one] for one in members if rng.random() < 0.01]:
            labels[group] = rng.choice(survey.labels[~np.isin(survey.labels, survey.labels[group])])
            kinds[group] = 1 if whole else 2
    return labels, kinds


def measure(survey, plantings):
    rows = []
    for labels, kinds in plantings:
        planted = replace(survey, labels=labels)
        judgement = judge(planted, fit_ranker(planted))
        reported = judgement.reported()
        precision = (kinds[reported] > 0).mean()
        ranking = average_precision_score(kinds > 0, judgement.misfiled)
        rows.append([ranking, precision, reported[kinds == 1].mean(), reported[kinds == 2].mean()])
    past = replay(survey)
    untouched = judge(survey, fit_ranker(survey)).reported().mean()
    return [*np.mean(rows, axis=0), untouched, (past.topics[:, 0] == survey.labels[past.placements]).mean()]


def main():
    print("| Mail | Threads | Misfile AP | Precision | Threads found | Singles found | Accused untouched | Top 1 |")
    for load in (r_lists, spamassassin):
        survey = survey_of(load(sys.argv[1]))
        plantings = [misfile(survey, seed) for seed in SEEDS]
        for label, variant in (("with", survey), ("without", without_threads(survey))):
            figures = " | ".join(f"{figure:.3f}" for figure in measure(variant, plantings))
            print(
                f"| {load.__name__}, {len(survey.rows):,} in {len(survey.topics)} | {label} | {figures} |", flush=True
            )


if __name__ == "__main__":
    main()
