"""With two accounts, an action on the review page does what it names, once, and asks before it moves much."""

from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mailaudit.demo.mailbox import generate
from support.browser import PHONE, Review, chromium, link_of, places_of
from support.proxy import Proxy
from support.running import bridged, configurer
from support.server import wait_until


@pytest.fixture(scope="module")
def running(server, letters, tmp_path_factory):
    directory, users = tmp_path_factory.mktemp("actions"), {"home": server.new_user(), "work": server.new_user()}
    unfiled = [replace(letter, folder="INBOX") for letter in generate(seed=1) if letter.fault == "ok" and letter.alone]
    users["home"].add_letters([*letters, *unfiled[-60:]])
    users["work"].add_letters(letters)
    with Proxy(server) as proxy:
        accounts = "".join(user.section(directory, name, port=proxy.port) for name, user in users.items())
        with bridged(configurer(directory), accounts) as (mine, client), chromium() as browser:
            review = Review(browser, link_of(mine), has_touch=True)
            review.client, review.users, review.proxy = client, users, proxy
            yield review


@pytest.fixture
def review(running):
    """Each test gets a fresh page, and what it did through the page is undone."""
    latest = {account: max(batches(running, account), default=0) for account in running.users}
    running.start_afresh()
    running.before, running.requests[:] = places(running), []
    yield running
    running.proxy.reset()
    for account in running.users:
        for number, batch in batches(running, account).items():
            if number > latest[account] and batch["kind"] in ("moved", "kept") and batch["actor"] == "mailaudit":
                running.client.post("undo", json={"account": account, "batch": number})
    assert not running.faults


def batches(review, account):
    return {batch["batch"]: batch for batch in review.client.get("history", params={"account": account}).json()}


def places(review):
    return {account: places_of(user) for account, user in review.users.items()}


def moved(review):
    """How many messages of each account are not where they were when the test began."""
    return {account: (now - review.before[account]).total() for account, now in places(review).items()}


def changes_asked(review):
    routes = ("/moves", "/answers/drop", "/undo", "/organise/apply")
    return sum(url.endswith(routes) for url in review.requests)


def findings(review, account):
    return review.client.get("findings", params={"account": account}).json()["findings"]


def open_count(review):
    return sum(len(findings(review, account)) for account in review.users)


def slips(review, account):
    return [finding for finding in findings(review, account) if finding["suggested"]]


def row_of(review, finding):
    rows = review[".line"].filter(has_text=f"{finding['account']}: {finding['folder']} →")
    if not (row := rows.filter(has_text=finding["subject"]).first).count():
        review.press("End")
    return row


def move_on_the_page(review, finding):
    row_of(review, finding).locator(".words").click()
    review.press("m")
    return review.outcome()[0]


def undo_label(finding):
    return f"Undo: {finding['account']}: Moved 1 message from {finding['folder']} to {finding['suggested']}"


def level_batch_numbers(review):
    def latest(account):
        return max(batches(review, account), default=0)

    last, kept = {account: findings(review, account)[-1]["id"] for account in review.users}, set()
    while latest("home") != latest("work"):
        account = min(review.users, key=latest)
        answer = {"account": account, "ids": [last[account]], "forget": account in kept}
        review.client.post("answers", json=answer).raise_for_status()
        kept ^= {account}


def test_a_batch_is_undone_in_its_own_account(review):
    level_batch_numbers(review)
    chosen = [slips(review, account)[0] for account in ("work", "home")]
    told = [move_on_the_page(review, finding) for finding in chosen]
    assert max(batches(review, "home")) == max(batches(review, "work"))
    review.page.reload()
    expect(review["#undo"]).to_contain_text(undo_label(chosen[1]))
    review.open("history")
    label = review["#undo-batch"].inner_text()
    review["#undo-batch"].click()
    result, _ = review.outcome()
    assert moved(review) == {"home": 0, "work": 1}
    assert told[0].startswith("work: Moved") and "home" in label and result == "home: Undone: put back 1 message."
    expect(review["#undo"]).to_contain_text(undo_label(chosen[0]))


