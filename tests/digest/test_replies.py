"""Answering a digest by mail, against Dovecot."""

import email.utils
import re
import shutil
import time
from datetime import date

import pytest

from mailaudit.admin.records import DaemonTimes
from mailaudit.digest.replies import tasks
from mailaudit.mail.digest_secret import hashed
from mailaudit.store.account import open_account
from mailaudit.sync.records import LastSync
from support.clients import CLIENTS, ME, gmail, ios, k9, tapped
from support.mail import raw, snapshot
from support.server import free_port, wait_until


class Phone:
    """The owner, with the first digest before them."""

    def __init__(self, mine, user, inbox=None):
        self.mine, self.user, self.inbox = mine, user, inbox or user
        rows = {row["id"]: row for row in mine.rows("audit", "--account", "work")}
        self.digest = self.next_digest()
        ids = re.findall(r"^   ID (\w+)", self.digest.get_body("plain").get_content(), re.MULTILINE)
        self.items = {number: rows[id_] for number, id_ in enumerate(ids, 1)}
        self.slips = [number for number, row in self.items.items() if row["suggested"]]
        self.strays = [number for number, row in self.items.items() if not row["suggested"]]

    def next_digest(self):
        assert self.mine.rows("digest", "--account", "work")[0]["delivered"]
        return [digest for digest in self.inbox.digests() if digest["Auto-Submitted"] and not digest["In-Reply-To"]][-1]

    def send(self, message):
        for folder in ("Sent", "INBOX"):
            self.inbox.add(folder, message.as_bytes())

    def say(self, typed, client=k9):
        self.send(client(self.digest, typed))
        self.mine.rows("sync", "--account", "work")

    def moved(self):
        """{number: folders}, as the server has them."""
        contents = self.user.contents()
        places = {
            number: [
                folder
                for folder, mail in contents.items()
                for *_, header in mail.values()
                if re.search(rf"(?i)message-id:\s*<{re.escape(row['message_id'].strip('<>'))}>", header.decode())
            ]
            for number, row in self.items.items()
        }
        return {number: " ".join(at) for number, at in places.items() if at != [self.items[number]["folder"]]}

    def homes(self, *numbers):
        return {number: self.items[number]["suggested"] for number in numbers}

    def kept(self):
        whats = {row["what"] for row in self.mine.rows("keep", "--list")}
        return {number for number, row in self.items.items() if row["id"] in whats} - set(self.moved())

    def by_hand(self, number, target):
        row = self.items[number]
        self.user.move(row["folder"], target, "HEADER", "Message-ID", row["message_id"])


def receipts(digest):
    return re.findall(r"^  ([✓✗] .*?)\r?$", digest.get_body("plain").get_content(), re.MULTILINE)


@pytest.fixture
def filled(user, letters):
    user.add_letters(letters)
    user.add("Sent", *(raw(f"Note {number}", sender=ME) for number in range(200)))


@pytest.fixture
def phone(remote, user, filled):
    return Phone(remote, user)


def test_replies_from_every_client_are_followed_reported_and_undone(phone, remote):
    assert phone.digest["Reply-To"] == ME
    (a, b, c, d, *_), (stray, lost, *_) = phone.slips, phone.strays
    typed = [f"Move {a}, {b}.", f"Keep {c}", f"MOVE {phone.items[d]['id']}", f"Move {stray} to tax.", f"move {lost}"]
    for client, line in zip(CLIENTS, [*typed, f"delete {lost}\nmove 44\nmove {lost} to Trvel"], strict=True):
        phone.send(client(phone.digest, line))
    second = phone.next_digest()
    assert (phone.moved(), phone.kept()) == (phone.homes(a, b, d) | {stray: "Money/Tax"}, {c})
    told = receipts(second)
    assert sorted(row.split()[1] for row in told if row[0] == "✓") == ["Kept", *["Moved"] * 4]
    for why in ("no folder is suggested", f"“delete {lost}”", "has no item 44", "Did you mean Travel?"):
        assert sum(why in row for row in told if row[0] == "✗") == 1
    assert len(told) == 9 and "not all that you asked for" in second["Subject"]
    assert not remote.rows("digest")[0]["delivered"]

    # The numbers are the first digest's alone.
    phone.send(gmail(second, f"keep {lost}"))
    phone.say(f"undo {a} {c}")
    undoable = [row for row in told if row[0] == "✓"]
    phone.send(tapped(second, "Undo", [phone.items[stray]["id"] in moved for moved in undoable].index(True)))
    remote.sync()
    assert (phone.moved(), phone.kept()) == (phone.homes(b, d), set())
    phone.send(tapped(second, "Name a folder", typed="travel"))
    remote.sync()
    assert phone.moved()[lost] == "Travel"


