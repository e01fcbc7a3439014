"""Clearing a heap with a few answers: by moving messages, and at a terminal."""

import re
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.plans.estimate import estimate
from support.dialogue import answering
from support.mail import write_maildirs

FILED, HOMELESS, EACH = ("School", "Home"), ("Travel", "Choir", "Money/Bank"), 30


class Heap:
    """An archive, with the whole of some topics that have no folder yet."""

    def __init__(self, local, mail, tidy, filed=10, folder="Archive"):
        self.mine, self.mail, laid, self.homes = local, mail, [], {}
        for home in FILED + HOMELESS:
            own, kept = [letter for letter in tidy if letter.folder == home][:EACH], filed * (home in FILED)
            laid += own[:kept] + [replace(letter, folder=folder) for letter in own[kept:]]
            self.homes |= {letter.message_id: home for letter in own[kept:]}
        self.files = write_maildirs(mail, laid)

    def places(self):
        return sorted(
            (str(path.relative_to(self.mail).parents[1]), path.read_bytes()) for path in self.mail.glob("**/cur/*")
        )

    def questions(self, count):
        return self.mine.rows("sort", "Archive", "--questions", count)

    def drag(self, row, folder):
        for part in ("cur", "new", "tmp"):
            (self.mail / folder / part).mkdir(parents=True, exist_ok=True)
        path = self.files[row["message_id"]]
        self.files[row["message_id"]] = path.rename(self.mail / folder / "cur" / path.name)

    def plan(self):
        return self.mine.rows("sort", "Archive", "--again")

    def share_right(self):
        return np.mean([row["suggested"] == self.homes[row["message_id"]] for row in self.plan()])

    def pressing(self, keys, *options, typed=()):
        with patch("typer.getchar", side_effect=list(keys)):
            outcome = answering(self.mine, typed, "sort", "Archive", *options)
        assert outcome.code == 0, outcome.err
        return outcome


@pytest.fixture
def heap(configure, mail, tidy):
    return Heap(configure(f"[accounts.own]\nmailbox = '{mail}'\nwritable = true\n"), mail, tidy)


@pytest.mark.parametrize("filed", [10, 0], ids=["some folders", "no folders"])
def test_a_few_messages_that_are_moved_settle_the_heap(local, mail, tidy, filed):
    heap = Heap(local, mail, tidy, filed)
    before, asked = heap.places(), heap.questions(10)
    assert heap.places() == before and heap.questions(10) == asked and heap.share_right() < 0.4
    assert {heap.homes[row["message_id"]] for row in asked} >= set(HOMELESS)
    assert asked[0]["stands_for"] >= 5 and sum(row["stands_for"] for row in asked) <= len(heap.homes)
    for row in asked:
        heap.drag(row, heap.homes[row["message_id"]])
    assert heap.share_right() > 0.85
    assert all(row["suggested"] == heap.homes[row["message_id"]] for row in heap.plan() if row["sure"])
    assert not {row["id"] for row in asked} & {row["id"] for row in heap.questions(10)}


def test_answers_at_a_terminal_move_nothing_until_their_plan_is_applied_and_it_is_undone_as_one(heap):
    before, [first] = heap.places(), heap.questions(1)
    outcome = heap.pressing("ooq" + "yynq", "--questions", 5, typed=["Bad\x1bname", "Neu/Süß"])
    assert "\x1b" not in outcome.err and "You have checked 2, and found 1 wrong." in outcome.out
    assert heap.places() == before
    moved = heap.mine.rows("apply", re.search(r"mailaudit apply (\d+)", outcome.out)[1])
    new = Counter(heap.homes[row["message_id"]] for row in moved if row["target"] == "Neu/Süß")
    assert new.most_common(1)[0][0] == heap.homes[first["message_id"]] and new.total() >= first["stands_for"] - 1
    heap.mine.rows("undo")
    assert heap.places() == before


def test_mail_that_is_to_be_left_stays_until_the_answer_is_taken_back(heap):
    [first] = heap.questions(1)
    heap.pressing("lq", "--questions", 1)
    left = [row for row in heap.plan() if "to be left" in (row["stays"] or "")]
    assert first["id"] in {row["id"] for row in left} and len(left) >= first["stands_for"] / 2
    assert heap.questions(1)[0]["id"] != first["id"]
    heap.pressing("uq", "--questions", 1)
    assert not [row for row in heap.plan() if row["stays"]] and heap.questions(1) == [first]


@pytest.mark.parametrize("key", "sd", ids=["skip", "not together"])
def test_a_question_without_a_folder_settles_nothing_and_is_not_asked_again(heap, key):
    before, [first] = [row["suggested"] for row in heap.plan()], heap.questions(1)
    heap.pressing(key + "q", "--questions", 1)
    assert first["id"] not in {row["id"] for row in heap.questions(20)}
    assert [row["suggested"] for row in heap.plan()] == before


def test_one_key_makes_a_rule_of_an_answer_and_its_mail_is_not_asked_about_again(heap):
    [first] = heap.questions(1)
    assert "Made rule 1" in heap.pressing("wq", "--questions", 1, typed=["Neu"]).out
    [rule] = [row for row in heap.mine.rows("rules") if row["by"] == "you"]
    assert rule["folder"] == [*first["suggestions"], "Neu"][0] and rule["what"] in first["from"] + first["list_id"]
    assert not [row for row in heap.questions(30) if rule["what"] in row["from"] + row["list_id"]]


def test_a_flagged_message_is_not_asked_about(heap):
    for path in heap.files.values():
        path.rename(path.with_name(path.name.partition(":")[0] + ":2,FS"))
    assert heap.questions(5) == []


@pytest.mark.parametrize("options", [("--questions", 0), ("--questions", 201), ("--questions", 3, "--apply")])
def test_a_wrong_call_says_so(local, options):
    assert local.run("sort", *options).code == 2


@given(st.lists(st.floats(0, 1), max_size=200), st.lists(st.floats(0.5, 1), max_size=10))
def test_the_estimate_is_in_bounds_and_rises_with_what_a_spot_check_finds(confidences, checked):
    good, bad = (estimate(confidences, [(each, is_right) for each in checked]) for is_right in (True, False))
    assert 0 <= good.least <= good.likely <= good.most <= len(confidences)
    assert good.likely <= estimate(confidences, []).likely <= bad.likely
