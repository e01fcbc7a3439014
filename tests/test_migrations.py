import pytest

from mailaudit.store import database
from mailaudit.store.migrations import MIGRATIONS


@pytest.mark.parametrize("old", range(1, len(MIGRATIONS)))
def test_every_older_format_is_upgraded_with_its_rows(local, files, monkeypatch, old):
    local.sync()
    newest = local.state.rename(local.state.with_name("newest")) / database.FILE_NAME
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", MIGRATIONS[:old])
        with database.open_database(local.state) as opened:
            opened.execute("ATTACH ? AS newest", (str(newest),))
            for table in opened.column(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            ):
                columns = ", ".join(opened.column("SELECT name FROM pragma_table_info(?, 'main')", table))
                opened.execute(f"INSERT INTO {table} SELECT {columns} FROM newest.{table}")
        before = local.query("SELECT fingerprint FROM messages")
    assert local.sync()["fetched"] == 0
    assert local.query("SELECT fingerprint FROM messages") == before != []
    assert local.query("PRAGMA user_version") == [len(MIGRATIONS)]
