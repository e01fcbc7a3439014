"""Every change has an actor, and any batch of moves or answers can be undone."""

import time
from dataclasses import replace

import pytest

from mailaudit.accounts.labels import Labels
from mailaudit.audit import singles
from mailaudit.config import Account
from mailaudit.learning.lessons import lessons_of
from mailaudit.store import events
from mailaudit.store.account import open_account
from mailaudit.store.events import Actor, Change
from support.mail import raw
from support.running import bridged


@pytest.fixture
def few(remote, user):
    user.add("INBOX", raw("unfiled"))
    user.add("A", raw("one"), raw("two"), raw("three"))
    user.add("B", raw("other"))
    user.add("C")
    remote.sync()
    return user.subjects()


def story(remote):
    return [
        (row["actor"], row["kind"], row["count"], *row["sources"], *row["targets"])
        for row in remote.rows("history", "--all")
    ][::-1]


def corrected_to(remote):
    with open_account(remote.state, "work") as store:
        labels = Labels.read(store, Account(mailbox=remote.state))
        lessons = lessons_of(store, labels, None, time.time()).values()
        return [
            labels.topics[label].name for lesson in lessons for label, weight in lesson.labels.items() if weight > 1
        ]


def test_each_change_is_recorded_with_its_actor(few, remote, user):
    for change in (
        lambda: user.add("A", raw("filtered")),
        lambda: user.move("INBOX", "B"),
        lambda: remote.rows("move", remote.id_of("one"), remote.id_of("two"), "--to", "New", "--create"),
        lambda: remote.rows("keep", remote.id_of("three")),
        lambda: user.copy("B", "C", "SUBJECT", "other"),
        lambda: user.delete("A", "SUBJECT", "filtered"),
        lambda: user.rename("C", "D"),
        lambda: remote.rows("undo"),
        lambda: user.remove("New"),
        lambda: user.server.renumber(user, "A"),
    ):
        change()
        remote.sync()
    assert story(remote) == [
        ("server", "arrived", 1, "A"),
        ("owner", "moved", 1, "INBOX", "B"),
        ("mailaudit", "folder_made", 1, "New"),
        ("mailaudit", "moved", 2, "A", "New"),
        ("mailaudit", "kept", 1, "A"),
        ("owner", "copied", 1, "D"),
        ("owner", "removed", 1, "A"),
        ("owner", "folder_renamed", 1, "C", "D"),
        ("mailaudit", "put_back", 2, "New", "A"),
        ("owner", "folder_removed", 1, "New"),
    ]
    assert "Moved 2 messages from A to New (undone)" in remote.run("history").out


def test_sync_says_what_changed(few, remote, user):
    user.move("A", "B", "UID", "1:2")
    user.rename("C", "D")
    user.add("INBOX", raw())
    assert remote.run("sync").out == "work: 4 folders; 1 fetched, 2 moved, C is now D.\n"


@pytest.mark.parametrize("first", ["copy", "delete"])
def test_a_move_whose_halves_two_syncs_see_is_one_move(few, remote, user, first):
    user.add("Trash")
    (user.copy("B", "C") if first == "copy" else user.move("B", "Trash"))
    remote.sync()
    (user.delete("B") if first == "copy" else user.move("Trash", "C"))
    remote.sync()
    assert story(remote) == [("owner", "moved", 1, "B", "C")]


def test_the_owners_own_batch_is_undone_only_by_its_number_and_can_be_redone(few, remote, user):
    user.move("A", "B")
    remote.sync()
    moved = user.subjects()
    assert ("no move to undo" in remote.run("undo").out, remote.rows("undo", "--list")) == (True, [])
    for expected in (few, moved, few):
        assert len(remote.rows("undo", "--batch", remote.rows("history")[0]["batch"])) == 3
        assert user.subjects() == expected


def test_a_batch_of_answers_is_undone(few, remote):
    remote.rows("keep", remote.id_of("one"))
    before = remote.rows("keep", "--list")
    remote.rows("keep", remote.id_of("one"), remote.id_of("two"), "--sender")
    given = remote.rows("keep", "--list")
    for expected, word in ((before, "Taken back"), (given, "Restored")):
        assert word in remote.run("undo", "--batch", remote.rows("history")[0]["batch"]).out
        assert sorted(map(str, remote.rows("keep", "--list"))) == sorted(map(str, expected))


def test_what_cannot_be_undone_says_so(few, remote, user):
    user.delete("B")
    remote.sync()
    outcome = remote.run("undo", "--batch", remote.rows("history")[0]["batch"])
    assert (outcome.code, "can undo nothing else" in outcome.err) == (2, True)


def test_undo_leaves_the_owners_earlier_refiling(few, remote, user):
    user.move("A", "B", "SUBJECT", "one")
    remote.sync()
    remote.rows("move", remote.id_of("one"), "--to", "C")
    remote.rows("undo")
    assert corrected_to(remote) == ["B"]


def test_a_bare_undo_gets_past_a_batch_whose_message_was_deleted(few, remote, user):
    for subject, folder in (("one", "B"), ("two", "C")):
        remote.rows("move", remote.id_of(subject), "--to", folder)
    user.delete("C")
    outcome = remote.run("undo")
    assert (outcome.code, "no longer there" in outcome.out, user.subjects()["B"]) == (1, True, ["one", "other"])
    assert [row["subject"] for row in remote.rows("undo")] == ["one"]


