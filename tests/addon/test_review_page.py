"""The review page in real Chromium, with a real daemon and Dovecot: what it says, against what the server holds."""

import re
from dataclasses import replace
from itertools import product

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


def list_mail(topic, count=20):
    listed = {"List_Id": f"{topic} <{topic.lower()}.lists.example>"}
    return [
        raw(f"{topic} {n}", f"On {topic}.", f"member{n}@{topic}.example", 1_720_000_000 + n * 9 * DAY, **listed)
        for n in range(count)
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
        review.unfiled = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.alone][-200:]
        review.topics = ["Bees", "Boats", "Kites", "Moths", "Ferns", "Canoes"]
        yield review


@pytest.fixture
def review(running):
    """Each test gets a fresh page, and leaves the mail as it found it."""
    running.before = places(running)
    running.start_afresh()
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
    return [finding for finding in findings(review) if finding["suggested"]]


def tick_slips(review, count):
    """The cursor ends on the first."""
    for slip in reversed(chosen := slips(review)[:count]):
        review.choose(slip["subject"])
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
    return "Enter", sum(row["folder"] != "<i>Choir" for row in chosen)


def a_new_folder(review):
    review.press("Shift+ArrowDown", "v")
    review.type("money/Loose ends")
    expect(review["#folders li"]).to_have_text([re.compile("“?Money/Loose ends”?")])
    return "Enter", 2


def a_suggestion(review):
    first, second = tick_slips(review, 2)
    expect(review["#suggestion-1"]).to_contain_text(first["suggested"])
    return "1", 2 - (second["folder"] == first["suggested"])


def fill_the_inbox(review, count):
    review.user.add_letters([replace(review.unfiled.pop(), folder="INBOX") for _ in range(count)])
    arrived(review)


def the_sure_mail_of_the_inbox(review):
    fill_the_inbox(review, 70)
    review.open_new_plan("sort")
    count = review.to_move()
    assert count > 30
    review.press("m")
    return "y", count


def renamed_proposals_in_part(review):
    renamed, whole = review.topics.pop(), review.topics.pop()
    review.user.add("Archive", *list_mail(renamed), *list_mail(whole))
    arrived(review)
    review.open_new_plan("organise")
    review.press("a")
    review.choose(renamed)
    review.press("n")
    expect(review["#name"]).to_be_focused()
    review.type("Hobbies/Hives")
    review.press("Enter", "x", "ArrowRight", "ArrowDown", "x", "ArrowLeft", "ArrowLeft")
    review.tick(whole)
    expect(review.row("Hobbies/Hives")).to_have_attribute("aria-checked", "mixed")
    review.press("m")
    return "y", 19 + 20


def a_folder_for_strays(review):
    [advice] = review.client.get("findings").json()["proposals"]
    review.open_new_plan("organise")
    review.choose("not in the plan")
    review.press("f")
    expect(review["#search"]).to_have_value(advice["name"])
    review["#search"].fill("Pets")
    return "Enter", len(advice["messages"])


def a_merge(review):
    review.go_to("organise")
    review.choose_heap("Money/Tax")
    review["#merge"].click()
    review.type("bank")
    review.press("Enter")
    expect(review["#confirm"]).to_have_attribute("aria-disabled", "false")
    counted = len(review.user.contents()["Money/Tax"])
    review.user.add("Money/Tax", raw(f"Not counted {counted}", "It came while the question was open."))
    arrived(review)
    return "y", counted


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
    [(a_folder_for_strays, None), *product(ACTIONS, (None, "cut")), (ticked_findings, "refused")],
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


def stored(review, number):
    """{Message-ID: target} of what the stored plan would move."""
    entries = review.client.get("organise/messages", params={"plan": number, "limit": 5000}).json()
    return {entry["message_id"]: entry["suggested"] for entry in entries if entry["ticked"]}


def moves_since(review, before):
    heads = places(review) - before
    return {re.search(rb"(?i)Message-ID: <(.*?)>", head)[1].decode(): folder for folder, head in heads}


