"""How fast `find` answers through the daemon, and what its index costs. Linux only.

PYTHONPATH=tests python tests/benchmarks/speed_find.py MAILDIR [STATE]
"""

import random
import re
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from mailaudit.store.account import open_account
from mailaudit.store.database import FILE_NAME
from mailaudit.store.upgrade.words import fill_the_index
from mailaudit.store.words import clear
from mailaudit.views.plain import day
from speed_live import installed, running
from support.server import wait_until

ASKED = 100


def searches(state):
    """By kind. Each is made from a random message, so that it finds something."""
    chance, kinds = random.Random(0), {}
    with open_account(state, "big") as store:
        paths, places = store.folders.paths(), chance.sample(store.mirror.placements(), 2 * ASKED)
        for (_, folder), message in zip(places, store.messages.read([number for number, _ in places]), strict=True):
            envelope, words = message.envelope, re.findall(r"[A-Za-z]{2,}", message.text)
            if len(words) < 3 or not (envelope.sender and envelope.sent):
                continue
            joined = re.findall(r"\w+(?:[-/.'@]\w+)+", message.text) or [envelope.sender]
            for kind, asked in {
                "One word": {"words": chance.choice(words)},
                "Three words": {"words": " ".join(chance.sample(words, 3))},
                "Parts that are joined, as in 2024/117": {"words": chance.choice(joined)[:100]},
                "A sender": {"from": envelope.sender},
                "A folder": {"folder": paths[folder]},
                "Before a date": {"before": day(envelope.sent)},
                "A word, a folder and a date": {
                    "words": words[0],
                    "folder": paths[folder],
                    "after": day(envelope.sent),
                },
                "Like a message": {"like": envelope.id},
            }.items():
                kinds.setdefault(kind, []).append(asked)
    return {kind: asked[:ASKED] for kind, asked in kinds.items()}


def print_cost(state, scratch):
    with closing(sqlite3.connect(state / FILE_NAME)) as database:
        query = "SELECT sum(pgsize), sum(pgsize * (name LIKE 'words%' OR name = 'messages_by_date')) FROM dbstat"
        whole, index = database.execute(query).fetchone()
        database.execute("VACUUM INTO ?", (str(scratch / "copy.db"),))
    with closing(sqlite3.connect(scratch / "copy.db")) as copy:
        clear(copy)
        began = time.process_time()
        fill_the_index(copy)
        copy.commit()
    rest = whole - index
    print(f"The index adds {index / 1e6:.0f} MB to the database's {rest / 1e6:.0f} MB: {index / rest:.0%}.")
    print(f"Filling it takes {time.process_time() - began:.0f} s of CPU.")


def cpu_of(pid):
    """In milliseconds, of its threads that are alive."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def print_times(kind, times):
    """times: (by the clock, the daemon's CPU) of each search."""
    figures = np.percentile(times, [50, 95], axis=0).T.ravel()
    print(f"| {kind} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        state = Path(sys.argv[2]) if sys.argv[2:] else scratch / "state"
        mine = installed(Path(sys.argv[1]).resolve(), state, scratch)
        mine.sync()
        print_cost(state, scratch)
        kinds, times, alike = searches(state), [], []
        with running(mine) as (pid, client):
            wait_until(lambda: client.get("status").json()["accounts"][0]["ready"], "it has learnt", 1200)
            print("| Search, in ms | Median | p95 | CPU, median | CPU, p95 |\n|---|---|---|---|---|")
            for kind, asked in kinds.items():
                own = []
                for body in asked:
                    cpu, began = cpu_of(pid), time.perf_counter()
                    found = client.post("find", json=body).raise_for_status().json()["messages"]
                    own.append((1000 * (time.perf_counter() - began), cpu_of(pid) - cpu))
                    alike += [[row["folder"] == found[0]["folder"] for row in found[1:11]]] if "like" in body else []
                print_times(kind, own)
                times += own
        print_times("All", times)
        same = np.mean([is_same for rows in alike for is_same in rows])
        print(f"{np.mean(list(map(bool, alike))):.0%} have like mail; of the first ten, {same:.0%} share its folder.")


if __name__ == "__main__":
    main()
