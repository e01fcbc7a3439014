"""The way back from the trash, the junk folder, and a folder's drag."""

import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from mailaudit.accounts.configured import configured_accounts
from mailaudit.accounts.labels import Labels
from mailaudit.config import load_config
from mailaudit.learning.lessons import lessons_of
from mailaudit.sources.imap.watch import mailbox_events
from mailaudit.store.account import open_account
from mailaudit.sync import trash as trash_sync
from support.gmail import ALL, SPAM, TRASH, Gmail
from support.mail import deliver, raw

SIZES = {"Tax": 24, "Choir": 14, "Home/Garden": 9, "INBOX": 12}


def about(topic, count, start=0, **headers):
    word = topic.rpartition("/")[2].lower()
    return [
        raw(f"{topic} {n:02}", f"All about {word}.", f"{word}{n}@example.org", 1_700_000_000 + n * 86400, **headers)
        for n in range(start, start + count)
    ]


def subject_of(message):
    return re.search(rb"Subject: (.*?)\r?\n", message)[1].decode()


class OnAServer:
    trash, junk = "Trash", "Junk"

    def __init__(self, user, mine):
        self.user, self.mine, self.rename = user, mine, user.rename

    def add(self, folder, messages):
        self.user.add(folder, *messages)

    def drag(self, folder, target, count):
        uids = sorted(self.user.contents()[folder])[:count]
        self.user.move(folder, target, "UID", f"{uids[0]}:{uids[-1]}")

    def empty(self, folder):
        self.user.delete(folder)

    def subjects(self):
        return {folder: subjects for folder, subjects in self.user.subjects().items() if subjects}


class OnDisk:
    """In the layout of Maildir++, where a folder's children do not move with it."""

    trash, junk = "Trash", "Junk"

    def __init__(self, root, mine):
        self.root, self.mine = root, mine

    def directory(self, folder):
        return self.root if folder == "INBOX" else self.root / f".{folder.replace('/', '.')}"

    def add(self, folder, messages):
        for part in ("cur", "new", "tmp"):
            (self.directory(folder) / part).mkdir(parents=True, exist_ok=True)
        for message in messages:
            deliver(self.directory(folder), message)

    def drag(self, folder, target, count):
        self.add(target, [])
        for path in sorted(self.directory(folder).glob("cur/*"))[:count]:
            path.rename(self.directory(target) / "cur" / path.name)

    def rename(self, folder, path):
        old, new = self.directory(folder).name, self.directory(path).name
        for directory in [self.directory(folder), *self.root.glob(f"{old}.*")]:
            if directory.exists():
                directory.rename(self.root / (new + directory.name.removeprefix(old)))

    def empty(self, folder):
        shutil.rmtree(self.directory(folder) / "cur")
        self.add(folder, [])

    def subjects(self):
        folders = {"INBOX", *(path.name[1:].replace(".", "/") for path in self.root.glob(".*"))}
        found = {folder: list(self.directory(folder).glob("cur/*")) for folder in folders}
        return {name: sorted(subject_of(path.read_bytes()) for path in paths) for name, paths in found.items() if paths}


class OnGmail:
    trash, junk = TRASH, SPAM

    def __init__(self, gmail, mine):
        self.gmail, self.mine, self.rename = gmail, mine, gmail.rename

    def add(self, folder, messages):
        self.gmail.create(folder)
        for message in messages:
            self.gmail.add(message, folder)

    def drag(self, folder, target, count):
        for message in list(self.gmail.labels[folder].messages.values())[:count]:
            self.gmail.label(message, target)
            self.gmail.unlabel(message, folder)

    def empty(self, folder):
        self.gmail.labels[folder].messages.clear()

    def subjects(self):
        labels = {name: label.messages.values() for name, label in self.gmail.labels.items() if name != ALL}
        return {name: sorted(map(subject_of, messages)) for name, messages in labels.items() if messages}


def filled(owner):
    for folder, count in SIZES.items():
        owner.add(folder, about(folder, count))
    owner.add(owner.trash, [raw("Thrown away long ago")])
    owner.mine.sync()
    owner.before = owner.subjects()
    return owner