def reload(review):
    review.outcome()
    review.page.reload()
    expect(review["#note"]).to_contain_text("Plan")


def test_a_plan_edited_here_and_applied_by_command_after_new_mail_moves_what_was_shown(review):
    renamed, dropped = review.topics.pop(), review.topics.pop()
    review.user.add("Archive", *list_mail(renamed), *list_mail(dropped))
    arrived(review)
    number = review.open_new_plan("organise", folder="Archive")
    proposed = stored(review, number)
    assert review.to_move() == len(proposed) >= 60

    # With all ticked, Drop takes one row, and both it and unticking all can be undone.
    review.choose(dropped)
    review.press("k")
    assert review.to_move() == len(proposed) - 20
    review.press("a", "Escape")
    assert review.outcome() == (f"Unticked {len(proposed) - 20} messages.", "") and stored(review, number) == {}
    reload(review)
    for count in (len(proposed) - 20, len(proposed)):
        review.press("Home", "u")
        assert review.outcome() == ("Undone.", "") and review.to_move() == count
    assert stored(review, number) == proposed

    review.choose(dropped)
    review.press("k")
    review.choose(renamed)
    review.press("n")
    review.type("Hobbies/Green")
    review.press("Enter", "ArrowRight", "ArrowDown", "x")
    unticked, shown = review[".cursor .title"].inner_text(), review.to_move()
    reload(review)
    expect(review["#move"]).to_contain_text(f"Apply plan {number}: move {shown}")
    expect(review.row("Hobbies/Green")).to_have_attribute("aria-checked", "mixed")
    expect(review.row(dropped)).to_have_count(0)
    review.press("r")
    expect(review["#dialog-title"]).to_contain_text(f"Set aside plan {number}")
    review.press("Escape")

    # What is dropped here is still there to sort.
    review.open_new_plan("sort", folder="Archive")
    expect(review["#note"]).to_contain_text(f"{len(review.user.contents()['Archive'])} messages")

    review.user.add("Archive", list_mail(renamed, 21)[-1])
    arrived(review)
    assert review.mine.run("apply", number, "--yes").code == 0
    moves, subjects = moves_since(review, review.before), review.user.subjects()
    assert len(moves) == shown == len(proposed) - 21 and set(moves) < set(proposed)
    assert set(subjects["Hobbies/Green"]) == {f"{renamed} {n}" for n in range(20)} - {unticked}
    assert {f"{dropped} {n}" for n in range(20)} <= set(subjects["Archive"])
    assert review.mine.run("undo", "--yes").code == 0


def test_a_plan_is_applied_with_the_edits_on_their_way_but_not_after_one_made_elsewhere(review):
    fill_the_inbox(review, 30)
    number = review.open_new_plan("sort")
    sure = stored(review, number)
    review["#bar"].select_option("0.5")
    reload(review)
    expect(review["#bar"]).to_have_value("0.5")
    assert review.to_move() == len(stored(review, number)) >= len(sure) > 10

    # Leave and "only these" are for one row, and the rest of the plan waits.
    before = review.to_move()
    review.press("Home", "ArrowRight", "ArrowDown", "k")
    assert review.outcome() == ("Kept 1 message in place.", "") and review.to_move() == before - 1
    review.press("Home", "ArrowDown", "f")
    assert said_to_be_moved(review.outcome()[0]) == len(moves_since(review, review.before)) == 1
    assert review.to_move() == before - 2

    review.press("Home", "ArrowLeft", "a", "x")
    review.outcome()
    entries = review.client.get("organise/messages", params={"plan": number}).json()
    other = next(entry for entry in entries if entry["sure"] and not entry["ticked"])
    review.client.post("organise/edit", json={"plan": number, "tick": [other["id"]]}).raise_for_status()
    shown, filed = review.to_move(), places(review)
    review.press("m")
    result, problems = review.outcome()
    assert not result and "nothing was moved" in problems and places(review) == filed
    assert review.to_move() == shown + 1

    wanted, slow = stored(review, number), []
    review.page.route("**/organise/edit", lambda route: slow.append(route), times=1)
    review.press("Home", "x", "m")
    wait_until(lambda: review.page.title() and slow, "the edit is on its way")
    slow[0].continue_()
    assert review.outcome()[1] == ""
    assert moves_since(review, filed) == {other["message_id"]: wanted[other["message_id"]]}
    for _ in range(2):
        assert review.mine.run("undo").code == 0


