"""The review page in real Chromium, with a real daemon and Dovecot: what it says, against what the server holds."""

import re
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mailaudit.demo.mailbox import generate
from support.browser import PHONE, WIDE, Review, chromium, link_of, places_of
from support.mail import raw
from support.proxy import Proxy
from support.running import bridged, configurer
from support.server import wait_until

MARKUP = "<img src=x onerror=alert(1)>"
DAY = 86400


def with_markup(letter):
    marked = letter.raw.replace(b"Subject: ", f"Subject: {MARKUP}".encode()) + b"<script src=//example.org/x></script>"
    return replace(letter, raw=marked if letter.home else letter.raw, folder=letter.folder.replace("Choir", "<i>Choir"))


def list_mail(topic):
    listed = {"List_Id": f"{topic} <{topic.lower()}.lists.example>"}
    return [
        raw(f"{topic} {n}", f"On {topic}.", f"member{n}@{topic}.example", 1_720_000_000 + n * 9 * DAY, **listed)
        for n in range(20)
    ]


@pytest.fixture(scope="module")
def running(server, letters, tmp_path_factory):
    directory, user = tmp_path_factory.mktemp("page"), server.new_user()
    user.add_letters([*map(with_markup, letters)])
    user.add("Archive", *list_mail("Chess"))
    with (
        Proxy(server) as proxy,
        bridged(configurer(directory), user.section(directory, port=proxy.port)) as (mine, client),
        chromium() as browser,
    ):
        review = Review(browser, link_of(mine))
        review.mine, review.client, review.user, review.proxy, review.browser = mine, client, user, proxy, browser
        review.unfiled = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.alone][-100:]
        review.topics = ["Bees", "Boats", "Kites", "Moths"]
        yield review


@pytest.fixture
def review(running):
    """Each test gets a fresh page, and leaves the mail as it found it."""
    running.before = places(running)
    running.page.set_viewport_size(WIDE)
    running.open("findings")
    running.page.evaluate("sessionStorage.removeItem('page')")
    running.page.reload()
    expect(running[".line"].first).to_be_visible()
    yield running
    running.proxy.reset()
    running.page.unroute_all()
    assert not running.faults and places(running) == running.before
    assert all(url.startswith(str(running.client.base_url).removesuffix("api/v1/")) for url in running.requests)


def places(review):
    return places_of(review.user)


def findings(review):
    return review.client.get("findings").json()["findings"]


def sync(review):
    review.client.post("sync?wait=true").raise_for_status()


def arrived(review):
    """What a test has taken back stays out of later plans, so each plan needs mail of its own."""
    sync(review)
    review.before = places(review)


def slips(review):
    return [one for one in findings(review) if one["suggested"]]


def tick_slips(review, count):
    """The cursor ends on the first."""
    for one in reversed(chosen := slips(review)[:count]):
        review.choose(one["subject"])
        review.press("x")
    return chosen


def ticked_findings(review):
    tick_slips(review, 3)
    review.press("End")
    return "m", 3


def a_picked_folder(review):
    chosen = tick_slips(review, 2)
    review.press("v")
    review.type("choir")
    return "Enter", sum(one["folder"] != "<i>Choir" for one in chosen)


def a_new_folder(review):
    review.press("Shift+ArrowDown", "v")
    review.type("money/Loose ends")
    expect(review["#folders li"]).to_have_text([re.compile("“?Money/Loose ends”?")])
    return "Enter", 2


def a_suggestion(review):
    first, second = tick_slips(review, 2)
    expect(review["#suggestion-1"]).to_contain_text(first["suggested"])
    return "1", 2 - (second["folder"] == first["suggested"])


def the_sure_mail_of_the_inbox(review):
    review.user.add_letters([replace(review.unfiled.pop(), folder="INBOX") for _ in range(50)])
    arrived(review)
    review.open("sort")
    review.press("s")
    count = int(review["#move span"].inner_text().split()[1])
    assert count > 30
    review.press("m")
    return "y", count


def propose_folders(review):
    review["#tab-organise"].click()
    review.press("r")
    expect(review.row("Chess")).to_be_visible()


def renamed_proposals_in_part(review):
    renamed, whole = review.topics.pop(), review.topics.pop()
    review.user.add("Archive", *list_mail(renamed), *list_mail(whole))
    arrived(review)
    propose_folders(review)
    review.choose(renamed)
    review.press("n")
    expect(review["#name"]).to_be_focused()
    review.type("Hobbies/Hives")
    review.press("Enter", "x", "ArrowRight", "ArrowDown", "x", "ArrowLeft", "ArrowLeft")
    review.tick(whole)
    expect(review.row("Hobbies/Hives")).to_have_attribute("aria-checked", "mixed")
    review.press("m")
    return "y", 19 + 20


def a_merge(review):
    review["#tab-organise"].click()
    review["#folder"].select_option("Money/Tax")
    review["#merge"].click()
    review.type("bank")
    review.press("Enter")
    expect(review["#confirm"]).to_have_attribute("aria-disabled", "false")
    return "y", len(review.user.contents()["Money/Tax"])