def test_inbox_mail_with_a_copy_elsewhere_can_be_filed(few, remote, user):
    user.copy("INBOX", "A")
    remote.sync()
    [row] = remote.rows("move", remote.id_of("unfiled"), "--to", "C")
    assert (row["source"], "unfiled" in user.subjects()["A"]) == ("INBOX", True)


def test_a_move_by_hand_since_the_last_look_is_not_overridden(few, remote, user):
    user.move("INBOX", "B")
    outcome = remote.run("move", remote.id_of("unfiled"), "--to", "C")
    assert (outcome.code, "no longer there" in outcome.out, user.subjects()["C"]) == (1, True, [])


def test_one_deleted_folder_spares_the_rest_of_a_bulk_move(audited, remote, user):
    slips = [row for row in audited if row["suggested"]]
    gone = next(row["suggested"] for row in slips if row["suggested"] not in {slip["folder"] for slip in slips})
    user.remove(gone)
    outcome = remote.run("move", *(row["id"] for row in slips))
    assert (outcome.out.count("Moved"), outcome.out.count(f"({gone} is gone)")) == (len(slips) - 1, 1)


def test_a_digest_item_that_slid_under_the_bar_goes_where_the_user_was_told(remote, user, letters, monkeypatch):
    user.add_letters(letters)
    remote.rows("digest")
    slip = next(letter for letter in letters if letter.home)
    [id_] = remote.query(f"SELECT fingerprint FROM messages WHERE message_id = '{slip.message_id}'")
    monkeypatch.setattr(singles, "REPORT_FROM", 1.1)
    assert remote.rows("audit") == []
    assert [row["target"] for row in remote.rows("move", id_)] == [slip.home]


def test_mail_goes_where_explain_placed_it(remote, user, letters):
    new = next(letter for letter in reversed(letters) if letter.folder == "School" and letter.fault == "ok")
    user.add_letters([replace(letter, folder="INBOX") if letter is new else letter for letter in letters])
    remote.sync()
    [id_] = remote.query(f"SELECT fingerprint FROM messages WHERE message_id = '{new.message_id}'")
    assert remote.rows("explain", id_)[0]["candidates"][0]["folder"] == "School"
    assert [(row["source"], row["target"]) for row in remote.rows("move", id_)] == [("INBOX", "School")]


def test_the_bridge(configure, user, letters, tmp_path):
    user.add_letters(letters)
    with bridged(configure, user.section(tmp_path)) as (mine, client):

        def by_hand(mail, source, target):
            user.move(source, target, "HEADER", "Message-ID", mail["message_id"])
            mine.sync()
            return client.get("history").json()[0]

        # From a stale list.
        stale = client.get("sort", params={"plan": client.post("sort", json={}).json()["plan"]}).json()[0]
        by_hand(stale, "INBOX", "Travel")
        [refused] = client.post("moves", json={"ids": [stale["id"]], "to": "Choir", "source": "INBOX"}).json()
        assert (refused["batch"], refused["problem"]) == (None, "it is no longer there")

        # The client's own move, announced or not, and then its Ctrl+Z.
        slips = [row for row in client.get("findings").json()["findings"] if row["suggested"]]
        intent = {"message_id": slips[0]["message_id"], "to": slips[0]["suggested"]}
        announced = client.post("moves/announce", json={"moves": [intent]}).json()["batch"]
        assert mine.rows("undo", "--list") == []
        for slip, actor, batches in ((slips[0], "mailaudit", [announced]), (slips[1], "owner", [])):
            assert by_hand(slip, slip["folder"], slip["suggested"])["actor"] == actor
            assert [row["batch"] for row in mine.rows("undo", "--list")] == batches
            assert by_hand(slip, slip["suggested"], slip["folder"])["kind"] == "put_back"
            assert slip["id"] in {row["id"] for row in client.get("findings").json()["findings"]}
            assert mine.rows("keep", "--list") == mine.rows("undo", "--list") == []

        every = client.get("history").json()
        assert client.get("history", params={"limit": 2, "before": every[1]["batch"]}).json() == every[2:4]
        [back] = client.post("undo", json={"batch": every[-1]["batch"]}).json()
        assert (back["id"], back["target"], back["problem"]) == (stale["id"], "INBOX", None)


def test_the_record_is_bounded_and_keeps_the_moves_of_known_mail(few, remote, monkeypatch):
    remote.rows("move", remote.id_of("one"), "--to", "B")
    monkeypatch.setattr(events, "MOST_OTHERS", 5)
    with open_account(remote.state, "work") as store:
        [two], now = remote.query("SELECT fingerprint FROM messages WHERE subject = 'two'"), time.time()
        for kind, fingerprint in [(Change.ARRIVED, "x"), (Change.MOVED, two), (Change.MOVED, "forgotten")] * 30:
            store.events.add(events.Event(store.events.new_batch(), now, Actor.OWNER, kind, fingerprint, 1, 2))
        for later, left in ((0, 1 + 5 + 20 + 20), (20 * 365 * 86400, 1 + 20)):
            store.events.prune(now + later)
            assert remote.query("SELECT count(*) FROM events") == [left]
    assert len(remote.rows("undo")) == 1
