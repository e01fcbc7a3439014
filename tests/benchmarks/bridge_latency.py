"""How long a suggestion takes through the bridge, at rest and during an audit.

PYTHONPATH=tests python tests/benchmarks/bridge_latency.py MAILDIR
"""

import itertools
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from support.running import bridged, configurer

AT_REST = 300


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6


def children(pid):
    return [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]


def measure(mailbox, directory):
    """Milliseconds at the 95th percentile, and megabytes."""
    files = random.Random(0).sample(sorted(Path(mailbox).rglob("cur/*")), AT_REST)
    # Under another Message-ID, so that they count as new mail.
    messages = itertools.cycle([b"Message-ID: <new@example.org>\n" + file.read_bytes() for file in files])
    with bridged(configurer(directory), f'[accounts.big]\nmailbox = "{mailbox}"\n') as (mine, client):

        def timed():
            began = time.perf_counter()
            client.post("suggest", content=next(messages)).raise_for_status()
            return 1000 * (time.perf_counter() - began)

        def audits():
            return mine.query("SELECT json FROM notes WHERE name = 'last audit'")

        at_rest = [timed() for _ in range(AT_REST)]
        memory = {
            "daemon": resident_megabytes(mine.process.pid),
            "model": max(map(resident_megabytes, children(mine.process.pid))),
        }
        before, during = audits(), []
        client.post("audit")
        while audits() == before:
            during.append(timed())
            time.sleep(0.05)
    return {
        "at rest": np.percentile(at_rest, 95),
        "during an audit": np.percentile(during, 95),
        "slowest then": max(during),
    } | memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(
            {name: round(float(value)) for name, value in measure(Path(sys.argv[1]).resolve(), Path(scratch)).items()}
        )