@pytest.mark.parametrize("button", ["#suggestion-1", "#keep-sender", "#keep-pair"])
def test_the_reading_pane_acts_on_its_own_message_while_another_is_ticked(review, button):
    shown, *others = slips(review, "home")
    ticked = next(other for other in others if other["from"] != shown["from"] and other["folder"] != shown["folder"])
    row_of(review, ticked).locator(".tick").click()
    row_of(review, shown).locator(".words").click()
    review[button].click()
    if button != "#suggestion-1":
        review["#confirm"].click()
    review.outcome()
    still_open = {finding["id"] for finding in findings(review, "home")}
    assert shown["id"] not in still_open and ticked["id"] in still_open
    expect(review["#move"]).to_contain_text("Move 1 ticked")


def middle(review, selector):
    box = review[selector].bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def double_click(review, selector):
    review[selector].dblclick()


def double_tap(review, selector):
    spot = middle(review, selector)
    for _ in range(2):
        review.page.touchscreen.tap(*spot)


def held_enter(review, selector):
    review[selector].focus()
    review.hold("Enter")


@pytest.mark.parametrize(
    ("button", "twice"),
    [("#move", double_click), ("#keep", double_click), ("#move", double_tap), ("#keep", held_enter)],
)
def test_a_button_pressed_twice_answers_one_finding(review, button, twice):
    before = open_count(review)
    row_of(review, slips(review, "home")[0]).locator(".words").click()
    twice(review, button)
    review.outcome()
    assert open_count(review) == before - 1


def test_a_double_click_on_undo_takes_back_one_action(review):
    for finding in slips(review, "home")[:2]:
        move_on_the_page(review, finding)
    double_click(review, "#undo")
    review.outcome()
    assert moved(review) == {"home": 1, "work": 0}


def test_a_double_tap_on_a_row_does_not_press_the_button_that_comes_to_lie_there(review):
    review.page.set_viewport_size(PHONE)
    row_of(review, slips(review, "home")[0]).locator(".words").click()
    x, y = middle(review, "#suggestion-1")
    review["#back"].click()
    # The list is shifted until the row lies where its pane has that button.
    review["#list"].evaluate("(list, by) => (list.style.translate = `0 ${by}px`)", y - middle(review, ".cursor")[1])
    for _ in range(2):
        review.page.touchscreen.tap(x, y)
    expect(review["#reader"]).to_be_visible()
    review.outcome()
    assert moved(review) == {"home": 0, "work": 0}


def test_a_key_pressed_twice_takes_one_group_or_one_set_of_ticks(review):
    for finding in slips(review, "home")[:2]:
        row_of(review, finding).locator(".tick").click()
    review.press("m", "m")
    review.outcome()
    assert moved(review) == {"home": 2, "work": 0}
    review.open_new_plan("sort", account="home")
    review.press("f", "f")
    review.outcome()
    assert changes_asked(review) == 2


def test_one_key_for_each_finding_needs_no_pause_and_each_is_reported(review):
    before = open_count(review)
    row_of(review, slips(review, "home")[0]).locator(".words").click()
    review.proxy.delay = 0.02
    review.press("m", "k", "k")
    result, _ = review.outcome()
    assert open_count(review) == before - 3
    assert (result.count("Moved"), result.count("Kept")) == (1, 2)


def test_the_picker_takes_only_a_folder_that_was_chosen(review):
    review.hold("v")
    expect(review["#search"]).to_have_value("")
    review.press("Enter", "Space", "Enter", "/", "Enter")
    expect(review["#folders [aria-selected=true]"]).to_have_count(0)
    assert changes_asked(review) == 0
    expect(review["#dialog-title"]).to_contain_text("home")
    first = review["#folders li"].first.inner_text()
    review.press("ArrowDown", "Enter")
    assert review.outcome()[0].endswith(f"to {first}.")