def test_a_link_an_undo_and_a_change_of_mind(phone, remote, user):
    a, b, *_ = phone.slips
    phone.send(tapped(phone.digest, "Move"))
    remote.sync()
    assert phone.moved() == phone.homes(a)
    phone.say("Undo", ios)
    assert phone.moved() == {}
    phone.say(f"move all\nkeep {b}", gmail)
    assert (phone.moved(), phone.kept()) == (phone.homes(*set(phone.slips) - {b}), {b})
    remote.rows("undo")
    assert phone.moved() == {}
    phone.say(f"move {b}\nmove {a}\nkeep {a}")
    assert (phone.moved(), phone.kept()) == (phone.homes(b), set())
    assert sum("undone since" in receipt for receipt in receipts(phone.next_digest())) == len(phone.slips) + 1

    # Replies are no mail to learn from, wherever they lie, and the state has no secret.
    user.move("INBOX", "Choir", "FROM", ME)
    assert not [row for row in remote.rows("audit", "--all") if "mailaudit" in row["subject"]]
    with open_account(remote.state, "work") as store:
        numbers = sorted({placement for placement, _ in store.mirror.placements()})
        about = {
            n for n, item in zip(numbers, store.messages.envelopes(numbers), strict=True) if "mailaudit" in item.subject
        }
        assert len(about) == 6 and not list(store.lessons.standings(about))
        texts = "".join(store.messages.texts(numbers))
    secret = re.search(r"mailaudit-(\w+)@", phone.digest["Message-ID"])[1]
    assert secret not in texts
    assert not [path for path, (_, data) in snapshot(remote.state).items() if data and secret.encode() in data]


def test_only_the_owners_own_reply_in_sent_counts_and_only_once(phone, remote, user, monkeypatch):
    a, b, c, *_ = phone.slips
    order, own_id = f"move {a}", phone.digest["Message-ID"]
    stolen = hashed(own_id[1:].partition("@")[0])
    user.add("INBOX", gmail(phone.digest, order).as_bytes())
    for message in (
        gmail(phone.digest, order, "Fwd:", To="colleague@example.org"),
        gmail(phone.digest, order, Auto_Submitted="auto-replied"),
        gmail(
            phone.digest, order, f"Re: {stolen}", In_Reply_To=f"<{stolen}@digest.mailaudit.invalid>", References=None
        ),
        phone.digest,
    ):
        user.add("Sent", message.as_bytes())
    assert (remote.rows("digest")[0]["delivered"], phone.moved()) == (False, {})

    reply = k9(phone.digest, order)
    phone.send(reply)
    remote.sync()
    assert phone.moved() == phone.homes(a)
    remote.rows("undo")
    reply.replace_header("Message-ID", "<the-servers-own-copy@example.org>")
    user.add("Sent", reply.as_bytes())
    user.server.renumber(user, "Sent")
    phone.send(gmail(phone.digest, f"move {c}", In_Reply_To=reply["Message-ID"]))
    remote.sync()
    assert phone.moved() == {}

    phone.by_hand(b, "INBOX")
    remote.rows("keep", phone.items[c]["id"])
    phone.say(f"move {b} {c}")
    monkeypatch.setattr("mailaudit.digest.replies.interpret.ANSWERABLE_DAYS", 0)
    phone.say(f"move {a}.")
    assert phone.moved() == {b: "INBOX"}
    failed = [receipt for receipt in receipts(phone.next_digest()) if receipt[0] == "✗"]
    reasons = ("a reply to a reply", "it is in INBOX by now", "you have said that it is fine", "no longer be answered")
    assert all(why in item for why, item in zip(reasons, failed, strict=True))


def test_a_reply_that_is_understood_in_part_does_nothing_that_the_rest_might_limit(phone, remote):
    a, b, c, *_ = phone.slips
    limited = [
        f"move all\nexcept {b}",
        "keep all\n\nBut not the one about the roof",
        f"move {a} {b}\nkeep {b}{b}{b}",
        f"move {a} {b}\nmove {b} to Trvel\nmove {c} to Travel but not {a}",
        f"move {a}\nTravel",
        f"move all\n\nBest regards\nAnn\n\nPS: leave {b}",
        f"move {b}\nCheers\nkeep {b}, please",
    ]
    for typed in limited:
        phone.send(k9(phone.digest, typed))
    told = receipts(phone.next_digest())
    assert (phone.moved(), phone.kept()) == ({}, set())
    assert sum("might limit" in row for row in told) == len(limited)

    phone.say(f"Hi,\nmove {a}\nmove 44\nmove {b} to Trvel\nAnn Example\nHead of Sales\n+44 20 7946 0000")
    assert phone.moved() == phone.homes(a)
    assert [receipt[0] for receipt in receipts(phone.next_digest())] == ["✓", "✗", "✗"]


