"""Suggestions when each message is learnt as soon as it is filed, and how well what is called sure holds.

python tests/benchmarks/live.py CORPORA
"""

import sys

import numpy as np

from corpora import OTHER_OWNERS, OWNERS, synced, write
from mailaudit.jobs.learning.live.follower import up_to_date
from mailaudit.jobs.learning.live.suggest import Suggester
from mailaudit.jobs.sync.run import sync
from quality import by_folder, letters_of, mean, print_row, suggestion_figures

LAST = 600


def replay(letters):
    """The last messages, at most half, are each asked about, filed, and learnt."""
    first, answers = len(letters) - min(LAST, len(letters) // 2), []
    with synced(by_folder(letters[:first])) as work, work.store() as store:
        follower = up_to_date(store, work)
        for number, letter in enumerate(letters[first:]):
            answers.append(Suggester(follower, store).suggest([letter.message])[0].suggestions)
            write(work.account.mailbox, by_folder([letter]), prefix=f"{number}-")
            sync(work)
            follower.catch_up(store)
    return suggestion_figures(letters[first:], answers)


if __name__ == "__main__":
    for title, owners in {"Not fitted on": OTHER_OWNERS, "Fitted on": OWNERS}.items():
        print(f"\n| {title} | Top 1 | Top 3 | Sure | Right when sure |\n|---|---|---|---|---|")
        rows = []
        for owner in owners:
            rows.append(replay(letters_of(sys.argv[1], owner)))
            print_row(owner.removeprefix("enron-"), rows[-1])
        print_row("**Mean**", map(mean, np.transpose(rows)))
