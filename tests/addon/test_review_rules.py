"""Five wishes on the review page: a rule, a closed folder, a case gathered, old mail archived, and a message found."""

import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support.bank import BANK, statement
from support.browser import PHONE, Review, chromium, link_of
from support.mail import raw
from support.running import bridged, configurer
from support.server import is_listening, wait_until

SHOP, NOW = "orders@shop.example", time.time()


@pytest.fixture(scope="module")
def running(server, tidy, tmp_path_factory):
    directory, user = tmp_path_factory.mktemp("rules"), server.new_user()
    user.add_letters(tidy[::3])
    user.add(BANK, *map(statement, range(30)))
    user.add("Shop", raw("Order one", "A teapot.", SHOP, NOW))
    # Unlike its statements, so that there is something to ask.
    cards = [raw(f"New card {at}", "A courier brings it on Friday.", "statements@bank.example", NOW) for at in range(4)]
    user.add("Archive", *cards)
    user.add("Old job", raw("Farewell", sent=1_000_000_000))
    user.add("INBOX", raw("Order two", "Teacups.", SHOP, NOW), raw("<b>Ancient</b>", sent=1_000_000_000))
    user.add("INBOX", raw("Hearing", "Case 2024/117: Müller.", sent=NOW))
    user.add("Travel", raw("Train to court", "For case 2024/117.", sent=NOW))
    with bridged(configurer(directory), user.section(directory)) as (mine, client), chromium() as browser:
        review = Review(browser, link_of(mine))
        review.client, review.user, review.mine = client, user, mine
        yield review


@pytest.fixture
def review(running):
    yield running
    assert not running.faults


def search(review, **fields):
    review.go_to("find")
    review["#find-folder"].select_option(fields.pop("folder", ""))
    for name in ("from", "after", "before", "words"):
        review[f"#find-{name}"].fill(fields.get(name, ""))
    review.press("End", "Enter")


def gather(review, folder, count):
    review["#gather"].click()
    review.type(folder)
    review.press("Enter")
    expect(review["#confirm"]).to_contain_text(f"Move {count}")
    review.press("y")
    return review.outcome()


def check_access(review):
    assert [fault["id"] for fault in Axe().run(review.page).response["violations"]] == []


def test_mail_is_gathered_archived_and_traced(review):
    before = review.user.subjects()
    search(review, words='"2024/117')
    expect(review["#note"]).to_have_text("Found 2 messages.")
    assert gather(review, "Case", 2) == ("Moved 2 messages to Case.", "")
    assert review.user.subjects()["Case"] == ["Hearing", "Train to court"]
    review.page.reload()
    review.choose("Hearing")
    expect(review["#way"]).to_contain_text("Moved from INBOX to Case")
    expect(review["#way"]).to_contain_text("You, through mailaudit")
    check_access(review)
    review["#undo"].click()
    expect(review["#way"]).to_contain_text("Put back from Case in INBOX")
    review["#find-alike"].click()
    expect(review["#find-like"]).to_contain_text("Hearing")
    expect(review.row("Train to court")).to_be_visible()
    review["#find-like"].click()

    search(review, before="03/04/2020")
    expect(review["#empty"]).to_contain_text("ambiguous")
    search(review, before="10 years ago", folder="INBOX")
    expect(review[".line .title"]).to_have_text(["<b>Ancient</b>"])
    assert gather(review, "Archive", 1) == ("Moved 1 message to Archive.", "")
    expect(review["#empty"]).to_contain_text("Nothing was found")
    review["#undo"].click()
    assert review.outcome() == ("Undone: put back 1 message.", "")
    assert review.user.subjects() == before | {"Case": []}


def test_a_folder_is_closed_and_opened(review):
    def best():
        answer = review.client.post("suggest", content=statement(200)).json()
        return [suggestion["folder"] for suggestion in answer["suggestions"]]

    review.open("rules")
    review.choose("Close Old job")
    review["#accept-rule"].click()
    assert review.outcome() == ("Closed Old job. It will not be suggested.", "")
    review.press("c")
    review.type(BANK)
    review.press("Enter")
    review.choose(f"{BANK} is closed")
    assert BANK not in best()
    check_access(review)
    review.outcome()
    review["#drop-rule"].click()
    assert (review.outcome()[0], best()[0]) == (f"{BANK} is open again.", BANK)
    review["#undo"].click()
    assert review.outcome()[0] == "Undone." and BANK not in best()
    review.press("u")
    assert review.outcome()[0] == "Undone." and best()[0] == BANK


def test_a_rule_is_made_in_a_question_in_a_form_and_from_a_message(review):
    review.go_to("questions")
    review.choose_heap("Archive")
    expect(review["#always"]).to_contain_text(f"statements@bank.example in {BANK}")
    review["#always"].click()
    assert "It matches 34 messages" in review.outcome()[0]
    expect(review["#answers"]).to_contain_text(BANK)
    review.page.set_viewport_size(PHONE)
    assert review.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    review.open("rules")
    review["#new-rule"].click()
    review["#rule-subject"].fill("lottery")
    review["#rule-into"].select_option(label="(leave it alone)")
    check_access(review)
    review["#confirm"].click()
    review.choose("“lottery” in its subject is left alone")
    review.outcome()
    review["#drop-rule"].click()
    assert review.outcome() == ("Dropped the rule.", "")

    search(review, words="teapot")
    review.choose("Order one")
    review["#always"].dblclick()
    assert f"Mail from {SHOP} goes into Shop. It matches 2 messages" in review.outcome()[0]
    assert review.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    review["#gather-now"].click()
    expect(review["dialog .routes li"]).to_have_text(["INBOX → Shop 1 message"])
    review.press("y")
    assert review.outcome() == ("Moved 1 message to Shop.", "")

    review.mine.process.terminate()
    review.mine.process.wait(30)
    review.user.add("INBOX", raw("Order three", "Saucers.", SHOP, NOW))
    with review.mine.daemon():
        wait_until(lambda: is_listening(review.client.base_url.port), "the bridge listens")
        wait_until(lambda: "Order three" in review.user.subjects()["Shop"], "it is filed", 40)
        review.client.post("sync?wait=true").raise_for_status()
        review.page.reload()
        search(review, words="saucers")
        expect(review.row("Order three")).to_contain_text("Your rule")
        review.open("rules")
        expect(review.row(SHOP)).to_contain_text("It filed 1 message")
