"""The first sync after an upgrade, of files that the release before misread."""

import gzip

import pytest

from mailaudit.sources.local import mh, packing, source
from mailaudit.sources.local.formats import eml, mbox, separators, takeout
from mailaudit.store.account import open_account
from mailaudit.store.records import UnfinishedUpgrade
from support.mail import as_mbox, deliver, raw
from support.stores import as_takeout, put


def sync_as_the_release_did(local, mail):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "READER_VERSION", 1)
        patch.setattr(mbox, "REVISED", b"")
        patch.setattr(separators, "_separates", lambda *_: True)
        patch.setattr(takeout, "starts_like_one", lambda _: False)
        patch.setattr(mh, "is_message", lambda _: False)
        patch.setattr(mh, "is_removed", lambda _: False)
        patch.setattr(packing, "start_of", lambda path: (path.read_bytes(), False))
        patch.setattr(eml, "message_in", lambda file, _: file.read())
        local.sync()
    with open_account(local.state, str(mail)) as store:
        store.records.put(UnfinishedUpgrade(misread_files=True))


def test_what_is_now_read_better_was_not_moved_or_delivered_and_keeps_its_answers(local, mail, monkeypatch):
    monkeypatch.setattr(source, "_SETTLED_NS", 0)
    put(mail / "All.mbox", as_takeout(("Kiln,Glaze", raw("a")), ("Archived", raw("b")), ("Trash", raw("x"))))
    put(mail / "Trips", as_mbox(raw("c", "Ferry\nFrom Hull to Ghent\nDeparts: 18:30"), raw("d")))
    put(mail / "Packed.gz", gzip.compress(as_mbox(raw("e"))))
    put(mail / "MH/1", as_mbox(raw("f")))
    put(mail / "Old/1", raw("j"))
    put(mail / "Old/,2", raw("removed"))
    deliver(mail / "Dir", gzip.compress(raw("g")))
    moved = deliver(mail / "Dir", raw("h"))
    deliver(mail / "Other", raw("i"))
    sync_as_the_release_did(local, mail)
    assert local.mirror()["Trips"] == ["", "c", "d"]
    for name in "acf":
        assert local.run("keep", local.id_of(name)).code == 0
    ids = {name: local.id_of(name) for name in "abdfhij"}
    moved.rename(mail / "Other/cur" / moved.name)

    outcome = local.run("sync")
    assert "The mail of All is now read as other folders" in outcome.err
    folders = {"Kiln": "a", "Glaze": "a", "Archive": "b", "Trips": "cd", "Packed": "e", "MH": "f", "Dir": "g"}
    assert local.mirror() == {path: list(names) for path, names in (folders | {"Other": "hi", "Old": "j"}).items()}
    assert ids == {name: local.id_of(name) for name in ids}
    events = local.query("SELECT kind FROM events WHERE kind != 'kept' ORDER BY kind")
    assert events == ["moved", "removed"]  # h, and the file that MH had removed
    with open_account(local.state, str(mail)) as store:
        paths = {folder.id: folder.folder.path for folder in store.folders.present()}
        kept = {(paths.get(answer.folder), answer.subject[:12]) for answer in store.answers.keeps()}
    places = [("Kiln", "a"), ("Glaze", "a"), ("Trips", "c"), ("MH", "f")]
    assert kept >= {(path, local.id_of(name)) for path, name in places}

    put(mail / "MH/2", as_mbox(raw("new")))
    local.sync()
    assert local.query("SELECT kind FROM events ORDER BY id")[-1] == "arrived"


def test_a_later_command_does_not_scan_an_unchanged_takeout(local, mail, monkeypatch):
    monkeypatch.setattr(source, "_SETTLED_NS", 0)
    put(mail / "All.mbox", as_takeout(("Kiln", raw("a"))))
    local.sync()
    monkeypatch.setattr(takeout, "_scans", {})
    local.sync()
    assert (local.mirror(), takeout._scans) == ({"Kiln": ["a"]}, {})
