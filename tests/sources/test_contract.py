"""What every Source and Mover does, whether its mail is in memory, in a Maildir or on a server."""

import hashlib
import os
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import pytest

from mailaudit.cli.options import Scope
from mailaudit.errors import FolderError, UsageError
from mailaudit.folders.folder import Folder
from mailaudit.mail.reader import read_message
from mailaudit.sources.base import Copies, Flags, Identity, still_there
from support.mail import deliver, raw, with_attachment
from support.server import wait_until
from support.servers import SERVERS

ARRIVED = datetime(2024, 3, 1, tzinfo=UTC)
READ_AND_FLAGGED = (b"\\Flagged", b"\\Seen")
WITH_UIDS = ["memory", "Dovecot", "without MOVE", "Cyrus", "Courier", "UIDONLY"]
# A Maildir has no UIDs, no mark for deleted mail, and no move that stops halfway.
with_uids = pytest.mark.parametrize("kind", WITH_UIDS)


class Maildir:
    """With the calls of a `User` that the contract needs."""

    def __init__(self, root, dotted):
        self.root, self.dotted = root, dotted
        deliver(root, b"").unlink()

    def section(self, directory):
        return f'[accounts.work]\nmailbox = "{self.root}"\nwritable = true\n'

    def directory(self, folder):
        return self.root / (f".{folder.replace('/', '.')}" if self.dotted else folder)

    def add(self, folder, message, flags=(), arrived=ARRIVED):
        path = deliver(self.directory(folder), message, "".join(chr(flag[1]) for flag in flags))
        os.utime(path, (arrived.timestamp(),) * 2)

    def delete(self, folder, _, subject):
        for path in self.directory(folder).glob("cur/*"):
            if read_message(path.read_bytes()).envelope.subject == subject:
                path.unlink()

    def rename(self, old, new):
        self.directory(old).rename(self.directory(new))

    def without_uids(self):
        return {
            str(cur.parent.relative_to(self.root)).lstrip(".").replace(".", "/") or "INBOX": sorted(
                (path.name.partition(":")[2], path.stat().st_mtime_ns, path.read_bytes())
                for path in (*cur.iterdir(), *cur.with_name("new").iterdir())
            )
            for cur in self.root.rglob("cur")
        }


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(SERVERS[name]()))


@pytest.fixture(params=[*WITH_UIDS, "Maildir", "Maildir++"])
def kind(request):
    return request.param


@pytest.fixture
def box(request, kind, servers, mail):
    if kind.startswith("Maildir"):
        made = Maildir(mail, dotted="+" in kind)
    else:
        made = request.getfixturevalue("memory") if kind == "memory" else servers(kind).new_user()
    for folder, subject in (("A", "one"), ("A", "two"), ("B", "other")):
        made.add(folder, raw(subject), flags=READ_AND_FLAGGED, arrived=ARRIVED)
    return made


@pytest.fixture
def mine(box, configure, tmp_path):
    return configure(box.section(tmp_path))


@pytest.fixture
def work(mine):
    return Scope(config=mine.options[1], state=mine.state).only_workspace()


@pytest.fixture
def source(work):
    with work.source() as opened:
        yield opened


@pytest.fixture
def mover(work):
    with work.mover() as opened:
        yield opened


def folder_at(source, path):
    [folder] = (folder for folder in source.folders() if folder.path == path)
    return folder


def fetched_from(source, path):
    """{subject: (stub, bytes)}, in the order of the listing."""
    listing = source.listing(folder := folder_at(source, path))
    stubs = source.stubs_of(folder, listing.uidvalidity, listing.keys)
    fetched = sorted(source.fetch(folder, listing.uidvalidity, stubs), key=lambda pair: listing.keys.index(pair[0].key))
    return {read_message(data).envelope.subject: (stub, data) for stub, data in fetched}


def copies_in(source, path, *subjects):
    identities = {
        stub.key: Identity(read_message(data).envelope.fingerprint, frozenset())
        for subject, (stub, data) in fetched_from(source, path).items()
        if subject in subjects or not subjects
    }
    folder = folder_at(source, path)
    return Copies(folder, source.listing(folder).uidvalidity, identities)


def test_folders_come_with_decoded_paths(box, work):
    with work.mover() as mover:
        mover.create("B/Büro & Co")
    with work.source() as source:
        assert sorted(folder.path for folder in source.folders()) == ["A", "B", "B/Büro & Co", "INBOX"]
        assert source.listing(folder_at(source, "B/Büro & Co")).keys == []


