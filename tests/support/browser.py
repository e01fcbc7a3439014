"""The review page in real Chromium."""

import os
import shutil
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import expect, sync_playwright

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
STEPS = {"questions": "q", "sort": "p", "check": "c", "organise": "g"}
_HEADERS = {}


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # The same engine without the browser's window and services, which cost more than the page.
        program = shutil.which("chromium-headless-shell")
        assert program, "Chromium's headless shell is not installed; tests/run installs it"
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def link_of(installation):
    with patch.dict(os.environ, BROWSER="true"):
        return installation.run_apart("review", "--web").out.strip()


def places_of(user, criteria="ALL"):
    """Counts (folder, header). Tests ask all the time, so a UID's header, which never changes, is fetched once."""
    places, known = Counter(), _HEADERS.setdefault(user, {})
    with user.client() as client:
        for flags, _, name in client.list_folders():
            if b"\\Noselect" not in flags:
                heads = known.setdefault((name, client.select_folder(name, readonly=True)[b"UIDVALIDITY"]), {})
                uids = client.search(criteria)
                replies = client.fetch([uid for uid in uids if uid not in heads], ["BODY.PEEK[HEADER]"])
                heads |= {uid: reply[b"BODY[HEADER]"] for uid, reply in replies.items() if reply[b"BODY[HEADER]"]}
                folder = name.removeprefix(user.server.prefix).replace(user.server.separator, "/")
                places.update((folder, heads[uid]) for uid in uids if uid in heads)
    return places


class Review:
    def __init__(self, browser, url, **options):
        self.page, self.requests, self.faults = browser.new_context(**{"viewport": WIDE} | options).new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.goto(url)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def hold(self, key):
        """Long enough for it to repeat."""
        for _ in range(4):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def start_afresh(self):
        self.page.set_viewport_size(WIDE)
        expect(self["#tab-findings"]).to_be_visible()
        self.page.evaluate("sessionStorage.removeItem('page')")
        self.page.reload()
        expect(self[".line"].first).to_be_visible()

    def row(self, text):
        return self[".line"].filter(has_text=text).first

    def choose(self, text):
        self.row(text).locator(".words").click()

    def tick(self, text):
        self.row(text).locator(".tick").click()

    def go_to(self, view):
        """A tab, or a step of Sort."""
        if view in STEPS:
            self["#tab-sort"].click()
            expect(self["#steps"]).to_be_visible()
            self.press(STEPS[view])
        else:
            self[f"#tab-{view}"].click()

    def choose_heap(self, folder):
        self.press("h")
        self.type(folder)
        self.press("Enter")
        expect(self["#heap"]).to_contain_text(folder)

    def open(self, view):
        """With its rows."""
        self.go_to(view)
        expect(self["#list"]).to_be_visible()

    def open_new_plan(self, view, **asked):
        """Another test's plan would still be waiting. Returns its number."""
        if view == "sort" and "folder" in asked:
            self.go_to("questions")
            self.choose_heap(asked["folder"])
        number = self.client.post(view, json=asked).raise_for_status().json()["plan"]
        self.open(view)
        expect(self["#move"]).to_contain_text(f"plan {number}:")
        return number

    def to_move(self):
        """As the main button says."""
        return int(self["#move"].inner_text().split()[-1])

    def outcome(self):
        """What it says once it has stopped working: (result, problems)."""
        expect(self["main"]).to_have_attribute("data-working", "false")
        return self["#result-text"].inner_text(), self["#problems"].inner_text()
