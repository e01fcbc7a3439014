"""The speed table. Needs mbsync, and Maildirs of 10,000, 100,000 and 200 further messages.

PYTHONPATH=tests python tests/benchmarks/speed.py SMALL LARGE MORE --peer "COMMAND"

The peer is run as COMMAND audit --mailbox SMALL.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import bridge_latency
from mailaudit.config import Account
from mailaudit.embed.nearest import nearest
from mailaudit.jobs.learning.load import load_model, load_placements
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.audit.judge import judge
from mailaudit.model.audit.scores import fit_ranker
from support.dovecot import Dovecot
from support.mbsync import mbsync_settings
from support.proxy import Proxy


def run(*command):
    """Seconds, and the peak megabytes of its largest process."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def mailaudit(*arguments):
    return run(sys.executable, "-m", "mailaudit", *arguments)


def row(work, target, measured):
    print(f"| {work} | {target} | {measured} |", flush=True)


def linked_copy(source, target):
    subprocess.run(["cp", "-aln", f"{source}/.", target], check=True)


def audits(options, scratch):
    small = mailaudit("audit", "--mailbox", options.small, "--state", scratch / "small")[0]
    peer = run(*shlex.split(options.peer), "audit", "--mailbox", options.small)[0]
    row("First audit, 10,000", "≥ 6 × as fast as the peer", f"{peer / small:.1f} ×: {small:.1f} s against {peer:.0f} s")
    mailbox, state = scratch / "large", scratch / "state"
    linked_copy(options.large, mailbox)
    (scratch / "big.toml").write_text(f'[accounts.big]\nmailbox = "{mailbox}"\n')
    where = ["--config", scratch / "big.toml", "--state", state]
    first, memory = mailaudit("audit", *where)
    row("First audit, 100,000", "≤ 13 × that; ≤ 2 GB", f"{first / small:.1f} ×: {first:.0f} s; {memory / 1000:.2f} GB")
    linked_copy(options.more, mailbox)
    later = mailaudit("audit", *where)[0]
    row("Audit after 200 new", "≤ 10% of the first", f"{later / first:.0%}: {later:.1f} s")
    row("State on disk", "", f"{sum(path.stat().st_size for path in state.rglob('*')) / 1e6:.0f} MB")
    figures = bridge_latency.measure(mailbox, scratch)
    row(
        "Suggestion, 95th percentile",
        "≤ 20 ms",
        f"{figures['at rest']:.0f} ms; {figures['during an audit']:.0f} ms during an audit",
    )
    row("A filed message learnt, 95th percentile", "≤ 50 ms", f"{figures['learning']:.0f} ms")
    row("The daemon, with its live model", "", f"{figures['daemon']:.0f} MB")
    neighbours(Workspace("big", Account(mailbox=mailbox), state))


def neighbours(work):
    with work.store() as store:
        corpus = load_model(store, load_placements(store, work.account), work).corpus
    exact = nearest(corpus.vectors, corpus.vectors, corpus.neighbours.rows.shape[1], np.arange(len(corpus.vectors)))
    recall = (corpus.neighbours.cosines[:, :30] >= exact.cosines[:, [29]] - 1e-5).mean()
    ranker = fit_ranker(corpus)
    ours, truth = (judge(one, ranker) for one in (corpus, replace(corpus, neighbours=exact)))
    top = [set(np.argsort(-one.out_of_place * ~one.excused)[:100]) for one in (ours, truth)]
    row("Neighbours", "Recall@30 ≥ 0.95; 95 of the top 100 findings", f"{recall:.3f}; {len(top[0] & top[1])}")


def syncs(options, scratch):
    with Dovecot() as server:
        user, near, config = server.new_user(), scratch / "near", scratch / "imap.toml"
        shutil.copytree(options.large, server.home(user))
        server.own(server.home(user))
        near.mkdir()
        (scratch / "mbsyncrc").write_text(mbsync_settings(user, near) + "Sync Pull\n")
        config.write_text(user.section(scratch))
        # Dovecot indexes on first sight, which neither should pay for.
        subprocess.run(
            ["doveadm", "-c", server.root / "dovecot.conf", "fetch", "-u", user.name, "size.virtual", "all"],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        where = ["--config", config, "--state", scratch / "imap"]
        for work, target in (("First `sync`, 100,000", 4), ("`sync` with nothing new", 2)):
            peer, ours = run("mbsync", "-q", "-c", scratch / "mbsyncrc", "all")[0], mailaudit("sync", *where)[0]
            row(work, f"≤ {target} × mbsync", f"{ours / peer:.1f} ×: {ours:.1f} s against {peer:.1f} s")
        with Proxy(server) as proxy:
            proxy.delay = 0.05
            config.write_text(user.section(scratch, port=proxy.port))
            seconds, folders = mailaudit("sync", *where)[0], len(list(server.home(user).rglob("cur")))
            row(
                "`sync` with nothing new, 50 ms away",
                "≤ 1 round trip a folder",
                f"{len(proxy.sent(rb'STATUS'))} for {folders} folders, {len(proxy.commands)} in all: {seconds:.0f} s",
            )
            proxy.commands.clear()
            seconds = mailaudit("sync", "--config", config, "--state", scratch / "far")[0]
            row("First `sync`, 50 ms away", "Not by message", f"{len(proxy.commands):,} round trips: {seconds:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("small", "large", "more"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--only", choices=["audits", "syncs"])
    options = parser.parse_args()
    print("| Work | Target | Measured |\n|---|---|---|")
    for part in (audits, syncs):
        if options.only in (None, part.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                part(options, Path(scratch))


if __name__ == "__main__":
    main()
