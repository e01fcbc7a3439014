"""Remakes the pictures in docs/images from the demo's mail. The one of Thunderbird needs ImageMagick.

PYTHONPATH=tests python tests/docs/screenshots.py
"""

import email
import subprocess
import tempfile
import time
from email.policy import default
from pathlib import Path

from playwright.sync_api import expect

from mailaudit.admin.addon import pack_addon
from mailaudit.demo.mailbox import generate
from mailaudit.demo.page import configured_demo
from support.browser import Review, chromium, link_of
from support.command import Installation
from support.dovecot import Dovecot
from support.running import bridged, configurer
from support.server import free_port, is_listening, wait_until
from support.thunderbird import Thunderbird

IMAGES = Path(__file__).parents[2] / "docs/images"


def of_the_page():
    with configured_demo(port := free_port()) as (config, state), chromium() as browser:
        config.write_text(config.read_text().replace('deliver = "none"', 'to = "robin@hale-design.example"'))
        mine, inbox = Installation(state, "--config", config), state.parent / "mail/INBOX"
        before = set(inbox.glob("*/*"))
        mine.rows("digest")
        [file] = set(inbox.glob("*/*")) - before
        phone = browser.new_page(viewport={"width": 375, "height": 667})
        phone.set_content(email.message_from_bytes(file.read_bytes(), policy=default).get_body("html").get_content())
        phone.screenshot(path=IMAGES / "digest.png")
        with mine.daemon():
            wait_until(lambda: is_listening(port), "the daemon listens")
            review = Review(browser, link_of(mine), viewport={"width": 1100, "height": 560})
            expect(review["#text"]).to_be_visible()
            review.page.screenshot(path=IMAGES / "findings.png")
            review.go_to("home")
            expect(review["[data-task=questions]"].first).to_be_visible(timeout=120_000)
            review.page.screenshot(path=IMAGES / "home.png")
            review.go_to("questions")
            review.choose_heap("Archive")
            expect(review["#group"]).to_be_visible()
            review.page.screenshot(path=IMAGES / "question.png")


def of_thunderbird():
    with tempfile.TemporaryDirectory() as name, Dovecot() as server:
        directory, user, letters = Path(name), server.new_user(), generate()
        user.add_letters(letters)
        with (
            bridged(configurer(directory), user.section(directory)) as (mine, client),
            Thunderbird(directory / "thunderbird", user, pack_addon(mine.pairing["port"])) as bird,
        ):
            bird.pair(mine.pairing["code"])
            plan = client.post("sort", json={}).json()["plan"]
            bird.show("INBOX", client.get("sort", params={"plan": plan}).json()[0]["subject"])
            wait_until(lambda: "File to" in (bird.button_label() or ""), "the button names a folder")
            bird.press_button()
            time.sleep(3)
            command = ["import", "-window", "root", "-crop", "1280x520+0+0", "+repage", IMAGES / "button.png"]
            subprocess.run(command, env=bird.env, check=True)


if __name__ == "__main__":
    of_the_page()
    of_thunderbird()
