"""The dialects of mbox, Takeout, Apple Mail and MH; and what is said of files that are not read."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile

import pytest

from mailaudit.mail.reader import read_message
from mailaudit.sources.local import packing
from mailaudit.sources.local.formats import mbox, takeout
from mailaudit.sources.local.source import LocalSource
from support.command import Installation
from support.mail import as_mbox, raw, snapshot
from support.stores import as_emlx, as_msg, as_takeout, lf, put

LINE = b"From ann@example.org Tue Nov 14 22:13:20 2023\n"
UUID = "5F0C2A9E-77AB-4C1D-9E3F-0123456789A"


def messages_in(root):
    source, found = LocalSource(root), {}
    for folder in source.folders():
        stubs = source.stubs_of(folder, 0, source.listing(folder).keys)
        found[folder.path] = [read_message(data) for _, data in source.fetch(folder, 0, stubs)][::-1]
    return found


def subjects_in(root):
    return {
        path: "".join(sorted(message.envelope.subject for message in found))
        for path, found in messages_in(root).items()
    }


def plain(subject, text):
    return lf(raw(subject, "")).rstrip() + b"\n\n" + text + b"\n"


def with_length(message, error=0):
    return b"Content-Length: %d\n%s" % (len(message.partition(b"\n\n")[2]) + error, message)


@pytest.mark.parametrize(
    "line",
    [
        LINE,
        b"From \n",
        b"From - Tue Nov 14 2023 22:13:20\n",
        b"From ann at example.org  Tue Nov 14 22:13:20 2023\n",
        b"From ???@??? Di, 14 Nov 2023 22:13:20 +0100\n",
        b"From the exporter\n",
        LINE + b">From - Tue Nov 14 2023 22:13:20\n",
        LINE + LINE,
    ],
)
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_an_mbox_is_split_at_its_separators_and_not_in_prose(mail, line, end):
    texts = [b"Tickets\nFrom Hull to Ghent\nDeparts: 18:30", b"Times\n\nFrom 9:00 on 3 May 2024\nTo: noon", b"Bye"]
    letters = [plain(name, text) for name, text in zip("abc", texts, strict=True)]
    put(mail / "Box", b"".join(line + letter + b"\n" for letter in letters).replace(b"\n", end))
    assert messages_in(mail) == {"Box": list(map(read_message, letters))}


def test_a_right_content_length_covers_a_quoted_mbox(mail):
    quoting = with_length(plain("a", b"Look:\n\n" + LINE + lf(raw("quoted"))))
    put(mail / "Box", LINE + quoting + b"\n" + LINE + plain("b", b"x") + b"\n" + LINE + quoting)
    assert subjects_in(mail) == {"Box": "aab"}
    assert not mbox.holds_several(LINE + quoting)


@pytest.mark.parametrize("error", [-5, 3, 90, 10**9])
def test_a_wrong_content_length_loses_nothing(mail, error):
    letters = [plain(name, b"Some words here.") for name in "abc"]
    put(mail / "Box", b"".join(LINE + with_length(letter, error) + b"\n" for letter in letters))
    assert messages_in(mail) == {"Box": list(map(read_message, letters))}


def test_a_patch_is_a_message_only_among_patches(mail):
    patch = b"From " + b"5e" * 20 + b" Mon Sep 17 00:00:00 2001\nFrom: cy@example.org\nSubject: p\n\n+x\n\n"
    put(mail / "List", LINE + plain("a", b"See:\n\n" + patch))
    put(mail / "Series", patch * 2)
    assert subjects_in(mail) == {"List": "a", "Series": "pp"}


def test_packed_mboxes_are_unpacked_once_and_leave_nothing_behind(mail, tmp_path, monkeypatch):
    letters = [raw(name, "grün") for name in "abc"]
    box = as_mbox(*letters)
    packed = {"A.mbox.gz": gzip.compress(box), "B.bz2": bz2.compress(box), "C.mbox.XZ": lzma.compress(box)}
    for name, data in (packed | {"D.mbox": box.decode().encode("utf-16")}).items():
        put(mail / name, data)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    unpacked, append, before = [], packing.Spool._append, snapshot(mail)
    monkeypatch.setattr(packing.Spool, "_append", lambda *given: unpacked.append(given[1]) or append(*given))
    assert messages_in(mail) == {name: list(map(read_message, letters)) for name in "ABCD"}
    assert (len(unpacked), list(temporary.iterdir()), snapshot(mail)) == (4, [], before)


def test_a_bomb_and_a_cut_file_are_refused_and_the_rest_is_read(local, mail, monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED_BYTES", 1 << 20)
    put(mail / "Bomb.gz", gzip.compress(as_mbox(raw()) + bytes(3 << 20)))
    put(mail / "Cut.gz", gzip.compress(as_mbox(raw()) * 2000, 0)[:-100])
    put(mail / "Fine.gz", gzip.compress(as_mbox(raw("a"))))
    outcome = local.run("sync")
    assert (outcome.code, "100 times its size" in outcome.err, "cut short" in outcome.err) == (1, True, True)
    assert local.mirror() == {"Fine": ["a"]}


@pytest.mark.parametrize(
    ("labels", "folders"),
    [
        ("Archived,Opened,Kiln,Work/Acme", ["Kiln", "Work/Acme"]),
        ('Inbox,Important,Starred,"Smith, Jones","The ""Shed"""', ["Inbox", "Smith, Jones", 'The "Shed"']),
        ("Unread,Category Updates,Category Theory,IMAP_$Junk,Long\r\n name", ["Category Theory", "Long name"]),
        ("Archived,Category Promotions", ["Archive"]),
        ("Archived,Sent", ["Sent"]),
        ("Trash,Kiln", ["Trash"]),
        ("Spam,Unread,Kiln", ["Spam"]),
        ("Inbox,Opened,Wichtig", ["Inbox", "Wichtig"]),
        ("=?UTF-8?Q?Posteingang,Wichtig,Ge=C3=B6ffnet,Kategorie:_=22Foren=22,B=C3=BCro?=", ["Büro", "Inbox"]),
        ('=?UTF-8?Q?Archiv=C3=A9s,Cat=C3=A9gorie=C2=A0:_Forums,"Eau,_?=\r\n =?UTF-8?Q?gaz"?=', ["Eau, gaz"]),
        ("Papelera,Abierto,Horno", ["Trash"]),
        ("Входящие,Непрочитанные,Печь", ["Inbox", "Печь"]),
    ],
)
def test_the_folders_of_a_takeouts_labels(mail, labels, folders):
    file = put(mail / "Takeout/Mail/All mail.mbox", as_takeout((None, raw("a")), (labels, raw("b"))))
    expected = dict.fromkeys(folders, "b") | {"Archive": "ab" if folders == ["Archive"] else "a"}
    assert subjects_in(mail) == subjects_in(file) == expected


