"""Drags, filters gone wrong and old accidents: one finding, one answer, and nothing learnt meanwhile."""

import itertools
import re
import shutil
import time
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.demo.mailbox import generate
from mailaudit.mishaps.signs.runs import USUAL_LEAST, runs_astray
from support.mail import deliver, raw, write_maildirs
from support.running import bridged
from support.server import wait_until

KESTREL, NEWS = "Clients/Kestrel Cycles", "news@museum.example"
_issues = itertools.count(1)


def issues(count, sender=NEWS):
    return [
        raw(f"Museum letter {n}", f"Gallery {n} opens. Members tour the exhibition.", sender, 1_750_000_000 + n * 9000)
        for n in itertools.islice(_issues, count)
    ]


def mishaps(rows):
    """(cause, size, folder, home) of each."""
    found = {
        (row["finding"], row["cause"], row["mishap"]["size"], row["folder"], row["suggested"])
        for row in rows
        if row["mishap"]
    }
    return sorted(item[1:] for item in found)


@pytest.fixture
def tidy(letters):
    return [letter for letter in letters if letter.fault == "ok"]


class Owner:
    """Of a Maildir that mailaudit may change."""

    def __init__(self, mail, mine, tidy):
        self.mail, self.mine, files = mail, mine, write_maildirs(mail, tidy)
        self.by_date = {folder: [] for folder in (letter.folder for letter in tidy)}
        for sample_letter in sorted(tidy, key=lambda letter: letter.sent):
            self.by_date[sample_letter.folder].append(files[sample_letter.message_id])
        self.by_date["Museum"] = self.add("Museum", issues(20))

    def add(self, folder, messages):
        return [deliver(self.mail / folder, message) for message in messages]

    def move(self, paths, folder):
        for part in ("cur", "new", "tmp"):
            (self.mail / folder / part).mkdir(parents=True, exist_ok=True)
        return [path.rename(self.mail / folder / "cur" / path.name) for path in paths]

    def size(self, folder):
        return len(list((self.mail / folder).glob("cur/*")))

    def mishaps(self):
        self.rows = self.mine.rows("audit")
        return mishaps(self.rows)

    def best(self, message):
        (path := self.mail.parent / "asked.eml").write_bytes(message)
        return self.mine.rows("suggest", path)[0]["suggestions"][0]["folder"]