def test_mail_is_listed_newest_first_and_reading_it_changes_nothing(box, source):
    box.add("A", newest := raw("three"), arrived=ARRIVED)
    before, fetched, copies = box.without_uids(), fetched_from(source, "A"), copies_in(source, "A")
    assert list(fetched) == ["three", "two", "one"]
    stub, data = fetched["three"]
    assert (data, stub.size, stub.received) == (newest, len(newest), ARRIVED.timestamp())
    [(key, header)] = source.headers(copies.folder, copies.uidvalidity, [stub.key])
    assert (key, header.rstrip()) == (stub.key, newest.partition(b"\r\n\r\n")[0])
    flags = source.flags(copies.folder, copies.uidvalidity, list(copies.messages))
    assert [flags[key] for key in copies.messages] == [Flags(False, False), Flags(True, True), Flags(True, True)]
    assert box.without_uids() == before


def test_mail_that_has_gone_is_left_out(box, source):
    copies, [left] = copies_in(source, "A"), copies_in(source, "A", "two").messages
    box.delete("A", "SUBJECT", "one")
    assert source.listing(copies.folder).keys == [left]
    asked = (copies.folder, copies.uidvalidity, list(copies.messages))
    assert set(source.flags(*asked)) == set(dict(source.headers(*asked))) == still_there(source, copies) == {left}


def test_a_token_changes_with_the_content_and_a_mark_survives_a_rename(kind, box, work):
    def status(path):
        with work.source() as source:
            folder = folder_at(source, path)
            # A directory that has only just changed has no token.
            wait_until(lambda: source.status(folder).token, "the folder has a token")
            return source.status(folder)

    first = status("A")
    box.add("B", raw())
    assert status("A") == first
    box.add("A", raw())
    second = status("A")
    box.delete("A", "SUBJECT", "one")
    assert len({first.token, second.token, status("A").token}) == 3
    box.rename("A", "Z")
    # Courier gives a renamed folder a new UIDVALIDITY, so there it is known by its mail.
    assert first.mark and (status("Z").mark == first.mark) == (kind != "Courier")


def test_statuses_that_come_together_are_those_that_come_singly(box, work):
    for number in range(8):
        box.add(f"F{number}", raw())
    with work.source() as source:
        folders = {folder.name: folder for folder in source.folders()}
        together = source.statuses(list(folders.values()))
        assert together == {name: source.status(folders[name]) for name in together}


@pytest.mark.parametrize("question", ["status", "listing"])
def test_a_folder_that_is_not_there_is_an_error_and_not_empty(source, question):
    with pytest.raises(FolderError):
        getattr(source, question)(Folder(b"Missing", "Missing"))
    assert len(fetched_from(source, "A")) == 2


def test_a_plan_changes_nothing_and_refuses_another_message_under_a_key(box, mover):
    before, originals = box.without_uids(), copies_in(mover, "A")
    first, second = originals.messages
    mistaken = replace(originals, messages=dict.fromkeys((first, second), originals.messages[first]))
    assert mover.plan(mistaken, folder_at(mover, "B")) == {second: "it is no longer there"}
    assert box.without_uids() == before


def test_what_is_applied_is_whole_and_checks_out(box, mover):
    before, originals, target = box.without_uids(), copies_in(mover, "A"), folder_at(mover, "B")
    assert (mover.check(originals), mover.plan(originals, target)) == (set(originals.messages), {})
    mover.apply(originals, target, copy_only=False)
    assert box.without_uids() == before | {"A": [], "B": sorted(before["A"] + before["B"])}
    assert (mover.check(originals), len(mover.check(copies_in(mover, "B")))) == (set(), 3)
    assert mover.plan(originals, target).keys() == originals.messages.keys()


def test_a_checksum_covers_the_attachment(box, mover):
    deeds = [with_attachment(b"x" * 100_000 + end) for end in (b"a", b"b")]
    for deed in deeds:
        box.add("B", deed)
    listing = mover.listing(folder := folder_at(mover, "B"))
    copies = Copies(folder, listing.uidvalidity, dict.fromkeys(listing.keys[:2], Identity("", frozenset())))
    assert set(mover.checksums(copies).values()) == {hashlib.sha256(deed).digest() for deed in deeds}


def test_a_renamed_folder_keeps_its_mail(box, mover):
    before = box.without_uids()
    mover.rename(folder_at(mover, "A"), "Z")
    before["Z"] = before.pop("A")
    assert (box.without_uids(), len(fetched_from(mover, "Z"))) == (before, 2)


