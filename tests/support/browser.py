"""The review page in real Chromium."""

import os
import shutil
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import expect, sync_playwright

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def link_of(installation):
    with patch.dict(os.environ, BROWSER="true"):
        return installation.run_apart("review", "--web").out.strip()


def places_of(user):
    return Counter((folder, head) for folder, mail in user.without_uids().items() for *_, head in mail)


class Review:
    def __init__(self, browser, url, **options):
        self.page, self.requests, self.faults = browser.new_page(**{"viewport": WIDE} | options), [], []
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

    def row(self, text):
        return self[".line"].filter(has_text=text).first

    def choose(self, text):
        self.row(text).locator(".words").click()

    def tick(self, text):
        self.row(text).locator(".tick").click()

    def open(self, view):
        """With its rows."""
        self[f"#tab-{view}"].click()
        expect(self["#list"]).to_be_visible()

    def outcome(self):
        """What it says once it has stopped working: (result, problems)."""
        expect(self["main"]).to_have_attribute("data-working", "false")
        return self["#result-text"].inner_text(), self["#problems"].inner_text()