def test_after_a_cut_only_what_is_left_of_a_plan_is_shown_and_moved(review):
    fill_the_inbox(review, 15)
    wanted = stored(review, review.open_new_plan("sort"))
    fail_in_the_middle(review, "cut")
    review.press("m", "y")
    review.outcome()
    review.proxy.reset()
    sync(review)
    reload(review)
    assert 0 < (left := review.to_move()) == len(wanted) - len(moves_since(review, review.before))
    review.press("m", "y")
    result, problems = review.outcome()
    assert (said_to_be_moved(result), problems, moves_since(review, review.before)) == (left, "", wanted)
    review.press("Home", "u")
    assert said_to_be_moved(review.outcome()[0]) == len(wanted)


def test_a_mishap_is_one_row_and_one_answer(review):
    before = places(review)
    review.user.move("Travel", "School", "5:24", "NOT", "SUBJECT", "img")
    sync(review)
    review.open("findings")
    review.choose("went from Travel to School")
    dragged = places(review)
    review.press("k")
    assert review.outcome()[0].startswith("Kept") and not any(finding["cause"] for finding in findings(review))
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
    kept = [row["id"] for row in before if row != slip][:2]
    assert findings(review) == [row for row in before if row != slip and row["id"] not in kept]
    assert {row["what"] for row in review.mine.rows("keep", "--list")} >= set(kept)
    review.press("u", "u", "u")
    assert review.outcome()[0].startswith("Undone") and findings(review) == before


def test_a_rule_shows_what_it_covers_and_is_undone_whole(review):
    before, slip = findings(review), slips(review)[0]
    vet = [row for row in before if "Meadow Vets" in row["from"]]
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
    before, slip = (
        review.user.contents(),
        next(finding for finding in findings(review) if finding["folder"] == "<i>Choir"),
    )
    review.choose("<i>Choir →")
    expect(review["#text"]).to_contain_text("<script src=//example.org/x>")
    expect(review["#reader h2"]).to_contain_text(MARKUP)
    expect(review[".evidence"]).to_contain_text(slip["reason"])
    assert review["main img, main script"].count() == 0 and review.user.contents() == before


def test_a_redraw_keeps_ticks_names_and_the_place(review):
    review.page.set_viewport_size({"width": 1280, "height": 420})
    review.open_new_plan("organise")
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
    expect(review["#notice"]).to_contain_text("does not answer")
    review.page.unroute_all()
    expect(review[".line"]).to_have_count(count - 1)
    review.press("Shift+H")
    expect(review["#undo-batch"]).to_have_attribute("aria-disabled", "false")
    review.press("u")
    assert review.outcome()[0].startswith("Undone")


def test_a_plan_is_made_for_the_chosen_heap_and_shown_though_its_tab_was_chosen_before_the_page_had_loaded(review):
    held = []
    review.client.post("sort", json={"folder": "Archive"}).raise_for_status()
    review.open("sort")
    expect(review["#note"]).to_contain_text("for Archive")
    review.choose_heap("INBOX")
    expect(review["#note"]).to_contain_text("for INBOX")
    review.open("findings")
    review.page.route("**/api/v1/status", lambda route: held.append(route))
    review.page.reload()
    review["#tab-sort"].click()
    # Playwright runs the handler only during a call of its own.
    wait_until(lambda: review.page.title() and len(held) >= 2, "both refreshes have begun")
    for route in held:
        route.continue_()
    expect(review[".line"].first).to_contain_text("message")
    if not review.to_move():
        review.press("a")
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
    for view in ("sort", "organise", "history"):
        (review.open if view == "history" else review.open_new_plan)(view)
        review.press("ArrowRight", "ArrowDown", "x")
        review.outcome()
        check()
    review["#undo"].click()
    review.outcome()


