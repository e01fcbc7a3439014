"""Packing and unpacking what a release left behind."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent
FORMATS = sorted(HERE.glob("format-*"))
DATABASE = "mailaudit.db"


def format_of(state):
    with closing(sqlite3.connect(state / DATABASE)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def read(directory, name):
    return json.loads((directory / f"{name}.json").read_text("utf-8"))


def write(directory, name, value):
    (directory / f"{name}.json").write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


def pack(archive, top, paths):
    """Keeps times, which are a Maildir's arrival dates, and no owners."""

    def ownerless(entry):
        return entry.replace(uid=0, gid=0, uname="", gname="", mtime=int(entry.mtime), deep=False)

    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(paths):
            tar.add(path, path.relative_to(top), recursive=False, filter=ownerless)


def unpack(archive, top):
    with tarfile.open(archive) as tar:
        tar.extractall(top, filter="data")


def thaw(directory, state, user, archive="state"):
    """Puts back the state, and the user's mail with its UIDs and UIDVALIDITY."""
    state.mkdir(mode=0o700)
    unpack(directory / f"{archive}.tar.xz", state)
    unpack(directory / "maildir.tar.xz", user.server.home(user))
    user.server.own(user.server.home(user))