def fail_in_the_middle(review, how):
    """Where there are several moves, the first gets through."""
    if how == "cut":
        review.proxy.cut_at(b"UID MOVE", carried_out=True)
    elif how == "refused":
        first = len(review.proxy.sent(rb"^UID MOVE")) + 1

        def refuse(tag, command):
            if command.startswith(b"UID MOVE") and len(review.proxy.sent(rb"^UID MOVE")) > first:
                return b"%s NO [OVERQUOTA] full\r\n" % tag
            return None

        review.proxy.answer = refuse


def said_to_be_moved(result):
    return int((re.search(r"(\d+) messages?", result) or [0, 0])[1])


def undo_in_the_history(review):
    review.page.reload()
    review.open("history")
    review.choose("Moved")
    review["#undo-batch"].click()
    if review["#confirm"].count():
        review.press("y")
    return review.outcome()


ACTIONS = [
    ticked_findings,
    a_picked_folder,
    a_new_folder,
    a_suggestion,
    the_sure_mail_of_the_inbox,
    renamed_proposals_in_part,
    a_merge,
]


@pytest.mark.parametrize(
    ("prepare", "fault"),
    [*((one, fault) for one in ACTIONS for fault in (None, "cut")), (ticked_findings, "refused")],
)
def test_the_page_says_what_the_server_did(review, prepare, fault):
    (key, count), before = prepare(review), places(review)
    fail_in_the_middle(review, fault)
    review.press(key)
    result, problems = review.outcome()
    moved = (places(review) - before).total()
    if fault == "cut":
        assert moved and not said_to_be_moved(result) and "may or may not have been moved" in problems
    else:
        assert said_to_be_moved(result) == moved == (1 if fault else count) and bool(problems) == bool(fault)
    expect(review["#problems" if fault else "#undo"]).to_be_in_viewport()
    review.proxy.reset()
    if fault:
        sync(review)
        result, problems = undo_in_the_history(review)
    else:
        review.press("u")
        result, problems = review.outcome()
    assert (result.startswith("Undone"), said_to_be_moved(result), problems) == (True, moved, "")


def test_a_mishap_is_one_row_and_one_answer(review):
    before = places(review)
    review.user.move("Travel", "School", "5:24", "NOT", "SUBJECT", "img")
    sync(review)
    review.open("findings")
    review.choose("went from Travel to School")
    dragged = places(review)
    review.press("k")
    assert review.outcome()[0].startswith("Kept") and not any(one["cause"] for one in findings(review))
    review.press("u")
    review.outcome()
    review.choose("went from Travel to School")
    review.proxy.refuse(rb"^UID MOVE")
    review.press("m")
    assert review.outcome()[0] == "" and places(review) == dragged
    expect(review.row("went from Travel")).to_contain_text("not moved")
    review.proxy.reset()
    review.press("Home", "m")
    assert said_to_be_moved(review.outcome()[0]) == (dragged - before).total()


@pytest.mark.parametrize("fault", ["refused", "cut"])
def test_a_failed_undo_is_not_called_undone_and_survives_a_reload(review, fault):
    review.press(ticked_findings(review)[0])
    review.outcome()
    moved = places(review)
    fail_in_the_middle(review, fault)
    review.press("u")
    result, problems = review.outcome()
    assert "Undone" not in result and problems
    assert said_to_be_moved(result) == (fault == "refused") and (places(review) - moved).total() == 1
    review.proxy.reset()
    review.page.reload()
    review["#undo"].click()
    # An undo that was cut off reports all of its work once it is finished.
    assert review.outcome() == (f"Undone: put back {3 if fault == 'cut' else 2} messages.", "")
    expect(review["#undo"]).to_have_count(0)


def test_keys_need_not_wait_for_the_server(review):
    before, [slip] = findings(review), tick_slips(review, 1)
    review.press("Home")
    review.proxy.delay = 0.02
    review.press("m", "k", "k")
    review.outcome()
    review.proxy.delay = 0
    kept = [one["id"] for one in before if one != slip][:2]
    assert findings(review) == [one for one in before if one != slip and one["id"] not in kept]
    assert {row["what"] for row in review.mine.rows("keep", "--list")} >= set(kept)
    review.press("u", "u", "u")
    assert review.outcome()[0].startswith("Undone") and findings(review) == before


def test_a_rule_shows_what_it_covers_and_is_undone_whole(review):
    before, slip = findings(review), slips(review)[0]
    vet = [one for one in before if "Meadow Vets" in one["from"]]
    for key, row, what in (("e", vet[0], "desk@meadowvets.example"), ("p", slip, slip["suggested"])):
        review.choose(row["subject"])
        review.press(key)
        expect(review["dialog h3"]).to_have_text([re.compile(what)])
        expect(review["dialog .members li"]).to_have_count(1)
        assert review.client.get("answers").json() == []
        review.press("Enter")
        assert review.outcome() == ("Rules made: 1.", "")
        review.open("rules")
        review.press("d")
        assert review.outcome() == ("Dropped the rule.", "") and review.client.get("answers").json() == []
        review.press("u")
        expect(review.row(what)).to_be_visible()
        review.press("u")
        assert review.outcome() == ("Undone.", "") and review.client.get("answers").json() == []
        assert findings(review) == before
        review.open("findings")