@pytest.fixture(params=["MOVE", "COPY", "Maildir", "Gmail"])
def anyone(request, configure, tmp_path):
    if request.param == "Maildir":
        mail = request.getfixturevalue("mail")
        yield filled(OnDisk(mail, configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n')))
    elif request.param == "Gmail":
        with Gmail(tmp_path) as gmail:
            yield filled(OnGmail(gmail, configure(gmail.section(tmp_path))))
    else:
        user, proxy = request.getfixturevalue("user"), request.getfixturevalue("proxy")
        if request.param == "COPY":
            proxy.always = lambda line: line.replace(b" MOVE", b"") if b"CAPABILITY" in line else line
        yield filled(OnAServer(user, request.getfixturevalue("remote")))
        assert bool(proxy.sent(rb"UID MOVE")) <= (request.param == "MOVE")


@pytest.fixture
def owner(user, remote):
    return filled(OnAServer(user, remote))


def reported(owner):
    """(size, folder, homes) of each mishap in the trash."""
    owner.rows = [row for row in owner.mine.rows("audit") if row["cause"]]
    assert {row["cause"] for row in owner.rows} <= {"trash"}
    groups = {}
    for row in owner.rows:
        groups.setdefault((row["finding"], row["folder"]), []).append(row["suggested"])
    return sorted((len(homes), folder, *sorted(set(homes))) for (_, folder), homes in groups.items())


def last_batch(owner):
    owner.mine.sync()
    return owner.mine.rows("history")[0]


def routes(rows):
    assert not any(row.get("problem") for row in rows)
    return [(row["source"], row["target"]) for row in rows]


def test_filed_mail_in_the_trash_is_reported_and_put_back(anyone):
    mine, trash = anyone.mine, anyone.trash
    anyone.drag("Tax", trash, 10)
    anyone.drag("Choir", trash, 3)
    anyone.drag("INBOX", trash, 12)
    dragged = anyone.subjects()
    assert reported(anyone) == [(13, trash, "Choir", "Tax")]
    lead = anyone.rows[0]
    if isinstance(anyone, OnGmail):
        expires = datetime.fromisoformat(lead["mishap"]["expires"]) - datetime.now(UTC)
        assert timedelta(days=29) < expires < timedelta(days=30) and "for good" in lead["mishap"]["headline"]
    else:
        assert lead["mishap"]["expires"] is None
    moved = mine.rows("move", lead["id"])
    assert sorted(routes(moved)) == [(trash, "Choir")] * 3 + [(trash, "Tax")] * 10
    assert len({row["batch"] for row in moved}) == 1
    assert reported(anyone) == []
    assert [anyone.subjects()[folder] for folder in ("Tax", "Choir")] == [anyone.before["Tax"], anyone.before["Choir"]]
    mine.rows("undo")
    assert (anyone.subjects(), reported(anyone)) == (dragged, [(13, trash, "Choir", "Tax")])
    anyone.empty(trash)
    outcome = mine.run("move", lead["id"])
    assert (outcome.code, "no longer there" in outcome.out, reported(anyone)) == (1, True, [])


def test_a_deletion_is_in_the_history_and_is_undone_from_the_junk_folder(anyone):
    mine, junk = anyone.mine, anyone.junk
    anyone.drag("INBOX", junk, 4)
    batch = last_batch(anyone)
    assert (batch["kind"], batch["sources"], batch["targets"], batch["undoable"]) == ("removed", ["INBOX"], [junk], 4)
    rows = mine.rows("history", "--batch", batch["batch"])
    assert (routes(rows), sorted(row["subject"] for row in rows)) == ([("INBOX", junk)] * 4, anyone.subjects()[junk])
    [told] = mine.rows("explain", rows[0]["id"])
    assert (told["folders"], told["deleted"]["source"], told["deleted"]["batch"]) == ([junk], "INBOX", batch["batch"])
    for call, words in (
        (["history"], "Deleted 4 messages"),
        (["history", "--batch", batch["batch"]], f"INBOX → {junk}"),
        (["explain", rows[0]["id"]], f"deleted from INBOX into {junk}"),
    ):
        assert words in mine.run(*call).out
    assert routes(mine.rows("undo", "--batch", batch["batch"], "--dry-run")) == [(junk, "INBOX")] * 4
    back = mine.rows("undo", "--batch", batch["batch"])
    assert (routes(back), anyone.subjects()) == ([(junk, "INBOX")] * 4, anyone.before)
    assert (mine.run("undo", "--batch", batch["batch"]).code, last_batch(anyone)["kind"]) == (2, "put_back")


def test_the_owner_may_move_mail_to_the_trash_and_undo_that(anyone):
    mine, ids = anyone.mine, [anyone.mine.id_of(f"Tax {n:02}") for n in range(9)]
    assert routes(mine.rows("move", *ids, "--to", "trash")) == [("Tax", anyone.trash)] * 9
    assert (len(anyone.subjects()[anyone.trash]), reported(anyone)) == (10, [])
    assert (routes(mine.rows("undo")), anyone.subjects()) == ([(anyone.trash, "Tax")] * 9, anyone.before)


def test_a_folder_is_taken_back_with_its_children(anyone):
    mine, trash = anyone.mine, anyone.trash
    anyone.add("Tax/Old", about("Old", 2))
    mine.sync()
    before = anyone.subjects()
    for path, kind in (("Home/Tax", "folder_renamed"), (f"{trash}/Tax", "folder_removed")):
        anyone.rename("Tax", path)
        batch = last_batch(anyone)
        assert (batch["kind"], batch["targets"], batch["undoable"]) == (kind, [path, f"{path}/Old"], 2)
        assert len(mine.rows("history", "--batch", batch["batch"])) == 26
        back = mine.rows("undo", "--batch", batch["batch"])
        assert (set(routes(back)), anyone.subjects()) == ({(path, "Tax"), (f"{path}/Old", "Tax/Old")}, before)
        batch = last_batch(anyone)
        assert (batch["actor"], batch["batch"], reported(anyone)) == ("mailaudit", back[0]["batch"], [])
    anyone.rename("Tax", f"{trash}/Tax")
    assert reported(anyone) == [(24, f"{trash}/Tax", "Tax")]
    assert mine.rows("explain", anyone.rows[0]["id"])[0]["deleted"]["target"] == f"{trash}/Tax"
    mine.rows("move", anyone.rows[0]["id"])
    assert (anyone.subjects(), reported(anyone), mine.mirror()["Tax"]) == (before, [], before["Tax"])
    mine.rows("undo")
    assert reported(anyone) == [(24, f"{trash}/Tax", "Tax")]


def test_no_text_is_read_and_subscriptions_follow_a_folder(owner, user, proxy):
    owner.drag("Tax", "Trash", 10)
    owner.rename("Choir", "Trash/Choir")
    with user.client() as client:
        client.subscribe_folder(user.box("Trash/Choir"))
    proxy.commands.clear()
    assert reported(owner) == [(10, "Trash", "Tax"), (14, "Trash/Choir", "Choir")]
    owner.mine.rows("move", *{row["finding"] for row in owner.rows})
    assert (owner.subjects(), proxy.sent(rb".*BODY.PEEK\[\]")) == (owner.before, [])
    with user.client() as client:
        assert [name for *_, name in client.list_sub_folders()] == [user.box("Choir")]
    owner.mine.rows("undo")
    assert reported(owner) == [(10, "Trash", "Tax"), (14, "Trash/Choir", "Choir")]


def test_gmail_gives_every_label_back(configure, tmp_path):
    with Gmail(tmp_path) as gmail:
        owner = filled(OnGmail(gmail, configure(gmail.section(tmp_path))))
        gmail.label(message := gmail.labels["Tax"].messages[1], "Choir", "INBOX")
        owner.mine.sync()
        owner.mine.rows("move", owner.mine.id_of("Tax 00"), "--from", "Tax", "--to", TRASH)
        assert gmail.labels_of(message) == {TRASH}
        owner.mine.rows("undo")
        assert gmail.labels_of(message) == {"Tax", "Choir", "INBOX"}
        owner.drag("Tax", TRASH, 24)
        assert reported(owner) == [(24, TRASH, "Tax")]
        owner.mine.rows("move", owner.rows[0]["id"])
        assert owner.subjects()["Tax"] == owner.before["Tax"] and gmail.labels_of(message) == {"Tax", "Choir", "INBOX"}
        owner.mine.rows("undo")
        assert gmail.labels_of(message) == {TRASH}
        owner.mine.rows("move", owner.rows[0]["id"])
        assert gmail.labels_of(message) == {"Tax", "Choir", "INBOX"}


@pytest.mark.in_memory
def test_clearing_the_inbox_and_deleting_a_few_are_no_accidents(owner, clock):
    owner.drag("INBOX", "Trash", 12)
    for _ in range(3):
        owner.drag("Tax", "Trash", 5)
        assert reported(owner) == []
        clock.advance(days=1)


@pytest.mark.in_memory
@pytest.mark.parametrize("way", ["halfway", "copied first", "shown late", "more than a sync reads"])
def test_a_drag_that_syncs_see_in_parts_is_one_mishap(owner, user, monkeypatch, way):
    if way == "halfway":
        for count in (3, 9, 2):
            owner.drag("Tax", "Trash", count)
            owner.mine.sync()
    elif way == "shown late":
        mail = user.whole("Tax", "UID", "1:14")
        user.delete("Tax", "UID", "1:14")
        owner.mine.sync()
        user.add("Trash", *mail)
    else:
        monkeypatch.setattr(trash_sync, "MOST_NEW", 2000 if way == "copied first" else 3)
        user.copy("Tax", "Trash", "UID", "1:14")
        assert reported(owner) == []
        user.mark_deleted("Tax", "UID", "1:14")
    assert reported(owner) == [(14, "Trash", "Tax")]


@pytest.mark.in_memory
def test_it_teaches_its_old_folder_until_it_is_kept_and_then_that_folder_may_be_cleared(owner, clock, remote):
    def taught():
        [account] = configured_accounts(load_config(remote.options[1])).values()
        with open_account(remote.state, "work") as store:
            labels, [number] = Labels.read(store, account), store.messages.starting_with(remote.id_of("Tax 00"))
            lesson = lessons_of(store, labels, [number], clock())[number]
            return [store.folders.paths()[label] for label in lesson.labels]

    owner.drag("Tax", "Trash", 10)
    assert reported(owner) and taught() == ["Tax"]
    kept = remote.rows("keep", owner.rows[0]["id"])
    assert (reported(owner), taught()) == ([], [])
    assert {row["kind"] for row in kept} == {"message"}
    remote.rows("undo", "--batch", kept[0]["batch"])
    assert reported(owner) == [(10, "Trash", "Tax")]
    remote.rows("keep", owner.rows[0]["id"])
    owner.empty("Trash")
    clock.advance(days=7)
    # One deletion that was meant says nothing about the next.
    owner.drag("Tax", "Trash", 10)
    assert reported(owner) == [(10, "Trash", "Tax")]
    remote.rows("keep", owner.rows[0]["id"], "--pair")
    clock.advance(days=7)
    owner.drag("Tax", "Trash", 8)
    owner.drag("Choir", "Trash", 9)
    assert reported(owner) == [(9, "Trash", "Choir")]


@pytest.mark.in_memory
def test_what_is_left_in_the_trash_comes_back_also_after_months_and_to_a_folder_that_is_gone(owner, user, clock):
    owner.drag("Choir", "Trash", 14)
    batch = last_batch(owner)["batch"]
    user.remove("Choir")
    user.delete("Trash", "UID", "2:3")
    owner.drag("Trash", "Junk", 2)
    for _ in range(2):
        clock.advance(days=40)
        assert reported(owner) == [(11, "Trash", "Choir")]
    owner.mine.rows("move", owner.rows[0]["id"])
    outcome = owner.mine.run("undo", "--batch", batch)
    assert (outcome.code, outcome.out.count("Not moved"), len(owner.subjects()["Choir"])) == (1, 2, 12)


@pytest.mark.in_memory
def test_dragging_it_back_by_hand_answers_it(owner, user):
    owner.drag("Tax", "Trash", 10)
    owner.rename("Choir", "Trash/Choir")
    assert len(reported(owner)) == 2
    user.move("Trash", "Tax", "SUBJECT", "Tax")
    owner.rename("Trash/Choir", "Choir")
    assert reported(owner) == []
    assert sorted((row["kind"], row["undoable"]) for row in owner.mine.rows("history")) == [
        ("folder_removed", 0),
        ("folder_renamed", 1),
        ("moved", 10),
        ("removed", 0),
    ]


@pytest.mark.in_memory
def test_a_folder_whose_name_is_taken_stays_and_its_mail_goes_back(owner):
    owner.rename("Choir", "Trash/Choir")
    batch = last_batch(owner)["batch"]
    owner.add("Choir", [])
    outcome = owner.mine.run("undo", "--batch", batch)
    assert (outcome.code, "another folder Choir" in outcome.err) == (2, True)
    assert reported(owner) == [(14, "Trash/Choir", "Choir")]
    owner.mine.rows("move", owner.rows[0]["id"])
    assert owner.subjects() == owner.before


@pytest.mark.in_memory
def test_mail_without_a_message_id_is_told_apart_by_its_date(owner):
    owner.add("Alerts", [raw("Alert", "Disk full.", sent=1_700_000_000 + n * 60, Message_ID=None) for n in range(25)])
    owner.mine.sync()
    owner.drag("Alerts", "Trash", 21)
    assert reported(owner) == [(21, "Trash", "Alerts")]
    assert routes(owner.mine.rows("move", owner.rows[0]["id"])) == [("Trash", "Alerts")] * 21


@pytest.mark.in_memory
def test_exclusions_hold_in_the_trash(owner, user, configure):
    owner.drag("Tax", "Trash", 10)
    assert reported(owner)
    owner.mine = configure(user.section(exclude=["Tax"]))
    assert (reported(owner), owner.mine.query("SELECT 1 FROM messages WHERE subject LIKE 'Tax%'")) == ([], [])
    owner.mine = configure(user.section(exclude=["Tax", "Trash"]))
    owner.mine.sync()
    owner.drag("Choir", "Trash", 10)
    assert reported(owner) == []
    outcome = owner.mine.run("undo", "--batch", last_batch(owner)["batch"])
    assert (outcome.code, "not found in the trash" in outcome.err) == (2, True)
    assert owner.mine.run("move", owner.mine.id_of("Choir 13"), "--to", "Trash").code == 2


def test_a_way_back_that_is_cut_off_or_overtaken_loses_nothing(owner, user, proxy):
    owner.drag("Tax", "Trash", 10)
    batch = last_batch(owner)["batch"]
    proxy.cut_at(b"UID MOVE", carried_out=False, then=lambda: user.delete("Trash", "UID", "2:4"))
    assert owner.mine.run("undo", "--batch", batch).code == 1
    proxy.reset()
    outcome = owner.mine.run("undo", "--batch", batch)
    assert (outcome.out.count("Moved"), outcome.out.count("no longer there")) == (7, 3)
    assert (owner.subjects()["Tax"], reported(owner)) == (owner.before["Tax"][3:], [])


@pytest.mark.parametrize("has_idle", [True, False])
def test_the_daemon_sees_a_drag_in_any_folder_over_its_one_connection(owner, user, proxy, has_idle):
    proxy.always = lambda line: line if has_idle else line.replace(b" IDLE", b"")
    proxy.commands.clear()
    events = mailbox_events(configured_accounts(load_config(owner.mine.options[1]))["work"], every=0.01)

    def has_news():
        return sum(next(events) for _ in range(4)) > 0

    assert next(events) and not has_news()
    user.flag("Tax", b"\\Seen")
    assert not has_news()
    for change in (lambda: owner.drag("Tax", "Trash", 1), lambda: owner.rename("Choir", "Home/Choir")):
        change()
        assert has_news() and not has_news()
    events.close()
    assert (len(proxy.sent(b"LOGIN")), len(proxy.sent(b"EXAMINE")), proxy.sent(b"^UID")) == (1, has_idle, [])
