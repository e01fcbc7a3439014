"""After any fault, the next run ends as a clean one would."""

import resource
import shutil
import subprocess
import time

import pytest

from mailaudit.learning import counting
from mailaudit.learning import space as learn
from mailaudit.store.record import all_kinds
from mailaudit.sync import fetch
from support.command import Installation, Outcome, up_to_rounding
from support.mail import deliver, raw, write_maildirs


@pytest.fixture(scope="module")
def without_faults(letters, tmp_path_factory):
    directory = tmp_path_factory.mktemp("clean")
    write_maildirs(directory / "mail", letters)
    (directory / "config.toml").write_text("")
    return outcome_of(
        Installation(directory / "state", "--config", directory / "config.toml", "--mailbox", directory / "mail")
    )


@pytest.fixture
def clean(files, without_faults):
    """What a run without faults gives for `files`."""
    return without_faults


def outcome_of(installation):
    return sorted((row["id"], row["folder"], row["verdict"]) for row in installation.rows("audit", "--all"))


@pytest.mark.parametrize(
    "sign", ["*.db", "*.db-wal", "*.lock", "*cache/*/mail/*", "*cache/*/audit-weights", "*cache/*/beliefs"]
)
def test_a_kill_at_any_stage(local, clean, sign):
    process = local.fork("audit").start()
    while process.poll() is None and not any(local.state.glob(sign)):
        time.sleep(0.001)
    process.kill()
    process.wait()
    assert outcome_of(local) == clean


@pytest.mark.parametrize("room", [20_000, 200_000, 420_000])
def test_a_full_disk(local, clean, room):
    if room > 400_000:
        local.sync()

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with local.spawn("audit", preexec_fn=fill, stderr=subprocess.PIPE) as process:
        assert ("Free some space" in process.stderr.read(), process.wait()) == (True, 1)
    assert outcome_of(local) == clean


def test_two_commands_at_once(local, clean):
    processes = [local.spawn("audit", "--format", "jsonl", stdout=subprocess.PIPE) for _ in range(2)]
    first, second = map(Outcome.of, processes)
    assert (first.code, second.code) == (0, 0)
    assert first.rows == up_to_rounding(second.rows) != []
    assert outcome_of(local) == clean


def test_work_shared_between_processes_gives_the_same(local, clean, monkeypatch):
    for module in (fetch, learn):
        monkeypatch.setattr(module, "MANY", 10)
    monkeypatch.setattr(counting, "CHUNK", 100)
    assert outcome_of(local) == clean


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:8192] + bytes(len(data) - 8192)],
)
def test_a_damaged_database_is_reported_and_the_way_out_works(local, clean, damage):
    local.run("audit")
    database = local.state / "mailaudit.db"
    database.write_bytes(damaged := damage(database.read_bytes()))
    outcome = local.run("audit")
    assert (outcome.code, "move it away" in outcome.err, database.read_bytes()) == (1, True, damaged)
    database.unlink()
    assert outcome_of(local) == clean


def test_a_database_restored_from_a_backup_does_not_meet_newer_caches(local, mail, files, tmp_path):
    local.run("audit")
    shutil.copy(local.state / "mailaudit.db", tmp_path / "backup")
    passing = deliver(mail / "Choir", raw("first"))
    local.run("audit")
    passing.unlink()
    deliver(mail / "Choir", raw("takes its number"))
    shutil.copy(tmp_path / "backup", local.state / "mailaudit.db")
    assert "new fit" in local.run("audit").err


@pytest.mark.parametrize("lists", [b"", b'* LIST () "/" INBOX\r\n'], ids=["no folders", "only the inbox"])
def test_a_server_that_lists_nothing_wipes_nothing(audited, remote, proxy, lists):
    remote.run("keep", audited[0]["id"])
    before = outcome_of(remote)
    proxy.answer = lambda tag, command: lists + tag + b" OK done\r\n" if command.startswith(b"LIST") else None
    remote.run("audit")
    proxy.reset()
    assert remote.sync()["fetched"] == 0
    assert outcome_of(remote) == before


def test_status_and_doctor_see_any_damaged_page(local, files):
    local.sync()
    database = local.state / "mailaudit.db"
    whole = database.read_bytes()
    pages = local.query("SELECT rootpage FROM sqlite_schema WHERE name IN ('hints', 'text_places', 'tokens')")
    # SQLite's own check does not look into the last page of a long value.
    [ending] = local.query("SELECT substr(zstd, -40) FROM text_blocks ORDER BY length(zstd) DESC LIMIT 1")
    for start in [(page - 1) * 4096 for page in pages] + [whole.index(ending) // 4096 * 4096]:
        database.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        for outcome in (local.run("status"), local.run("doctor")):
            assert (outcome.code, "is damaged" in outcome.out + outcome.err) == (1, True)


@pytest.mark.parametrize("damage", ["'{\"torn'", "x'ff00'", "'\"words\"'", "'[7]'", "'{\"a\": [7]}'", "'1e300'"])
def test_damaged_records_are_mended(local, clean, damage):
    local.run("audit")
    for name in all_kinds():
        local.query(f"INSERT OR IGNORE INTO records VALUES (1, '{name}', '')")
    local.query(f"UPDATE records SET json = {damage}")
    assert "are damaged" in local.run("doctor").out
    assert "were damaged" in local.run("status").out
    local.query(f"UPDATE records SET json = {damage}")
    assert outcome_of(local) == clean
    assert [local.run(command).code for command in ("sync", "advice", "folders", "history", "status")] == [0] * 5
    assert "were damaged" not in local.run("status").out
