"""Running the mailaudit command, and looking at what it stored."""

import io
import json
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import pytest

from mailaudit.cli.main import main
from mailaudit.cli.options import Scope
from mailaudit.store.account import AccountStore
from mailaudit.store.database import open_database
from support import quick
from support.forked import ForkedCommand


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @classmethod
    def of(cls, process, stdin=None):
        out, err = process.communicate(stdin, timeout=120)
        return cls(process.returncode, out, err)

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


def up_to_rounding(rows):
    """The last digits of a float32 sum depend on how many messages are judged at once."""
    return [
        {key: pytest.approx(value, abs=1e-5) if isinstance(value, float) else value for key, value in row.items()}
        for row in rows
    ]


def mailaudit(*arguments, stdin=""):
    """In this process, which spares each call the imports."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["mailaudit", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Outcome(stop.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("main() returned")


@contextmanager
def handing_in(change):
    """Commands in this process work with change(workspace)."""
    workspaces = Scope.workspaces

    def changed(*arguments, **options):
        return [change(work) for work in workspaces(*arguments, **options)]

    with patch.object(Scope, "workspaces", changed):
        yield


class Installation:
    """One state directory, and the options that say where its mail is."""

    # The tests switch it on. Benchmarks measure a daemon that was started as a user's is.
    forks_daemons = False

    def __init__(self, state, *options):
        self.state, self.options = state, options

    def run(self, command, *arguments, stdin=""):
        return mailaudit(command, *self.options, "--state", self.state, *arguments, stdin=stdin)

    def spawn(self, command, *arguments, **options):
        """As a process of its own."""
        quick.leave_out()
        call = [sys.executable, "-m", "mailaudit", command, *self.options, "--state", self.state, *arguments]
        return subprocess.Popen(list(map(str, call)), text=True, **options)

    def fork(self, command, *arguments):
        """As `spawn`, but without the cost of the imports, without pipes, and not yet started."""
        quick.leave_out()
        return ForkedCommand(command, *self.options, "--state", self.state, *arguments)

    def run_apart(self, command, *arguments, stdin=""):
        process = self.spawn(command, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        return Outcome.of(process, stdin)

    @contextmanager
    def daemon(self):
        process = self.fork("run").start() if self.forks_daemons else self.spawn("run")
        try:
            yield process
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
            process.wait()

    def status(self, account=0):
        return json.loads(self.run("status", "--format", "jsonl").out.splitlines()[account])

    def id_of(self, subject):
        return self.query(f"SELECT substr(fingerprint, 1, 12) FROM messages WHERE subject = '{subject}'")[0]

    def rows(self, command, *arguments):
        return self.run(command, "--format", "jsonl", *arguments).rows

    def sync(self):
        return self.rows("sync")[0]

    def mirror(self, account=0):
        """{folder: sorted subjects}"""
        with open_database(self.state) as database:
            store = AccountStore(database, database.column("SELECT name FROM accounts ORDER BY id")[account])
            placements = store.mirror.placements()
            return {
                stored.folder.path: sorted(
                    envelope.subject
                    for envelope in store.messages.envelopes(n for n, folder in placements if folder == stored.id)
                )
                for stored in store.folders.present()
            }

    def query(self, sql):
        with open_database(self.state) as database:
            return database.column(sql)

    def dump(self):
        tables = self.query("SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL %'")
        with open_database(self.state) as database:
            return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
