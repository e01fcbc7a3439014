"""The speed table's rows for the daemon, its model, and `sort`. Linux only.

PYTHONPATH=tests python tests/benchmarks/speed_live.py MAILDIR
"""

import itertools
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import numpy as np

from mailaudit.accounts.records import Problems
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.records import DaemonTimes
from mailaudit.config import Account
from mailaudit.digest.schedule import night_of
from mailaudit.filing.records import Backlog
from mailaudit.findings.records import LastAudit
from mailaudit.folders.names import split_period
from mailaudit.learning.online import up_to_date
from mailaudit.store.account import open_account
from mailaudit.sync.run import sync
from support.command import Installation
from support.server import free_port, is_listening, wait_until

ASKED, FILED, REST_SECONDS = 300, 100, 20
# A larger account is not audited again.
AUDITED_UP_TO = 200_000
# Suggestions are useful once so many of these held-back messages have their own topic among their three.
HELD_BACK, USEFUL = 40, 0.6


def installed(mailbox, state, scratch):
    """Paired, and with its nightly audit half a day away."""
    port, config = free_port(), scratch / "live.toml"
    at = (datetime.now() + timedelta(hours=12)).time().replace(second=0, microsecond=0)
    config.write_text(
        f'[accounts.big]\nmailbox = "{mailbox}"\n[digest]\ndeliver = "none"\n'
        f'[bridge]\nport = {port}\n[schedule]\nat = "{at:%H:%M}"\n'
    )
    mine = Installation(state, "--config", config)
    mine.port, mine.token = port, mine.rows("pair")[0]["token"]
    with open_account(state, "big") as store:
        store.records.put(DaemonTimes(last_night=night_of(datetime.now(), at)))
    return mine


@contextmanager
def running(mine):
    url, headers = f"http://127.0.0.1:{mine.port}/api/v1/", {"Authorization": f"Bearer {mine.token}"}
    with mine.daemon() as process, httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False) as client:
        wait_until(lambda: is_listening(mine.port), "the bridge listens")
        yield process.pid, client


def _family(pid):
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            for child in children.read_text().split():
                yield from _family(child)


def usage(pid):
    """Resident megabytes and seconds of CPU, of the process and all below it."""
    fields = [Path(f"/proc/{folder}/stat").read_text().rpartition(")")[2].split() for folder in _family(pid)]
    pages, ticks = sum(int(field[21]) for field in fields), sum(int(tick) for field in fields for tick in field[11:15])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6, ticks / os.sysconf("SC_CLK_TCK")


def _mapped_megabytes(pid, state):
    """Resident parts of the state's files, which the system takes back when it needs the memory."""
    found = re.findall(r"^\w+-\w+ (.*)\n(?:.*\n)*?Rss: +(\d+)", Path(f"/proc/{pid}/smaps").read_text(), re.MULTILINE)
    return sum(int(size) for mapping, size in found if str(state) in mapping) * 1024 / 1e6


def _files_by_folder(mailbox):
    """Their names, the oldest first."""
    found = {}
    for directory, _, names in os.walk(mailbox):
        if directory.endswith("/cur") and names:
            found[Path(directory)] = sorted(names)
    return dict(sorted(found.items()))


def some_files(mailbox, count):
    files = [(folder, name) for folder, names in _files_by_folder(mailbox).items() for name in names]
    return [folder / name for folder, name in random.Random(0).sample(files, count(len(files)))]


def linked_copy(source, target):
    subprocess.run(["cp", "-al", source, target], check=True)
    return target


def _milliseconds(client, route, content=None):
    began = time.perf_counter()
    client.post(route, content=content).raise_for_status()
    return 1000 * (time.perf_counter() - began)


@contextmanager
def _newcomers():
    """Gives a function that files a new message like the one in a file, beside it. They are taken out again."""
    with ExitStack() as added:

        def add(file):
            new = file.with_name(f"{time.time_ns()}-{file.name}")
            new.write_bytes(f"Message-ID: <{new.name}@example.org>\n".encode() + file.read_bytes())
            added.callback(new.unlink)

        yield add


def _learning_after_the_sync(mailbox, state, files):
    work, milliseconds = Workspace("big", Account(mailbox=mailbox), state), []
    sync(work)
    with work.store() as store, _newcomers() as add:
        store.commit_lazily()
        online = up_to_date(store, work)
        for file in files:
            add(file)
            sync(work)
            began = time.perf_counter()
            online.catch_up(store)
            milliseconds.append(1000 * (time.perf_counter() - began))
    return milliseconds


