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
from functools import cached_property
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


def typical(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


class Subject:
    """A copy of a Maildir, as the account "big"."""

    def __init__(self, source, directory):
        self.directory, self.mailbox, self.state = directory, directory / "mail", directory / "state"
        self.mailbox.mkdir(parents=True)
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

    @cached_property
    def _small(self):
        subject = Subject(self._options.small, self._scratch / "small")
        return typical(subject.first_audit() for _ in range(REPEATS))

    @cached_property
    def _large(self):
        subject = Subject(self._options.large, self._scratch / "large")
        return subject, subject.first_audit()

    def _directory(self, name):
        return Path(tempfile.mkdtemp(prefix=name, dir=self._scratch))

    def small(self):
        ours, floor = self._small.seconds, run(sys.executable, FLOOR, self._options.small).seconds
        peer = run(*shlex.split(self._options.peer), "audit", "--mailbox", self._options.small).seconds
        measured = f"{peer / ours:.1f} ×: {ours:.1f} s against {peer:.0f} s. Floor {floor:.1f} s"
        yield "First audit, 10,000", "≥ 10 × as fast as the peer", measured

    def large(self):
        (subject, first), floor = self._large, run(sys.executable, FLOOR, self._options.large).seconds
        measured = f"{first.seconds / self._small.seconds:.1f} ×: {first.seconds:.0f} s; {first.gigabytes:.2f} GB"
        yield (
            "First audit, 100,000",
            "≤ 11 × that; ≤ 0.9 GB",
            f"{measured}; recall@30 {subject.recall():.3f}. Floor {floor:.0f} s",
        )
        subject.add(self._options.more)
        later = subject.audit().seconds
        yield "Audit after 200 new, at 100,000", "≤ 4% of the first", f"{later / first.seconds:.1%}: {later:.1f} s"
        yield from subject.live_rows("100,000")
        size = sum(path.stat().st_size for path in subject.state.rglob("*"))
        yield "State on disk, at 100,000", "≤ 400 MB", f"{size / 1e6:.0f} MB"
        soon = speed_live.first_suggestion(self._options.large, self._directory("first"))
        yield (
            "First useful suggestion, at 100,000",
            "≤ 10% of the first sync and audit",
            f"{soon / first.seconds:.0%}: {soon:.1f} s",
        )
        yield (
            "`sort` of 20,000 beside 80,000",
            "≤ 60 s",
            f"{speed_live.sort_seconds(self._options.large, self._directory('sort')):.0f} s",
        )

    def huge(self):
        subject = Subject(self._options.huge, self._scratch / "huge")
        first = subject.first_audit()
        measured = f"{first.seconds / self._large[1].seconds:.1f} ×: {first.seconds:,.0f} s; {first.gigabytes:.2f} GB"
        yield (
            "First audit, 1,000,000",
            "≤ 13 × the 100,000; ≤ 4 GB; recall@30 ≥ 0.9",
            f"{measured}; {subject.recall():.3f}",
        )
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
        measured = f"{peaks[1] / peaks[0]:.2f} ×: {peaks[1]:.2f} GB against {peaks[0]:.2f} GB"
        yield "10,000 messages in 2,000 folders", "≤ 1.3 × the memory of 20 folders", measured


def main():
    parts = ["small", "large", "syncs", "folders", "huge"]
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("small", "large", "more", "huge"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    print("| Work | Target | Measured |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        table = Table(options, Path(scratch))
        for part in options.only:
            for row in getattr(table, part)():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
