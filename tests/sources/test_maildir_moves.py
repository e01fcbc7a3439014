"""What is particular to moving mail in a Maildir."""

import re
import subprocess
from datetime import UTC, datetime

import pytest

from mailaudit.sources.local.mover import MaildirMover
from support.mail import as_mbox, deliver, raw, snapshot
from support.mbsync import mbsync_settings

ARRIVED = datetime(2024, 3, 1, tzinfo=UTC)


@pytest.fixture
def disk(configure, mail):
    deliver(mail / "A", raw("one"), "Sa")
    deliver(mail / "B", raw("other"))
    (installation := configure(f'[accounts.work]\nmailbox = "{mail}"\nwritable = true\n')).sync()
    return installation


@pytest.mark.parametrize("path", ["..", "../outside", "A/../../outside", ".hidden", "A/cur", "notes.json", "x.sbd"])
def test_a_new_maildir_stays_inside_the_mailbox_and_can_be_found(disk, tmp_path, path):
    before = sorted(tmp_path.rglob("cur"))
    assert disk.run("move", disk.id_of("one"), "--to", path, "--create").code == 2
    assert sorted(tmp_path.rglob("cur")) == before


@pytest.mark.parametrize(
    ("file", "content", "target", "why"),
    [
        ("Box", as_mbox(raw()), "Box", "no plain Maildir"),
        ("B.msf", b"", "B", "move the message in Thunderbird"),
        ("A/dovecot-keywords", b"0 $Work\n", "B", "keyword"),
    ],
)
def test_what_a_rename_would_damage_is_refused(disk, mail, file, content, target, why):
    (mail / file).write_bytes(content)
    before = snapshot(mail)
    outcome = disk.run("move", disk.id_of("one"), "--to", target)
    assert (outcome.code, why in outcome.out, snapshot(mail)) == (1, True, before)


@pytest.mark.parametrize("meanwhile", ["flagged", "deleted"])
def test_a_file_that_changes_during_a_move_does_not_stop_the_others(disk, mail, monkeypatch, meanwhile):
    first, _ = (deliver(mail / "A", raw(subject)) for subject in ("first", "second"))
    disk.sync()
    apply = MaildirMover.apply

    def late(*arguments, **options):
        first.rename(f"{first}R") if meanwhile == "flagged" else first.unlink()
        apply(*arguments, **options)

    monkeypatch.setattr(MaildirMover, "apply", late)
    outcome = disk.run("move", disk.id_of("first"), disk.id_of("second"), "--to", "B")
    moved = ["first"] * (meanwhile == "flagged") + ["second"]
    assert (outcome.out.count("Moved"), disk.mirror()["B"]) == (len(moved), sorted([*moved, "other"]))


def test_a_copy_is_not_called_a_move_once_the_maildir_is_not_writable(disk, configure, mail, monkeypatch):
    monkeypatch.setattr(MaildirMover, "apply", lambda *arguments, **options: None)
    assert "Not confirmed" in disk.run("move", disk.id_of("one"), "--to", "B").out
    deliver(mail / "B", next((mail / "A/cur").iterdir()).read_bytes())
    configure(f'[accounts.work]\nmailbox = "{mail}"\n')
    assert (disk.sync()["moved"], disk.mirror()["A"]) == (0, ["one"])


def test_the_option_mailbox_never_writes(disk, mail):
    disk.rows("sync", "--mailbox", mail)
    before = snapshot(mail)
    assert (disk.run("move", disk.id_of("one"), "--to", "B", "--mailbox", mail).code, snapshot(mail)) == (2, before)


def test_a_move_survives_a_round_trip_through_mbsync(configure, user, mail, tmp_path):
    # Both folders use the UIDs 1 and 2, so a name that kept its UID would clash.
    for folder in "AB":
        user.add(folder, raw(f"{folder}1"), raw(f"{folder}2"), flags=[b"\\Flagged"], arrived=ARRIVED)
    (tmp_path / "mbsyncrc").write_text(mbsync_settings(user, mail) + "Expunge Both\nCopyArrivalDate yes\n")

    def mbsync():
        subprocess.run(["mbsync", "-q", "-c", tmp_path / "mbsyncrc", "all"], check=True)
        # mbsync marks what it uploads with a header of its own.
        return {
            folder: sorted((flags, date, re.sub(rb"X-TUID: .*\n", b"", head)) for flags, date, head in messages)
            for folder, messages in user.without_uids().items()
        }

    before = mbsync()
    mine = configure(f'[accounts.work]\nmailbox = "{mail}"\nwritable = true\n')
    mine.sync()
    mine.rows("move", mine.id_of("A1"), "--to", "B")
    mbsync()
    assert user.subjects() == {"INBOX": [], "A": ["A2"], "B": ["A1", "B1", "B2"]}
    mine.rows("undo")
    assert mbsync() == mbsync() == before
    mine.sync()
    assert (mine.mirror(), [row["kind"] for row in mine.rows("history", "--all")]) == (
        user.subjects(),
        ["put_back", "moved"],
    )