def test_a_takeout_is_scanned_once_and_its_bins_are_not_fetched(local, mail, monkeypatch):
    labels = {"a": "Kiln,Glaze", "b": "Inbox,Kiln", "c": "Spam", "d": "Chat", "e": "Archived"}
    put(mail / "All.mbox.gz", gzip.compress(as_takeout(*((item, raw(name)) for name, item in labels.items()))))
    scans, scan = [], mbox.Mbox.scan
    monkeypatch.setattr(mbox.Mbox, "scan", lambda *given: scans.append(given) or scan(*given))
    local.sync()
    assert local.sync()["fetched"] == 0
    assert (local.mirror(), len(scans)) == ({"Archive": ["e"], "Glaze": ["a"], "Inbox": ["b"], "Kiln": ["a", "b"]}, 1)


def test_the_next_run_knows_the_folders_of_a_takeout_until_it_changes(mail, monkeypatch):
    file, known = put(mail / "All.mbox", as_takeout(("Kiln", raw("a")))), {}
    LocalSource(mail, known)
    monkeypatch.setattr(takeout, "_scans", {})
    assert ([folder.path for folder in LocalSource(mail, known).folders()], takeout._scans) == (["Kiln"], {})
    file.write_bytes(as_takeout(("Glazes", raw("a"))))
    assert [folder.path for folder in LocalSource(mail, known).folders()] == ["Glazes"]


def test_labels_count_for_nothing_once_the_mail_is_filed_in_another_program(mail):
    labelled = as_takeout(("Inbox,Kiln", raw("a")))
    put(mail / "Indexed.mbox", labelled)
    put(mail / "Indexed.mbox.msf", b"")
    put(mail / "Exported.mbox", labelled.replace(b"X-GM-THRID", b"X-Mozilla-Status: 0001\r\nX-GM-THRID"))
    put(mail / "Apple.mbox/mbox", labelled)
    put(mail / "mutt", labelled)
    assert subjects_in(mail) == dict.fromkeys(["Indexed", "Exported", "Apple", "mutt"], "a")


