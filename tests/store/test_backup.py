"""The database is copied before its format changes."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from mailaudit.store import database
from mailaudit.store.upgrade.migrations import MIGRATIONS
from support.mail import deliver, raw

BACKUP = f"mailaudit.db.format-{len(MIGRATIONS)}.backup"


@pytest.fixture
def upgrade(local, mail, monkeypatch):
    deliver(mail / "Tax", raw("unmentionable"))
    local.sync()

    def run(script="CREATE TABLE newer (id)"):
        monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, script])
        return local.run("sync")

    return run


def subjects_in(path):
    with closing(sqlite3.connect(path)) as copy:
        return copy.execute("PRAGMA user_version").fetchone()[0], copy.execute(
            "SELECT subject FROM messages"
        ).fetchall()


def test_the_backup_is_the_old_database_and_private(local, upgrade):
    assert BACKUP in upgrade("DELETE FROM messages").err
    assert subjects_in(local.state / BACKUP) == (len(MIGRATIONS), [("unmentionable",)])
    assert (local.state / BACKUP).stat().st_mode & 0o077 == 0


def test_a_migration_that_fails_changes_nothing(local, upgrade):
    assert upgrade("DELETE FROM messages; SELECT * FROM missing").code == 1
    assert subjects_in(local.state / "mailaudit.db") == (len(MIGRATIONS), [("unmentionable",)])


DIES_AT_THE_BAR = """
import contextlib, os, pathlib, sys
from mailaudit.store import database

@contextlib.contextmanager
def bar(description, total):
    yield lambda *steps: description.startswith(sys.argv[2]) and os._exit(9)

database.MIGRATIONS += ["CREATE TABLE newer (id)", "CREATE TABLE newest (id)"]
with database.open_database(pathlib.Path(sys.argv[1]), bar):
    pass
"""


@pytest.mark.parametrize("bar", ["Backing up", "Upgrading"])
def test_an_upgrade_shows_progress_and_survives_being_killed(local, upgrade, monkeypatch, bar):
    assert subprocess.run([sys.executable, "-c", DIES_AT_THE_BAR, local.state, bar], check=False).returncode == 9
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, "CREATE TABLE newer (id)", "CREATE TABLE newest (id)"])
    assert local.sync()["fetched"] == 0
    assert subjects_in(local.state / "mailaudit.db") == (len(MIGRATIONS) + 2, [("unmentionable",)])
    assert subjects_in(local.state / BACKUP) == (len(MIGRATIONS), [("unmentionable",)])
    assert not list(local.state.glob("*unfinished*"))


def test_erase_takes_the_backup_too(local, upgrade):
    upgrade()
    local.run("erase", "--yes")
    assert not any(b"unmentionable" in path.read_bytes() for path in local.state.rglob("*") if path.is_file())


def test_it_goes_after_a_month(local, upgrade):
    upgrade()
    assert (local.state / BACKUP).exists()
    os.utime(local.state / BACKUP, (0, 0))
    local.sync()
    assert not (local.state / BACKUP).exists()
