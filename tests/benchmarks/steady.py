"""The daemon's memory while mail keeps coming, and is asked about and filed. Linux only.

PYTHONPATH=tests python tests/benchmarks/steady.py MAILDIR [MINUTES]
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from speed_live import installed, linked_copy, running, some_files, usage

SECONDS_APART = 6


def main(source, minutes):
    with tempfile.TemporaryDirectory() as name:
        mailbox = linked_copy(source, Path(name) / "mail")
        (inbox := mailbox / "INBOX" / "cur").mkdir(parents=True)
        files = itertools.cycle(some_files(mailbox, lambda total: min(total, 1000)))
        mine, measured = installed(mailbox, Path(name) / "state", Path(name)), []
        assert mine.spawn("audit", "--format", "jsonl", stdout=subprocess.DEVNULL).wait() == 0
        with running(mine) as (pid, client):
            for minute in range(minutes):
                for file in itertools.islice(files, 60 // SECONDS_APART):
                    new = inbox / f"{time.time_ns()}.steady:2,S"
                    new.write_bytes(raw := f"Message-ID: <{time.time_ns()}@example.org>\n".encode() + file.read_bytes())
                    time.sleep(SECONDS_APART / 2)
                    client.post("suggest", content=raw)
                    client.get("status").raise_for_status()
                    new.rename(file.with_name(new.name))
                    time.sleep(SECONDS_APART / 2)
                measured.append(usage(pid)[0])
                print(f"Minute {minute + 1}: {measured[-1]:.1f} MB", flush=True)
    later = np.array(measured[minutes // 6 :])
    print(f"After the first sixth, it grows by {np.median(np.diff(later[::5])) / 5:.2f} MB a minute.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 60)