def test_mail_can_be_binned_and_the_trash_is_not_offered_as_a_new_folder(review):
    review.user.add("Trash", raw("old"))
    arrived(review)
    review.start_afresh()
    slip = slips(review)[0]
    review.choose(slip["subject"])
    expect(review["#suggestion-1"]).to_be_visible()
    assert review["#reader"].inner_text().count("%") == 1
    review.press("v")
    review.type("trash")
    expect(review["#folders li"]).to_have_text(["Trash the trash"])
    review.press("Enter")
    assert review.outcome() == ("Moved 1 message to Trash.", "")
    assert moves_since(review, review.before) == {slip["message_id"]: "Trash"}
    review.press("u")
    assert review.outcome()[0].startswith("Undone")


def test_a_deleted_message_does_not_fail_a_keep_and_history_names_the_sender(review):
    review.user.add("INBOX", raw("Short-lived"))
    sync(review)
    gone, slip = review.mine.id_of("Short-lived"), slips(review)[0]
    review.user.delete("INBOX", "SUBJECT", "Short-lived")
    sync(review)
    [kept] = review.client.post("answers", json={"ids": [gone, slip["id"]], "keep": "sender"}).json()
    review.open("history")
    expect(review.row("Said that mail is fine")).to_contain_text(kept["what"])
    review.client.post("undo", json={"batch": kept["batch"]}).raise_for_status()


def test_at_a_phones_width_the_target_shows_and_back_returns_to_the_list(review):
    review.page.set_viewport_size(PHONE)
    # A fraction of a pixel is enough for an ellipsis.
    is_whole = """one => {
        const text = document.createRange();
        text.selectNodeContents(one);
        return text.getBoundingClientRect().width <= one.getBoundingClientRect().width + 0.001;
    }"""
    assert review[".route .target"].evaluate_all(f"all => all.length && all.every({is_whole})")
    review.choose(slips(review)[0]["subject"])
    expect(review["#text"]).to_be_visible()
    review.page.go_back()
    expect(review["#list"]).to_be_visible()


def test_a_plan_of_an_empty_folder_gives_way_when_mail_comes(review):
    with review.user.client() as client:
        client.create_folder("Todo")
    arrived(review)
    review.client.post("sort", json={"folder": "Todo"}).raise_for_status()
    review.start_afresh()
    review.go_to("sort")
    expect(review["#empty"]).to_have_text("Todo is empty.")
    review.user.add("Todo", review.unfiled.pop().raw)
    arrived(review)
    review.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(review["#note"]).to_contain_text("1 message")


def test_mail_and_folders_come_back_from_the_trash(review):
    user, folder = review.user, "Clients/Kestrel Cycles"
    uids = sorted(user.contents()[folder])
    user.move(folder, "Trash", "UID", f"{uids[0]}:{uids[11]}")
    sync(review)
    review.start_afresh()
    review.choose(f"12 messages went from {folder} to Trash")
    review.press("m")
    assert (review.outcome()[1], places(review)) == ("", review.before)

    user.move("Travel", "Trash", "UID", ",".join(map(str, sorted(user.contents()["Travel"])[:3])))
    user.rename("School", "Trash/School")
    sync(review)
    review.start_afresh()
    review.choose("went from School to Trash/School")
    review.press("m", "y")
    assert review.outcome()[1] == "" and "School" in user.contents()
    user.rename("School", "Home/School")
    sync(review)
    review.open("history")
    for title, route, count in (
        ("Deleted 3 messages from Travel into Trash", "Travel → Trash", 3),
        ("Renamed School to Home/School", "School → Home/School", len(user.contents()["Home/School"])),
    ):
        review.choose(title)
        expect(review[".members li"].filter(has_text=route)).to_have_count(count)
        review.press("u")
        assert review.outcome() == (f"Undone: put back {count} messages.", "")