def test_restoring_a_backup_does_not_repeat_a_reply_that_was_undone(phone, remote, tmp_path):
    a, b, *_ = phone.slips
    shutil.copytree(remote.state, tmp_path / "backup")
    phone.say(f"move {a}")
    remote.rows("undo")
    phone.say(f"move {a}, {b}")
    assert phone.moved() == phone.homes(a, b)
    remote.rows("undo")
    shutil.rmtree(remote.state)
    shutil.copytree(tmp_path / "backup", remote.state)
    told = receipts(phone.next_digest())
    assert phone.moved() == {}
    assert len(told) == 3 and all("send the order again" in row for row in told)
    phone.send(gmail(phone.digest, f"move {a}", Date=email.utils.formatdate(time.time() + 2)))
    remote.sync()
    assert phone.moved() == phone.homes(a)


def test_restoring_a_backup_does_not_repeat_an_undo(phone, remote, tmp_path):
    a, *_ = phone.slips
    phone.say(f"move {a}")
    shutil.copytree(remote.state, tmp_path / "backup")
    phone.say(f"undo {a}")
    phone.by_hand(a, phone.items[a]["suggested"])
    shutil.rmtree(remote.state)
    shutil.copytree(tmp_path / "backup", remote.state)
    remote.sync()
    assert phone.moved() == phone.homes(a)


class Killed(BaseException):
    pass


def test_a_reply_outlasts_a_cut_connection_and_a_kill(phone, remote, proxy, monkeypatch):
    a, b, c, d, *_ = phone.slips
    for number, carried_out in ((a, False), (b, True)):
        proxy.cut_at(b"UID MOVE", carried_out=carried_out)
        phone.say(f"move {number}")
        proxy.reset()
        if number == a:
            remote.sync()

    def move_and_die(*arguments, move=tasks.move, **options):
        move(*arguments, **options)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(tasks, "move", move_and_die)
        phone.say(f"move {c} {d}")
    assert phone.moved() == phone.homes(a, b, c)
    remote.rows("undo", phone.items[c]["id"])
    told = receipts(phone.next_digest())
    assert phone.moved() == phone.homes(a, b, d)
    assert [(row[:7], "undone since" in row) for row in told] == [("✓ Moved", case == c) for case in (a, b, c, d)]


def test_a_mishap_is_put_back_by_one_answer(remote, user, filled):
    remote.sync()
    before = user.subjects()
    user.move("Clients/Kestrel Cycles", "School", "5:24")
    phone = Phone(remote, user)
    assert phone.items[1]["cause"] == "drag"
    phone.send(tapped(phone.digest, "Yes, all"))
    remote.sync()
    assert user.subjects()["School"] == before["School"]


def test_a_reply_from_the_account_that_takes_the_digests_reaches_commands_and_the_daemon(
    configure, server, user, filled, tmp_path
):
    home = server.new_user()
    home.add("Sent", raw(sender="home@example.org"))
    rest = f'[digest]\naccount = "home"\n[bridge]\nport = {free_port()}\n'
    mine = configure(user.section(tmp_path) + home.section(tmp_path, "home") + rest)
    mine.sync()
    phone = Phone(mine, user, inbox=home)
    a, b, *_ = phone.slips
    assert phone.digest["Reply-To"] == "home@example.org"
    phone.say(f"move {a}")
    assert phone.moved() == phone.homes(a)
    for name in ("work", "home"):
        with open_account(mine.state, name) as store:
            store.records.put(DaemonTimes(last_night=date.today()))

    def last_sync():
        # Not that of `status`, which is in whole seconds: the daemon may sync within the same one.
        with open_account(mine.state, "work") as store:
            return store.records.get(LastSync).at

    synced = last_sync()
    with mine.daemon():
        wait_until(lambda: last_sync() != synced, "it has started")
        phone.send(k9(phone.digest, f"move {b}"))
        wait_until(lambda: phone.moved() == phone.homes(a, b), "the daemon has followed the reply")


@pytest.mark.in_memory
def test_a_reply_brings_a_folder_back_from_the_trash_and_another_undoes_that(remote, user, filled):
    remote.sync()
    user.add("Trash")
    user.rename("School", "Trash/School")
    phone = Phone(remote, user)
    assert "went from School to Trash/School" in phone.digest.get_body("plain").get_content()
    phone.say("move 1")
    assert phone.moved() == {1: "School"}
    phone.say("undo 1")
    assert phone.moved() == {}
    assert [row.split()[:2] for row in receipts(phone.next_digest())] == [["✓", "Moved"], ["✓", "Undone:"]]


@pytest.mark.in_memory
def test_a_reply_makes_the_folder_that_was_proposed_and_no_other(phone, remote):
    [proposal] = (row for row in remote.rows("advice") if row["kind"] == "new_folder")
    members = {message["id"] for message in proposal["messages"]}
    first, second, *_ = (number for number, row in phone.items.items() if row["id"] in members)
    phone.say(f"move {phone.slips[0]} to Nowhere")
    phone.say(f"move {first}, {second} to {proposal['name'].upper()}")
    assert phone.moved() == dict.fromkeys((first, second), proposal["name"])
    assert sum(f"to {proposal['name']}." in row for row in receipts(phone.next_digest())) == 2