def test_a_message_is_read_as_text_and_no_flag_changes(review):
    before, slip = review.user.contents(), next(one for one in findings(review) if one["folder"] == "<i>Choir")
    review.choose("<i>Choir →")
    expect(review["#text"]).to_contain_text("<script src=//example.org/x>")
    expect(review["#reader h2"]).to_contain_text(MARKUP)
    expect(review[".evidence"]).to_contain_text(slip["reason"])
    assert review["main img, main script"].count() == 0 and review.user.contents() == before


def test_a_redraw_keeps_ticks_names_and_the_place(review):
    review.page.set_viewport_size({"width": 1280, "height": 420})
    propose_folders(review)
    review.press("n")
    expect(review["#name"]).to_be_focused()
    review.type("Do")
    review.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    with review.page.expect_response("**/findings"):
        review.type("g")
    review.open("findings")
    review.press("End", "x")
    scrolled = review["#list"].evaluate("one => one.scrollTop")
    review.open("organise")
    expect(review["#name"]).to_have_value("Dog")
    review.open("findings")
    assert review["#list"].evaluate("one => one.scrollTop") == scrolled > 0
    expect(review[".ticks"]).to_contain_text("1 of")


@pytest.mark.parametrize("key", ["m", "k"])
def test_a_daemon_that_stops_answering_is_named_and_nothing_is_claimed(review, key):
    count = review[".line"].count()
    tick_slips(review, 1)

    def lose_the_answer(route):
        if route.request.method == "POST":
            route.fetch()
        route.abort()

    review.page.route("**/api/**", lose_the_answer)
    wait_until(lambda: review.page.evaluate("fetch('/api/v1/status').then(() => false, () => true)"), "it is cut off")
    review.press(key)
    result, problems = review.outcome()
    assert result == "" and "may or may not have been done" in problems and review[".line"].count() == count
    expect(review["#notice"]).to_contain_text("daemon does not answer")
    review.page.unroute_all()
    expect(review[".line"]).to_have_count(count - 1)
    review.press("Shift+H")
    expect(review["#undo-batch"]).to_have_attribute("aria-disabled", "false")
    review.press("u")
    assert review.outcome()[0].startswith("Undone")


def test_sorting_starts_though_its_tab_was_chosen_before_the_page_had_loaded(review):
    held = []
    review.page.route("**/api/v1/status", lambda route: held.append(route))
    review.page.reload()
    review["#tab-sort"].click()
    # Playwright runs the handler only during a call of its own.
    wait_until(lambda: review.page.title() and len(held) >= 2, "both refreshes have begun")
    for route in held:
        route.continue_()
    expect(review[".line"].first).to_contain_text("message")
    review[".line .tick"].first.click()
    expect(review["body"]).to_contain_text("Unread among the ticked")


def test_a_dead_mail_server_and_an_expired_link_are_named(review):
    review.proxy.cut_at(b"", carried_out=False)
    tick_slips(review, 1)
    review.press("m")
    assert review.outcome()[0] == "" and "The mail server failed" in review.outcome()[1]
    wait_until(lambda: review.mine.status()["problems"], "the daemon has noticed")
    review.press("k")
    assert review.outcome()[0].startswith("Kept")
    expect(review["#notice"]).to_contain_text("The sync has been failing")
    review.press("u")
    review.outcome()
    review.proxy.reset()
    wait_until(lambda: review.client.post("sync?wait=true").is_success, "the server is back")

    stranger = Review(review.browser, review.page.url + "#expired")
    expect(stranger["#notice"]).to_contain_text("link has expired")
    assert stranger["#empty"].inner_text() == ""
    stranger.page.close()


@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (PHONE, "dark")], ids=["wide", "phone"])
def test_an_accessibility_checker_finds_nothing(review, size, scheme):
    def check():
        assert not (found := Axe().run(review.page)).violations_count, found.generate_report()
        assert review.page.evaluate("document.documentElement.scrollWidth") <= size["width"]

    review.page.set_viewport_size(size)
    review.page.emulate_media(color_scheme=scheme)
    check()
    review.press("Enter")
    expect(review["#text"]).to_be_visible()
    check()
    for key in "ve?":
        review.press(key)
        expect(review["dialog"]).to_be_visible()
        check()
        review.press("Escape")
    review.press("k")
    review.outcome()
    propose_folders(review)
    for view in ("sort", "organise", "history"):
        review.open(view)
        review.press("ArrowRight", "x")
        check()
    review["#undo"].click()
    review.outcome()