def rows(mailbox: Path, state: Path, scratch: Path, label: str):
    """(work, measured). The account "big" is synced and audited. Mail is added to it, and taken out again."""
    files, mine = some_files(mailbox, lambda total: ASKED), installed(mailbox, state, scratch)
    # Under another Message-ID, so that they count as new mail.
    messages = itertools.cycle([b"Message-ID: <new@example.org>\n" + file.read_bytes() for file in files])
    is_huge = mine.query("SELECT count(*) FROM messages")[0] > AUDITED_UP_TO

    def recorded(kind):
        with open_account(state, "big") as store:
            return store.records.get(kind)

    with _newcomers() as add, running(mine) as (pid, client):

        def learnt(file):
            add(file)
            return _milliseconds(client, "sync?wait=true")

        client.post("sync?wait=true").raise_for_status()
        asking = [_milliseconds(client, "suggest", next(messages)) for _ in range(ASKED)]
        learning = [learnt(file) for file in files[:FILED]]
        measured, during = f"{np.percentile(asking, 95):.0f} ms", []
        if not is_huge:
            before = recorded(LastAudit).at
            client.post("audit").raise_for_status()
            while recorded(LastAudit).at == before:
                assert "audit" not in recorded(Problems).by_activity, recorded(Problems)
                during.append(_milliseconds(client, "suggest", next(messages)))
                time.sleep(0.05)
            measured += f"; {np.percentile(during, 95):.0f} ms during an audit"
            wait_until(lambda: recorded(Backlog).sought, "the audit's process is through", 600)
        # What an add-on and its review page ask for.
        for route in ("status", "findings", "folders"):
            client.get(route).raise_for_status()
        time.sleep(3)
        began = usage(pid)[1]
        time.sleep(REST_SECONDS)
        (megabytes, ended), mapped = usage(pid), _mapped_megabytes(pid, state)
    busy = (ended - began) / REST_SECONDS
    alone = np.percentile(_learning_after_the_sync(mailbox, state, files[:FILED]), 95)
    yield f"A suggestion, at {label}", measured
    yield f"Learning a filed message, at {label}", f"{alone:.0f} ms; {np.percentile(learning, 95):.0f} ms with its sync"
    yield (
        f"The paired daemon at rest, at {label}",
        f"{megabytes - mapped:.0f} MB, and {mapped:.0f} MB of mapped files; {busy:.2%} of a core",
    )


def first_suggestion(large: Path, scratch: Path) -> float:
    """Seconds from the daemon's start on an empty state to useful suggestions for new mail."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        mailbox, held = linked_copy(large, Path(name) / "mail"), []
        folders = _files_by_folder(mailbox)
        # The newest of each folder, drawn as often as the folder gets mail.
        for folder in random.Random(0).choices(list(folders), [len(names) for names in folders.values()], k=HELD_BACK):
            file = folder / folders[folder].pop()
            held.append((split_period(folder.parent.relative_to(mailbox).as_posix())[0], file.read_bytes()))
            file.unlink()
        mine, began = installed(mailbox, Path(name) / "state", Path(name)), time.perf_counter()
        with running(mine) as (_, client):

            def is_right(topic, raw):
                suggestions = client.post("suggest", content=raw).raise_for_status().json()["suggestions"]
                return any(split_period(suggestion["folder"])[0] == topic for suggestion in suggestions)

            wait_until(lambda: client.post("suggest", content=held[0][1]).is_success, "it answers", 600)
            while True:
                was_whole, seconds = client.get("status").json()["accounts"][0]["ready"], time.perf_counter() - began
                if (right := np.mean([is_right(*item) for item in held])) >= USEFUL:
                    return seconds
                assert not was_whole, f"Even the whole model is right for only {right:.0%}."
                time.sleep(0.5)


def heaped(large, directory, share):
    """A copy with a random share of its mail in an Archive, and how many messages that is."""
    mailbox = linked_copy(large, directory / "mail")
    heap = some_files(mailbox, lambda total: int(share * total))
    (mailbox / "Archive" / "cur").mkdir(parents=True)
    for number, file in enumerate(heap):
        shutil.move(file, mailbox / "Archive" / "cur" / f"{number}.{file.name}")
    return mailbox, len(heap)


def starting_rows(large: Path, scratch: Path):
    yield "First useful suggestion, from an empty state", f"{first_suggestion(large, scratch):.1f} s"
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        mailbox, size = heaped(large, Path(name), 0.2)
        mine = Installation(Path(name) / "state", "--mailbox", mailbox)
        assert mine.spawn("sync", stdout=subprocess.DEVNULL).wait() == 0
        first, again = (_sort_seconds(mine, size) for _ in range(2))
    yield f"`sort` of {size:,}", f"{again:.0f} s; {first:.0f} s if it must first learn the account"


def _sort_seconds(mine, size):
    began = time.perf_counter()
    process = mine.spawn("sort", "Archive", "--format", "jsonl", stdout=subprocess.PIPE)
    lines = process.communicate()[0].splitlines()
    assert process.returncode == 0
    assert len(lines) > 0.9 * size
    return time.perf_counter() - began


def main(large):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        mailbox = linked_copy(large, scratch / "mail")
        assert installed(mailbox, scratch / "state", scratch).spawn("audit", stdout=subprocess.DEVNULL).wait() == 0
        for row in (*rows(mailbox, scratch / "state", scratch, large.name), *starting_rows(large, scratch)):
            print(*row, sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
