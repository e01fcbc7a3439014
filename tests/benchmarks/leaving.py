"""What the live model says of mail that belongs in none of an account's few folders.

python tests/benchmarks/leaving.py CORPORA
"""

import random
import sys
from collections import defaultdict

import numpy as np

from corpora import folders_of, inbox_of, synced
from mailaudit.jobs.learning.live.suggest import suggest_for
from mailaudit.text.message import read_message

OWNERS = ("enron-beck-s", "enron-campbell-l", "enron-sanders-r")
TOPICS, AMONG_THE_LARGEST, SEEDS = 4, 12, (1, 2, 3)
NEW_SHARE = 0.3


def dated(raws):
    return sorted(raws, key=lambda raw: (read_message(raw).envelope.sent or 0, raw))


def accounts(corpora):
    """(name, the owner's folders, the inbox)"""
    for owner in OWNERS:
        yield owner.removeprefix("enron-"), folders_of(corpora, owner), inbox_of(corpora, owner)
    by_list = defaultdict(list)
    for raw in (raw for raws in folders_of(corpora, "spamassassin-ham").values() for raw in raws):
        by_list[read_message(raw).envelope.list_id.partition(".")[0]].append(raw)
    unlisted = by_list.pop("")
    yield "spamassassin-ham", by_list, unlisted


def figures(folders, inbox, seed):
    """A few folders stay and the others are archived. The latest mail of each, and of the inbox, is asked about."""
    largest = sorted(folders, key=lambda name: (-len(folders[name]), name))[:AMONG_THE_LARGEST]
    topics = {f"Topic {at}": folders[name] for at, name in enumerate(random.Random(seed).sample(largest, TOPICS))}
    archive = [raw for raws in folders.values() if raws not in topics.values() for raw in raws]
    stored, new = {}, {}
    for name, raws in (topics | {"Archive": archive, "INBOX": inbox}).items():
        stored[name], new[name] = np.split(np.array(dated(raws), object), [round((1 - NEW_SHARE) * len(raws))])
    with synced(stored) as work:
        answers = {name: suggest_for(work, list(map(read_message, raws))) for name, raws in new.items()}
    return (
        *(np.mean([one.suggestions[0].sure for one in answers[name]]) for name in ("INBOX", "Archive")),
        *(np.mean([_is_left(one) for one in answers[name]]) for name in ("INBOX", "Archive")),
        np.mean([_is_left(one) for name in topics for one in answers[name]]),
    )


def _is_left(ranking):
    return ranking.leave > ranking.suggestions[0].confidence


if __name__ == "__main__":
    print("| Account | Sure: inbox | Sure: archive | Leave it: inbox | Leave it: archive | Leave it: topics |")
    print("|---|---|---|---|---|---|")
    for name, folders, inbox in accounts(sys.argv[1]):
        means = np.mean([figures(folders, inbox, seed) for seed in SEEDS], axis=0)
        print(f"| {name} | {' | '.join(f'{one:.3f}' for one in means)} |", flush=True)
