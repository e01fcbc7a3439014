"""One contract for both movers, and what is particular to a Maildir."""

import re
import subprocess
from datetime import UTC, datetime

import pytest

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import load_config
from mailaudit.errors import UsageError
from mailaudit.mail.reader import read_message
from mailaudit.sources.base import Copies, Identity
from mailaudit.sources.local.mover import MaildirMover
from support.mail import as_mbox, deliver, raw, snapshot
from support.mbsync import mbsync_settings

ARRIVED = datetime(2024, 3, 1, tzinfo=UTC)


class OnServer:
    def __init__(self, user, directory):
        self.user, self.section = user, user.section(directory)
        self.rename, self.contents = user.rename, user.without_uids

    def add(self, folder, message, read=True):
        self.user.add(folder, message, flags=[b"\\Flagged", *[b"\\Seen"] * read], arrived=ARRIVED)


class OnDisk:
    def __init__(self, root, dotted):
        self.root, self.dotted, self.section = root, dotted, f'[accounts.work]\nmailbox = "{root}"\nwritable = true\n'
        deliver(root, b"").unlink()

    def directory(self, folder):
        return self.root / (f".{folder.replace('/', '.')}" if self.dotted else folder)

    def add(self, folder, message, read=True):
        deliver(self.directory(folder), message, "FS" if read else "F")

    def rename(self, old, new):
        self.directory(old).rename(self.directory(new))

    def contents(self):
        return {
            str(cur.parent.relative_to(self.root)).lstrip(".").replace(".", "/") or "INBOX": sorted(
                (path.name.partition(":")[2], path.stat().st_mtime_ns, path.read_bytes())
                for path in (*cur.iterdir(), *cur.with_name("new").iterdir())
            )
            for cur in self.root.rglob("cur")
        }


@pytest.fixture(params=["IMAP", "Maildir", "Maildir++"])
def box(request, tmp_path, mail):
    made = (
        OnServer(request.getfixturevalue("user"), tmp_path)
        if request.param == "IMAP"
        else OnDisk(mail, "+" in request.param)
    )
    for folder, subject in (("A", "one"), ("A", "two"), ("B", "other")):
        made.add(folder, raw(subject))
    return made


@pytest.fixture
def mine(box, configure):
    (installation := configure(box.section)).sync()
    return installation


@pytest.fixture
def mover(mine):
    with Workspace("work", load_config(mine.options[1]).accounts["work"], mine.state).mover() as opened:
        yield opened


def copies_in(mover, path):
    [folder] = (one for one in mover.folders() if one.path == path)
    listing = mover.listing(folder)
    fetched = mover.fetch(folder, listing.uidvalidity, mover.stubs_of(folder, listing.uidvalidity, listing.keys))
    identities = {stub.key: Identity(read_message(data).envelope.fingerprint, frozenset()) for stub, data in fetched}
    return Copies(folder, listing.uidvalidity, identities)


def test_a_plan_changes_nothing_and_refuses_another_message_under_a_key(box, mover):
    before, originals = box.contents(), copies_in(mover, "A")
    first, second = originals.messages
    mistaken = Copies(
        originals.folder, originals.uidvalidity, dict.fromkeys((first, second), originals.messages[first])
    )
    assert mover.plan(mistaken, copies_in(mover, "B").folder) == {second: "it is no longer there"}
    assert box.contents() == before


def test_what_is_applied_is_whole_and_checks_out(box, mover):
    before, originals, target = box.contents(), copies_in(mover, "A"), copies_in(mover, "B").folder
    assert (mover.check(originals), mover.plan(originals, target)) == (set(originals.messages), {})
    mover.apply(originals, target, copy_only=False)
    assert box.contents() == before | {"A": [], "B": sorted(before["A"] + before["B"])}
    assert (mover.check(originals), len(mover.check(copies_in(mover, "B")))) == (set(), 3)
    assert mover.plan(originals, target).keys() == originals.messages.keys()


@pytest.mark.parametrize("path", ["", "a//b", "a\r\nb", "A/ /c"])
def test_a_name_that_cannot_be_is_refused(box, mover, path):
    before = box.contents()
    with pytest.raises(UsageError):
        mover.create(path)
    assert box.contents() == before


def test_mail_of_our_own_reaches_the_inbox(mine, mover):
    mover.deliver(raw("digest"))
    mine.sync()
    assert mine.mirror()["INBOX"] == ["digest"]


def test_move_and_undo_through_a_rename_and_a_new_folder(box, mine):
    before = box.contents()
    mine.rows("keep", mine.id_of("two"))
    mine.rows("move", mine.id_of("one"), "--to", "B/Büro & Co", "--create")
    assert mine.mirror()["B/Büro & Co"] == ["one"]
    box.rename("A", "Z")
    box.add("A", raw("newcomer"))
    assert (
        [row["target"] for row in mine.rows("undo")] == [row["folder"] for row in mine.rows("keep", "--list")] == ["Z"]
    )
    assert box.contents()["Z"] == before["A"]


def test_undo_takes_back_the_copy_that_was_moved(box, mine):
    twin = raw("twin")
    box.add("A", twin)
    box.add("B", twin, read=False)
    mine.sync()
    before = box.contents()
    mine.rows("move", mine.id_of("twin"), "--from", "A", "--to", "B")
    mine.rows("undo")
    assert box.contents() == before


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