@pytest.fixture
def newcomer(mail, configure, tidy):
    return Owner(mail, configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n'), tidy)


@pytest.fixture
def owner(newcomer):
    assert newcomer.mishaps() == []
    return newcomer


def test_with_the_daemon_a_drag_and_a_broken_rule_each_take_one_answer(configure, user, tidy, tmp_path):
    server, rule = user.server, 'require "fileinto"; if address :is "from" "%s" { fileinto "%s"; }'
    user.add_letters(tidy)
    user.add("Museum", *issues(20))
    server.set_sieve(user, rule % (NEWS, "Museum"))
    next_of_kestrel = next(
        letter.raw for letter in generate(seed=1) if letter.folder == KESTREL and letter.fault == "ok"
    )
    with bridged(configure, user.section(tmp_path)) as (_, client):

        def seen():
            client.post("sync?wait=true").raise_for_status()
            answers = (client.post("suggest", content=letter).json() for letter in (next_of_kestrel, *issues(1)))
            assert [answer["suggestions"][0]["folder"] for answer in answers] == [KESTREL, "Museum"]
            return [row for row in client.get("findings").json()["findings"] if row["mishap"]]

        def put_back(rows):
            moved = client.post("moves", json={"ids": [row["id"] for row in rows]}).json()
            assert len({move["batch"] for move in moved}) == 1 and not any(move["problem"] for move in moved)

        before = user.without_uids()
        user.move(KESTREL, "Choir", "UID", "21:45")
        rows = seen()
        assert mishaps(rows) == [("drag", 25, "Choir", KESTREL)]
        assert f"25 messages went from {KESTREL} to Choir on " in rows[0]["mishap"]["headline"]
        put_back(rows)
        assert (seen(), user.without_uids()) == ([], before)

        server.set_sieve(user, rule % (NEWS, "School"))
        for count in range(1, 7):
            server.deliver(user, *issues(1))
            rows = seen()
            assert mishaps(rows) == [("filter", count, "School", "Museum")] * (count >= 3)
        put_back(rows)
        assert (seen(), len(user.contents()["Museum"])) == ([], 26)

        # A split, the archiving of a year, and a merge.
        user.move("Travel", "Travel/Old", "UID", "1:15")
        user.move("Money/Bank", "Archive/2024", "UID", "1:20")
        user.move("Home", "School")
        assert seen() == []

        server.set_sieve(user, "keep;")
        server.deliver(user, *issues(8))
        wait_until(lambda: client.get("status").json()["accounts"][0]["mishaps"], "the daemon sees it by itself")
        assert mishaps(seen()) == [("filter", 8, "INBOX", "Museum")]


def test_of_the_trash_only_new_headers_are_read_until_the_answer(remote, user, proxy, tidy):
    user.add_letters(tidy)
    user.add("Museum", *issues(20))
    user.add("Papierstapel", *issues(5))
    remote.rows("sync")
    user.move("Museum", "Papierstapel", "UID", "1:4")
    user.add("Papierstapel", *issues(4), raw("Private matter", sender="stranger@example.org"))
    proxy.commands.clear()
    rows = remote.rows("audit")
    assert mishaps(rows) == [("filter", 4, "Papierstapel", "Museum")]
    read = re.findall(rb"FETCH (\S+) .*BODY.PEEK\[(HEADER|)\]", b"\n".join(proxy.commands))
    assert read == [(b"14,13,12,11,10,9,8,7,6", b"HEADER")]
    assert remote.query("SELECT 1 FROM messages WHERE subject = 'Private matter'") == []
    before = user.without_uids()
    assert [row["problem"] for row in remote.rows("move", rows[0]["id"])] == [None] * 4
    assert (len(user.contents()["Museum"]), mishaps(remote.rows("audit"))) == (20, [])
    assert [row["problem"] for row in remote.rows("undo")] == [None] * 4
    assert user.without_uids() == before
    rows = remote.rows("audit")
    assert mishaps(rows) == [("filter", 4, "Papierstapel", "Museum")]
    remote.rows("keep", rows[0]["id"])
    user.delete("Papierstapel")
    user.add("Papierstapel", *issues(4))
    assert mishaps(remote.rows("audit")) == []


def test_junk_on_disk_is_watched_and_forgotten_when_emptied(newcomer):
    newcomer.add("Junk", issues(3))
    assert newcomer.mishaps() == []
    junked = newcomer.add("Junk", issues(3))
    assert newcomer.mishaps() == [("filter", 3, "Junk", "Museum")]
    junked.pop().unlink()
    assert newcomer.mishaps() == [("filter", 2, "Junk", "Museum")]
    newcomer.mine.rows("move", newcomer.rows[0]["id"])
    assert (newcomer.size("Junk"), newcomer.size("Museum")) == (3, 22)
    newcomer.mine.rows("undo")
    assert newcomer.size("Junk") == 5
    shutil.rmtree(newcomer.mail / "Junk")
    assert newcomer.mishaps() == []


def test_i_meant_it_teaches_at_once_is_not_asked_again_and_can_be_undone(owner):
    owner.add("School", issues(10))
    assert owner.mishaps() == [("filter", 10, "School", "Museum")]
    assert owner.best(*issues(1)) == "Museum"
    assert len(owner.mine.rows("keep", owner.rows[0]["id"])) == 10
    assert owner.best(*issues(1)) == "School"
    owner.mine.rows("keep", "--forget", *(row["id"] for row in owner.rows[:10]))
    assert (owner.mishaps(), owner.best(*issues(1))) == ([("filter", 10, "School", "Museum")], "Museum")
    owner.mine.rows("keep", owner.rows[0]["id"])
    owner.add("School", issues(5))
    assert owner.mishaps() == []


def test_a_mishap_comes_first_and_follows_a_rename(owner, tmp_path):
    owner.move(owner.by_date["Home"][3:4], "Money/Tax")
    owner.add("Choir", [next(letter.raw for letter in generate(seed=1) if letter.folder == "Travel" and letter.alone)])
    owner.move(owner.by_date[KESTREL][10:30], "School")
    owner.mishaps()
    (owner.mail / KESTREL).rename(owner.mail / "Bikes")
    assert owner.mishaps() == [("drag", 20, "School", "Bikes")]
    assert "Bikes" in owner.rows[0]["reason"] and len(owner.rows) > 20
    owner.mine.rows("digest", "--preview", tmp_path / "digest.txt")
    assert "1. 20 messages went from Bikes to School on " in (tmp_path / "digest.txt").read_text()
    assert owner.mine.rows("explain", owner.rows[0]["id"])[0]["cause"] == "drag"
    assert owner.mine.rows("status")[0]["mishaps"] == 1


def test_a_drag_is_seen_in_a_mailbox_that_was_copied_meanwhile(owner, tmp_path):
    owner.move(owner.by_date[KESTREL][10:40], "Museum")
    shutil.copytree(owner.mail.rename(tmp_path / "original"), owner.mail)
    assert owner.mishaps() == [("drag", 30, "Museum", KESTREL)]


def test_putting_it_back_by_hand_answers_it(owner):
    dragged = owner.move(owner.by_date[KESTREL][10:30], "School")
    assert owner.mishaps()
    owner.move(dragged, KESTREL)
    assert owner.mishaps() == []


def test_a_merge_in_two_steps_ends_as_none(owner):
    owner.move(owner.by_date["Home"][:15], "School")
    assert owner.mishaps() == [("drag", 15, "School", "Home")]
    owner.move(owner.by_date["Home"][15:], "School")
    assert owner.mishaps() == []


def test_filing_from_the_inbox_and_a_filter_that_the_owner_changed_are_none(owner):
    unfiled = owner.add(
        "INBOX", [letter.raw for letter in generate(seed=1) if letter.folder == "Travel"][-6:] + issues(2)
    )
    owner.mishaps()
    owner.move(unfiled, "Home")
    owner.add("Home", issues(4))
    assert owner.mishaps() == []


def test_a_new_folder_for_a_regular_sender_is_none(owner):
    owner.add("Exhibitions", issues(12))
    assert owner.mishaps() == []


def test_mail_that_is_filed_by_hand_piles_up_only_while_other_mail_is_filed(owner):
    filed = owner.add("INBOX", issues(2))
    owner.mishaps()
    owner.move(filed, "Museum")
    now = time.time()
    owner.add("INBOX", [raw(f"Museum letter {n}", "Gallery.", NEWS, now - 60 * n) for n in range(9)])
    other = owner.add("INBOX", [raw()])
    assert owner.mishaps() == []
    with patch("time.time", return_value=now + 20 * 86400):
        owner.move(other, "Home")
        owner.add("INBOX", [raw("Museum letter", "Gallery.", NEWS, time.time())])
        assert owner.mishaps() == [("filter", 10, "INBOX", "Museum")]


def test_a_drag_from_before_the_first_sync_is_found_but_a_change_of_mind_is_none(newcomer):
    newcomer.move(newcomer.by_date[KESTREL][15:35], "School")
    newcomer.add("Choir", issues(9))
    assert [(cause, *where) for cause, _, *where in newcomer.mishaps()] == [("drag", "School", KESTREL)]
    drag = [row for row in newcomer.rows if row["cause"]]
    assert len(drag) >= 18 and drag[0]["mishap"]["date"] is None
    newcomer.mine.rows("keep", drag[0]["id"])
    assert newcomer.mishaps() == []


def test_a_sender_that_begins_to_go_among_like_mail_is_no_broken_filter(newcomer):
    newcomer.add("Exhibitions", issues(12, "news@gallery.example"))
    assert newcomer.mishaps() == []
    newcomer.add("Exhibitions", issues(9))
    assert newcomer.mishaps() == []


def test_a_folder_that_took_over_long_ago_is_no_accident_for_a_few_slips_in_it(newcomer):
    newcomer.add("Exhibitions", issues(30))
    newcomer.move(newcomer.by_date[KESTREL][-18:], "Kestrel, the lawsuit")
    newcomer.move(newcomer.by_date["School"][:6], "Exhibitions")
    newcomer.move(newcomer.by_date["Home"][:4], "Kestrel, the lawsuit")
    assert newcomer.mishaps() == []


@pytest.mark.parametrize("kind", ["one sender's", "one subject's"])
def test_the_rest_of_a_new_folders_kind_is_offered_as_one(newcomer, kind):
    its = newcomer.move(newcomer.by_date["Museum" if kind == "one sender's" else "Choir"], KESTREL)
    newcomer.mishaps()
    newcomer.move(its[-8:], "New")
    [(cause, size, *where)] = newcomer.mishaps()
    assert (cause, where) == (None, [KESTREL, "New"]) and size >= 0.9 * (len(its) - 8)
    newcomer.mine.rows("move", newcomer.rows[0]["id"])
    assert newcomer.size("New") == 8 + size == sum(not path.exists() for path in its)


@pytest.mark.parametrize("how", ["undo", "by hand"])
def test_the_offer_goes_when_the_new_folders_first_mail_is_taken_back(newcomer, how):
    its = newcomer.move(newcomer.by_date["Museum"], KESTREL)
    before = len({row["finding"] for row in newcomer.mine.rows("audit")})
    begun = newcomer.move(its[-8:], "New")
    assert len(newcomer.mishaps()) == 1
    if how == "undo":
        [drag] = (row for row in newcomer.mine.rows("history") if row["kind"] == "moved")
        newcomer.mine.rows("undo", "--batch", drag["batch"])
    else:
        newcomer.move(begun, KESTREL)
        newcomer.mine.sync()
    assert (newcomer.mine.status()["findings"], newcomer.mishaps()) == (before, [])


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(1, 30)), max_size=6))
def test_a_run_lies_in_one_place_after_a_long_habit_of_another(stretches):
    places = [place for place, count in stretches for _ in range(count)]
    for run in runs_astray(places):
        assert {places[at] for at in run.members} == {places[run.members.start]} != {run.home}
        assert run.home > 0 and places[run.members.stop :].count(run.home) >= USUAL_LEAST