def test_apple_mails_store_is_one_account_a_directory(local, mail):
    account = mail / f"V10/{UUID}1"
    data = account / f"Work.mbox/{UUID}F/Data"
    put(data / "Messages/1.emlx", as_emlx(raw("a", Date=None)))
    put(data / "2/1/Messages/12001.partial.emlx", as_emlx(raw("b")))
    put(data / "2/1/Messages/12001.2.emlxpart", b"JVBERi0=")
    put(data / "Messages/3.emlx", as_emlx(raw("deleted"), flags=(1 << 33) + 3))
    put(data / "2/1/Attachments/12001/2/forwarded.eml", raw("attached"))
    put(account / "Work.mbox/Info.plist", b"<?xml")
    put(account / f"Work.mbox/Acme.mbox/{UUID}F/Data/Messages/4.emlx", as_emlx(raw("c")))
    put(mail / f"V10/{UUID}2/INBOX.mbox/Messages/5.emlx", as_emlx(raw("d")))
    put(mail / "V10/MailData/Envelope Index", b"SQLite format 3")
    outcome = local.run("sync")
    assert (outcome.code, "Skipped" in outcome.err) == (0, False)
    assert (local.mirror(0), local.mirror(1)) == ({"Work": ["a", "b"], "Work/Acme": ["c"]}, {"INBOX": ["d"]})
    assert local.query("SELECT sent FROM messages WHERE subject = 'a'") == [1_700_000_500]
    assert subjects_in(account / "Work.mbox") == {"Work": "ab", "Work/Acme": "c"}
    assert subjects_in(mail) == {"Work": "ab", "Work/Acme": "c", "INBOX": "d"}


def test_apple_mails_exports(mail):
    put(mail / "Work.mbox/mbox", as_mbox(raw("a")))
    put(mail / "Work.mbox/table_of_contents", b"\0\x0d\xbb\xa0")
    put(mail / "Work/Acme.mbox/mbox", as_mbox(raw("b")))
    assert subjects_in(mail) == {"Work": "a", "Work/Acme": "b"}
    assert subjects_in(mail / "Work.mbox") == subjects_in(mail / "Work.mbox/mbox") == {"Work": "a"}


def test_mh_folders_and_mboxes_with_numbers_for_names(mail):
    put(mail / "Marked/.mh_sequences", b"")
    put(mail / "Marked/2020", LINE + plain("a", b"x\n\n" + LINE + lf(raw("quoted"))))
    put(mail / "Marked/2021.gz", gzip.compress(raw("b")))
    for name in (",7", "#8"):
        put(mail / "Marked" / name, raw("removed"))
    for name in ("Bare/1", "Bare/2", "Years/2019", "Months/09", "Months/10"):
        put(mail / name, LINE + raw("c"))
    put(mail / "Rooms/101", as_mbox(raw("d"), raw("e")))
    numbered = {"Years/2019": "c", "Months/09": "c", "Months/10": "c", "Rooms/101": "de"}
    assert subjects_in(mail) == {"Marked": "ab", "Bare": "cc"} | numbered


def test_skipped_files_are_named_once_in_a_few_lines(local, mail):
    put(mail / "Box", as_mbox(raw("a")))
    for name in ("Box.msf", "popstate.dat", "dovecot.index.cache", ".DS_Store", "Thumbs.db"):
        put(mail / name, b"\0index")
    for number in range(40):
        put(mail / f"scans/{number:02}.pdf", b"%PDF")
    put(mail / "Old.bak", as_mbox(raw()))
    put(mail / "my mail.ost", b"!BDN")
    put(mail / "export.zip", b"PK\x03\x04")
    put(mail / "Saved/cut.msg", as_msg({0x37: "b"})[:600])
    lines = [line for line in local.run("sync").err.splitlines() if line.startswith("Skipped")]
    assert [line.split()[1] for line in lines] == ["Old.bak:", "export.zip:", "my", "scans/00.pdf,", "Saved/cut.msg:"]
    assert f"readpst -e -t e -o converted '{mail}/my mail.ost'" in lines[2]
    assert "and 30 more" in lines[3]
    again = local.run("sync")
    assert (again.code, "Skipped" in again.err, "could not" in again.err) == (0, False, False)


def test_a_mailbox_that_must_be_converted_first_is_told_how(tmp_path):
    with tarfile.open(tmp_path / "takeout.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("Takeout"), io.BytesIO())
    put(tmp_path / "mail.pst", b"!BDN")
    put(tmp_path / "mail.olm", b"PK\x03\x04")
    for name, remedy in {"takeout.tgz": "tar -xf", "mail.pst": "readpst", "mail.olm": "Apple Mail"}.items():
        outcome = Installation(tmp_path / "state", "--mailbox", tmp_path / name).run("audit")
        assert (outcome.code, remedy in outcome.err) == (2, True)