def test_a_rename_never_replaces_a_folder(box, mover):
    before = box.without_uids()
    with pytest.raises(FolderError):
        mover.rename(folder_at(mover, "A"), "B")
    assert box.without_uids() == before


@pytest.mark.parametrize("path", ["", "a//b", "a\r\nb", "A/ /c"])
def test_a_name_that_cannot_be_is_refused(box, mover, path):
    before = box.without_uids()
    with pytest.raises(UsageError):
        mover.create(path)
    assert box.without_uids() == before


@with_uids
def test_a_moved_message_keeps_its_hint(mover):
    before, originals, target = fetched_from(mover, "A"), copies_in(mover, "A"), folder_at(mover, "B")
    mover.plan(originals, target)
    mover.apply(originals, target, copy_only=False)
    hints = {subject: stub.hint for subject, (stub, _) in fetched_from(mover, "B").items()}
    assert [hints[subject] for subject in before] == [stub.hint for stub, _ in before.values()]
    assert len(set(hints.values()) - {None}) == 3


@with_uids
def test_mail_marked_as_deleted_is_not_listed_moved_or_removed(box, mover):
    marked, other, target = copies_in(mover, "A", "one"), copies_in(mover, "A", "two"), folder_at(mover, "B")
    box.mark_deleted("A", "SUBJECT", "one")
    listing = mover.listing(marked.folder)
    assert (listing.keys, listing.count, mover.check(marked)) == (list(other.messages), 2, set(marked.messages))
    assert (mover.plan(marked, target).keys(), mover.plan(other, target)) == (marked.messages.keys(), {})
    mover.apply(other, target, copy_only=False)
    assert box.subjects() == {"INBOX": [], "A": ["one"], "B": ["other", "two"]}


@with_uids
@pytest.mark.parametrize("end", ["finish", "undo"])
def test_a_move_that_stopped_halfway_is_finished_or_undone(box, mover, end):
    before, originals, target = box.without_uids(), copies_in(mover, "A", "one"), folder_at(mover, "B")
    mover.plan(originals, target)
    mover.apply(originals, target, copy_only=True)
    assert box.subjects() == {"INBOX": [], "A": ["one", "two"], "B": ["one", "other"]}
    box.mark_deleted("A", "SUBJECT", "one")
    if end == "finish":
        mover.finish(originals)
        assert box.subjects() == {"INBOX": [], "A": ["two"], "B": ["one", "other"]}
    else:
        mover.undo(originals, copies_in(mover, "B", "one"))
        assert box.without_uids() == before


@with_uids
def test_keys_from_before_a_renumbering_are_refused(box, work):
    with work.mover() as mover:
        originals, target = copies_in(mover, "A"), folder_at(mover, "B")
    box.renumber("A")
    before = box.without_uids()
    with work.mover() as mover:
        for act in (
            lambda: mover.plan(originals, target),
            lambda: mover.check(originals),
            lambda: mover.finish(originals),
        ):
            with pytest.raises(FolderError, match="renumbered"):
                act()
    assert box.without_uids() == before


def test_mail_of_our_own_reaches_the_inbox(mine, mover):
    mover.deliver(raw("digest"))
    mine.sync()
    assert mine.mirror()["INBOX"] == ["digest"]


def test_move_and_undo_through_a_rename_and_a_new_folder(box, mine):
    mine.sync()
    before = box.without_uids()
    mine.rows("keep", mine.id_of("two"))
    mine.rows("move", mine.id_of("one"), "--to", "B/Büro & Co", "--create")
    assert mine.mirror()["B/Büro & Co"] == ["one"]
    box.rename("A", "Z")
    box.add("A", raw("newcomer"))
    assert (
        [row["target"] for row in mine.rows("undo")] == [row["folder"] for row in mine.rows("keep", "--list")] == ["Z"]
    )
    assert box.without_uids()["Z"] == before["A"]


def test_undo_takes_back_the_copy_that_was_moved(box, mine):
    twin = raw("twin")
    box.add("A", twin, flags=READ_AND_FLAGGED, arrived=ARRIVED)
    box.add("B", twin, flags=READ_AND_FLAGGED[:1], arrived=ARRIVED)
    mine.sync()
    before = box.without_uids()
    mine.rows("move", mine.id_of("twin"), "--from", "A", "--to", "B")
    mine.rows("undo")
    assert box.without_uids() == before
