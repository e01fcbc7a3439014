"""The speed table. Needs Linux, mbsync, and Maildirs of 10,000, 100,000, 200 further and a million messages.

PYTHONPATH=tests python tests/benchmarks/speed.py SMALL LARGE MORE HUGE --peer "COMMAND"

The peer is run as COMMAND audit --mailbox SMALL. The temporary directory must be on the Maildirs' file system.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

import speed_live
import speed_sync
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.learning.load import load_filing, load_placements
from mailaudit.vectors.exact import nearest_among

FLOOR = Path(__file__).with_name("floor.py")
REPEATS = 3
RECALL_QUERIES = 2000


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:,.1f} s and {self.gigabytes:.2f} GB"


def resident_bytes(pid):
    """Of a process and all that it has started, with mapped files. What they share counts for each."""
    total = 0
    with suppress(OSError):
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(resident_bytes, children.read_text().split()))
    return total


def run(*command):
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.05)
    assert process.returncode == 0, command
    return Cost(time.perf_counter() - began, peak / 1e9)


def typical(runs):
    """Each run is a tuple of costs."""
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]


class Subject:
    """A copy of a Maildir, as the account "big"."""

    def __init__(self, source, directory):
        self.directory, self.mailbox, self.state = directory, directory / "mail", directory / "state"
        self.mailbox.mkdir()
        self.add(source)
        (directory / "big.toml").write_text(f'[accounts.big]\nmailbox = "{self.mailbox}"\n')

    def add(self, source):
        subprocess.run(["cp", "-aln", f"{source}/.", self.mailbox], check=True)

    def audit(self):
        return run(
            sys.executable, "-m", "mailaudit", "audit", "--config", self.directory / "big.toml", "--state", self.state
        )

    def first_audit(self):
        shutil.rmtree(self.state, ignore_errors=True)
        return self.audit()

    def recall(self):
        work = Workspace("big", Account(mailbox=self.mailbox), self.state)
        with work.store() as store:
            space = load_filing(store, load_placements(store, work.account), work).space
        live = np.flatnonzero(space.live)
        asked = live[:: max(1, len(live) // RECALL_QUERIES)]
        found = np.einsum("qd,qkd->qk", space.vectors[asked], space.vectors[space.lists.rows[asked, :30]])
        return np.mean(found >= nearest_among(space.vectors, live, asked, 30).cosines[:, -1:] - 1e-5)

    def live_rows(self, label):
        (scratch := self.directory / "live").mkdir()
        return speed_live.rows(self.mailbox, self.state, scratch, label)


class Table:
    """Each public method gives rows."""

    def __init__(self, options, scratch):
        self._options, self._scratch = options, scratch

    def _directory(self, name):
        return Path(tempfile.mkdtemp(prefix=name, dir=self._scratch))

    def small(self):
        small, peer = self._options.small, shlex.split(self._options.peer)
        subject = Subject(small, self._directory("small"))
        ours, theirs, floor = typical(
            (subject.first_audit(), run(*peer, "audit", "--mailbox", small), run(sys.executable, FLOOR, small))
            for _ in range(REPEATS)
        )
        ratio = f"{theirs.seconds / ours.seconds:.1f} times as fast as the peer's {theirs.seconds:.0f} s"
        yield "First audit, 10,000", f"{ours}; {ratio}. Floor {floor.seconds:.1f} s"

    def large(self):
        large, runs = self._options.large, []
        for _ in range(REPEATS):
            first = (subject := Subject(large, self._directory("large"))).first_audit()
            subject.add(self._options.more)
            runs.append((first, subject.audit()))
        (first, later), floor = typical(runs), run(sys.executable, FLOOR, large).seconds
        yield "First audit, 100,000", f"{first}; recall@30 {subject.recall():.3f}. Floor {floor:.0f} s"
        yield "Audit after 200 new, at 100,000", f"{later}; {later.seconds / first.seconds:.1%} of the first"
        yield from subject.live_rows("100,000")
        size = sum(path.stat().st_size for path in subject.state.rglob("*"))
        yield "State on disk, at 100,000", f"{size / 1e6:.0f} MB"
        yield from speed_live.starting_rows(large, self._directory("starting"))

    def huge(self):
        subject = Subject(self._options.huge, self._directory("huge"))
        yield "First audit, 1,000,000", f"{subject.first_audit()}; recall@30 {subject.recall():.3f}"
        yield from subject.live_rows("1,000,000")

    def syncs(self):
        yield from speed_sync.rows(self._options.large, self._directory("syncs"))

    def folders(self):
        files, peaks = sorted(self._options.small.rglob("cur/*")), []
        for count in (20, 2000):
            source = self._directory("folders")
            for number, file in enumerate(files):
                (folder := source / f"T{number * count // len(files):04}x/cur").mkdir(parents=True, exist_ok=True)
                (folder / f"{number}:2,S").hardlink_to(file)
            peaks.append(Subject(source, self._directory("split")).first_audit().gigabytes)
        yield "First audit, 10,000 in 2,000 folders", f"{peaks[1]:.2f} GB, against {peaks[0]:.2f} GB in 20 folders"


def main():
    parts = ["small", "large", "syncs", "folders", "huge"]
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("small", "large", "more", "huge"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    print("| Work | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        table = Table(options, Path(scratch))
        for part in options.only:
            for row in getattr(table, part)():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
