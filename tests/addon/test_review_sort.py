"""Clearing a backlog on the review page with the keyboard, from the first question to the undo."""

import re
from contextlib import contextmanager
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support.browser import PHONE, Review, chromium, link_of, places_of
from support.running import bridged, configurer

HOMES = ("Travel", "School", "Choir", "Money/Bank")
EACH = 25


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@contextmanager
def backlog(server, letters, browser, directory, filed, **options):
    """filed: how many messages of each of the first two homes lie there. All others are in the inbox."""
    user, mail = server.new_user(), []
    for at, home in enumerate(HOMES):
        own = [letter for letter in letters if letter.folder == home and letter.fault == "ok"][:EACH]
        kept = filed if at < 2 else 0
        mail += own[:kept] + [replace(letter, folder="INBOX") for letter in own[kept:]]
    user.add_letters(mail)
    with bridged(configurer(directory), user.section(directory)) as (mine, client):
        review = Review(browser, link_of(mine), **options)
        review.mine, review.client, review.user = mine, client, user
        expect(review["#empty, .line"].first).not_to_contain_text("Asking")
        review.press("Shift+S")
        expect(review["#standing"]).to_contain_text("Nothing moves until you apply the plan")
        yield review
        assert not review.faults
        review.page.close()


def stored(review):
    return review.client.post("questions", json={}).raise_for_status().json()


def answers(review):
    review.outcome()
    return [(answer["id"], answer["answer"], answer["into"]) for answer in stored(review)["answers"]]


def shown(review):
    review.outcome()
    return review["#question"].get_attribute("data-id")


def name_a_folder(review, name):
    review.press("n")
    review.type(name)
    review.press("Enter")
    return review.outcome()


def check_access(review):
    assert not (found := Axe().run(review.page)).violations_count, found.generate_report()
    assert review.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def apply_and_undo(review, before):
    """Returns the folders that got mail."""
    count = review.to_move()
    assert count and places_of(review.user) == before
    review.press("m", "y")
    result, problems = review.outcome()
    moved = places_of(review.user) - before
    assert result.startswith(f"Moved {count} messages") and not problems and moved.total() == count
    review.press("u")
    assert review.outcome() == (f"Undone: put back {count} messages.", "") and places_of(review.user) == before
    return {folder for folder, _ in moved}


def test_answers_count_once_outlast_the_page_and_make_one_plan(server, letters, browser, tmp_path):
    with backlog(server, letters, browser, tmp_path, filed=5) as review:
        before, first = places_of(review.user), shown(review)
        review.hold("s")
        assert answers(review) == [(first, "skip", None)]
        second = shown(review)
        review["#answer-leave"].dblclick()
        assert answers(review) == [(second, "leave", None), (first, "skip", None)]
        review.page.reload()
        expect(review["#answers li"]).to_have_count(2)
        review["#answers button"].last.press("Enter")
        assert answers(review) == [(second, "leave", None)]
        review.press("u")
        assert answers(review) == [] and shown(review) == first

        assert name_a_folder(review, "x" * 201)[1] and answers(review) == []
        name_a_folder(review, "Trav")
        second = shown(review)
        suggested = stored(review)["question"]["suggestions"][0]
        review.press("1")
        assert answers(review) == [(second, "folder", suggested), (first, "folder", "Trav")]
        elsewhere = Review(browser, link_of(review.mine))
        elsewhere.go_to("questions")
        expect(elsewhere["#question"]).to_have_attribute("data-id", shown(review))
        elsewhere.page.close()

        review.press("p")
        expect(review["#estimate"]).to_contain_text(f"of the {stored(review)['settled']} messages")
        count = review.to_move()
        review.press("m")
        expect(review["dialog"]).to_contain_text("Probably wrong")
        review.press("c")
        expect(review["#text"]).to_be_visible()
        review.hold("1")
        review.outcome()
        review.press("2")
        expect(review["#estimate"]).to_contain_text("checked 2, and found 1 wrong")
        assert review.to_move() == count - 1
        review.outcome()
        review.press("u")
        expect(review["#estimate"]).to_contain_text("checked 2, and found 0 wrong")
        assert review.to_move() == count

        # The verdicts are edits, so a later answer does not replace the plan unasked.
        review.outcome()
        review.press("q", "s")
        review.outcome()
        review.press("p")
        expect(review["#outdated"]).to_contain_text("before your latest answers")
        assert "Trav" in apply_and_undo(review, before)


def test_someone_without_folders_sorts_on_a_phone(server, letters, browser, tmp_path):
    with backlog(server, letters, browser, tmp_path, filed=0, viewport=PHONE, color_scheme="dark") as review:
        before, offered = places_of(review.user), stored(review)["question"]["new_folder"]
        expect(review["#question"]).to_have_text(re.compile(r"This and \d+ like it: where do they go\?"))
        review.press("n")
        expect(review["#search"]).to_have_value(offered)
        review.press("Enter")
        review.outcome()
        name_a_folder(review, "Family/Other")
        for button in ("#answer-leave", "#answer-skip", "#take-back"):
            expect(review[button]).to_be_in_viewport(ratio=1)
        check_access(review)
        review.press("c")
        expect(review["#text"]).to_be_visible()
        check_access(review)
        assert apply_and_undo(review, before) == {offered, "Family/Other"}
