"""The time to the first and to the next question about a large heap, and the daemon's memory. Linux only.

PYTHONPATH=tests python tests/benchmarks/speed_questions.py MAILDIR
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np

from mailaudit.filing.records import Backlog
from mailaudit.store.account import open_account
from speed_live import heaped, installed, running, usage
from support.server import wait_until

ANSWERED = 50


def rows(large):
    """For half of the mail in an Archive, through a daemon that has learnt the account."""
    with tempfile.TemporaryDirectory() as name:
        mailbox, size = heaped(large, Path(name), 0.5)
        mine = installed(mailbox, Path(name) / "state", Path(name))
        with running(mine) as (pid, client), ThreadPoolExecutor(1) as pool:

            def recorded(kind):
                with open_account(mine.state, "big") as store:
                    return store.records.get(kind)

            def timed(route, **asked):
                began = time.perf_counter()
                question = client.post(route, json={"folder": "Archive", **asked}).raise_for_status().json()["question"]
                return question, time.perf_counter() - began

            client.post("audit").raise_for_status()
            wait_until(lambda: recorded(Backlog).sought, "the audit's process is through", 1200)
            asking, peak = pool.submit(timed, "questions"), 0
            while not wait([asking], 0.1).done:
                with suppress(OSError):
                    peak = max(peak, usage(pid)[0])
            (question, first), later = asking.result(), []
            for number in range(ANSWERED):
                into = question["suggestions"][0] if question["suggestions"] and number % 2 else f"New {number}"
                question, seconds = timed("questions/answer", id=question["id"], answer="folder", into=into)
                later.append(seconds)
            after = usage(pid)[0]
    yield f"The first question about {size:,} messages", f"{first:.1f} s; {peak:.0f} MB in all the daemon's processes"
    yield f"Each of the next {ANSWERED}", f"{np.median(later):.2f} s, and {max(later):.2f} s at most; {after:.0f} MB"


if __name__ == "__main__":
    for row in rows(Path(sys.argv[1]).resolve()):
        print(*row, sep=" | ")
