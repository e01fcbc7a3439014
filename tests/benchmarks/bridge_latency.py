"""How long a suggestion takes through the bridge, at rest and during an audit, and how long learning takes.

PYTHONPATH=tests python tests/benchmarks/bridge_latency.py MAILDIR

It adds messages to MAILDIR, and takes them out again.
"""

import itertools
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from support.running import bridged, configurer

AT_REST, FILED = 300, 200


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6


def measure(mailbox, directory):
    """Milliseconds at the 95th percentile, and megabytes."""
    files = random.Random(0).sample(sorted(Path(mailbox).rglob("cur/*")), AT_REST)
    # Under another Message-ID, so that they count as new mail.
    messages = itertools.cycle([b"Message-ID: <new@example.org>\n" + file.read_bytes() for file in files])
    account = f'[accounts.big]\nmailbox = "{mailbox}"\n'
    with ExitStack() as added, bridged(configurer(directory), account) as (mine, client):

        def timed():
            began = time.perf_counter()
            client.post("suggest", content=next(messages)).raise_for_status()
            return 1000 * (time.perf_counter() - began)

        def learnt(file):
            new = file.with_name(f"benchmark-{file.name}")
            new.write_bytes(f"Message-ID: <{new.name}@example.org>\n".encode() + file.read_bytes())
            added.callback(new.unlink)
            began = time.perf_counter()
            client.post("sync?wait=true").raise_for_status()
            return 1000 * (time.perf_counter() - began)

        def audits():
            return mine.query("SELECT json FROM notes WHERE name = 'last audit'")

        at_rest = [timed() for _ in range(AT_REST)]
        learning = [learnt(file) for file in files[:FILED]]
        memory = resident_megabytes(mine.process.pid)
        before, during = audits(), []
        client.post("audit")
        while audits() == before:
            during.append(timed())
            time.sleep(0.05)
    return {
        "at rest": np.percentile(at_rest, 95),
        "during an audit": np.percentile(during, 95),
        "slowest then": max(during),
        "learning": np.percentile(learning, 95),
        "daemon": memory,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(
            {name: round(float(value)) for name, value in measure(Path(sys.argv[1]).resolve(), Path(scratch)).items()}
        )