def test_a_merge_says_how_many_and_asks(review):
    count = len(review.users["work"].contents()["Money/Tax"])
    review.go_to("organise")
    review["#account"].select_option("work")
    review["#heap"].focus()
    review.choose_heap("Money/Tax")
    review["#merge"].click()
    review.press("Enter")
    review.outcome()
    assert moved(review) == {"home": 0, "work": 0}
    review.type("bank")
    review.hold("Enter")
    expect(review["#dialog-title"]).to_have_text(f"Move {count} messages?")
    expect(review["dialog li"]).to_have_text([f"work: Money/Tax → Money/Bank {count} messages"])
    assert not (found := Axe().run(review.page)).violations_count, found.generate_report()
    assert moved(review) == {"home": 0, "work": 0}
    review.press("y")
    assert review.outcome() == (f"work: Moved {count} messages to Money/Bank.", "")
    assert moved(review) == {"home": 0, "work": count}


def test_a_large_move_asks_and_so_does_its_undo_in_the_history(review):
    review.open_new_plan("sort", account="home")
    review.press("x")
    count = review.to_move()
    for account in ("work", "home"):
        review["#account"].select_option(account)
        expect(review["#note"]).to_contain_text("edited" if account == "home" else "Plan")
    assert review.to_move() == count
    double_click(review, "#move")
    assert changes_asked(review) == 0
    expect(review["#dialog-title"]).to_have_text(f"Move {count} messages?")
    review.press("m", "Enter")
    expect(review["dialog"]).to_have_count(0)
    review.press("m")
    assert changes_asked(review) == 0
    double_click(review, "#confirm")
    review.outcome()
    assert moved(review) == {"home": count, "work": 0}
    review.open("history")
    review.press("u")
    expect(review["#dialog-title"]).to_have_text(f"Put back {count} messages?")
    assert changes_asked(review) == 1
    review.press("y")
    review.outcome()
    assert moved(review) == {"home": 0, "work": 0}


def test_undo_goes_on_after_one_that_cannot_succeed(review):
    first, second = slips(review, "work")[-2:]
    for finding in (first, second):
        move_on_the_page(review, finding)
    taken = ("HEADER", "Message-ID", second["message_id"])
    review.users["work"].move(second["suggested"], "INBOX", *taken)
    review.press("u")
    assert "no longer there" in review.outcome()[1]
    expect(review["#undo"]).to_contain_text(undo_label(first))
    review.press("u")
    assert review.outcome() == ("work: Undone: put back 1 message.", "")
    assert moved(review) == {"home": 0, "work": 1}


def test_an_undo_that_the_server_refuses_is_tried_again_until_it_is_skipped(review):
    for finding in (chosen := slips(review, "home")[:2]):
        move_on_the_page(review, finding)
    review.proxy.refuse(rb"^UID MOVE")
    review.press("u")
    assert review.outcome()[1]
    expect(review["#undo"]).to_contain_text(undo_label(chosen[1]))
    review.proxy.reset()
    review.page.set_viewport_size(PHONE)
    expect(review["#skip-undo"]).to_be_in_viewport(ratio=1)
    review["#skip-undo"].click()
    expect(review["#undo"]).to_contain_text(undo_label(chosen[0]))
    review.press("u")
    review.outcome()
    assert moved(review) == {"home": 1, "work": 0}


def test_undo_pressed_during_a_move_that_fails_leaves_the_earlier_move_alone(review):
    first, second = slips(review, "home")[:2]
    move_on_the_page(review, first)
    row_of(review, second).locator(".words").click()
    held = []
    review.page.route("**/moves", lambda route: held.append(route), times=1)
    with review.page.expect_request("**/moves"):
        review.press("m", "u")
    wait_until(lambda: review.page.title() and held, "the move is held")
    held[0].abort()
    review.outcome()
    assert moved(review) == {"home": 1, "work": 0}
