"""Typed records, and the upgrade that makes them of a released state's notes."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import date

import pytest

from mailaudit.accounts.records import ConfiguredIn, Problems
from mailaudit.admin.records import DaemonTimes, ServedBridge
from mailaudit.config import Embedding
from mailaudit.filing.records import AutoFiling, WaitingMail
from mailaudit.mishaps.records import JudgedSplits
from mailaudit.store.account import open_account
from mailaudit.store.record import RecordWithoutMail, StoredRecord, all_kinds
from mailaudit.sync.records import Downloaded, LastSync, SeenTrash, TrashKeys
from released import frozen

# What the frozen states lack, as the release wrote it.
NOTES = {
    "auto file": {"event": 7, "waiting": {"ab": [5.0, None]}},
    "auto file judged from": 4.0,
    "auto file stopped": [3, 10],
    "auto file told": 2,
    "bin Junk": ["token", "mark", 0],
    "bin Junk holds": [1, 2],
    "bin What it holds": ["", "9", 4],
    "daemon started": 3.0,
    "downloaded": [6.0, 500],
    "excluded folders": [{"path": "A", "excluded_as": "A", "status": {"mark": "1"}, "missing_since": 0}],
    "folder made": "New",
    "index fault": "It crashed.",
    "last night": "2025-03-01",
    "moves waiting": {"A": 1},
    "organise offered": 8.0,
    "read differently": 3,
    "reading the archive for the first time": True,
    "roles by mail": {"4": "workflow"},
    "running score": {"answers": 5, "top1": 0.8, "bar": None, "sure_share": None, "sure_right": None},
    "served": {"port": 4000, "embedding": Embedding().model_dump(mode="json")},
    "splits judged": {"1 2": 6},
    "stop reported": ["It has stopped.", 9.0],
    "sync problem": {"activity": "sync", "since": 1.0, "failures": 2, "message": "No.", "needs_user": False},
    "takeouts": {"All.mbox": ["Kiln"]},
    "trouble reported": 2.0,
    "watch problem": None,
    "windows": {"1": [1000, 1000]},
}


def released_state(directory, release, *statements):
    frozen.unpack(frozen.HERE / release / "state.tar.xz", directory)
    with closing(sqlite3.connect(directory / frozen.DATABASE)) as connection, connection:
        for statement in statements:
            connection.execute(*statement)
    return open_account(directory, "work")


def test_every_kind_of_note_is_converted_and_a_torn_one_harms_no_other(tmp_path):
    written = {name: json.dumps(value) for name, value in NOTES.items()} | {"tidied": '{"torn'}
    inserts = [("INSERT OR REPLACE INTO notes SELECT id, ?, ? FROM accounts", note) for note in written.items()]
    with released_state(tmp_path, "format-5", *inserts) as store:
        records, damaged = store.records.read_all()
    unreleased = {
        "ruled mail",
        "configured in",
        "listed folders",
        "doubles",
        "forgetting",
        "traffic",
        "unfinished undo",
    }
    assert (damaged, {kind.stored_as for kind in records}) == ([], all_kinds().keys() - unreleased)
    assert records[WaitingMail] == WaitingMail(7, {"ab": (5.0, None)})
    assert records[AutoFiling] == AutoFiling(stopped=(3, 10), judged_from=4.0, told_batch=2)
    assert records[DaemonTimes] == DaemonTimes(3.0, date(2025, 3, 1))
    assert records[ServedBridge] == ServedBridge(4000, Embedding().model_dump_json())
    assert records[SeenTrash].statuses == {"Junk": ("token", "mark", 0), "What it holds": ("", "9", 4)}
    assert (records[TrashKeys].checksums, records[JudgedSplits].sizes) == ({"Junk": [1, 2]}, {1: {2: 6}})
    assert (list(records[Problems].by_activity), records[LastSync].moves_waiting) == (["sync"], {"A": 1})


def test_old_texts_move_into_blocks_and_a_damaged_one_is_queued(tmp_path):
    with released_state(tmp_path / "old", "format-4", ("UPDATE texts SET zlib_utf8 = x'00' WHERE message = 1",)) as old:
        numbers = old.database.column("SELECT id FROM messages ORDER BY id")
        texts = list(old.messages.texts(numbers))
        assert old.database.column("SELECT message FROM rereads WHERE tries = 0") == [1]
    with released_state(tmp_path / "new", "format-5") as new:
        assert (len(texts), texts[0]) == (len(numbers), "")
        assert texts[1:] == list(new.messages.texts(numbers[1:]))


def test_edits_at_once_lose_nothing(tmp_path):
    def count(_):
        with open_account(tmp_path, "work") as store:
            for _ in range(10):
                with store.records.edit(Downloaded) as downloaded:
                    downloaded.size += 1

    count(None)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(count, range(3)))
    with open_account(tmp_path, "work") as store:
        assert store.records.get(Downloaded).size == 40


def test_a_path_with_odd_bytes_is_kept(tmp_path):
    with open_account(tmp_path, "work") as store:
        store.records.put(ConfiguredIn("/caf\udce9"))
        assert store.records.get(ConfiguredIn).file == "/caf\udce9"


def test_a_new_record_cannot_escape_forgetting():
    @dataclass
    class Silent(StoredRecord, stored_as=None):
        subject: str = ""

    with pytest.raises(TypeError, match="forget"):
        Silent()
    with pytest.raises(TypeError, match="nothing would make it forget"):

        class Astray(RecordWithoutMail, stored_as="astray"):
            pass
