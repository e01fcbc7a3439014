"""From an empty home directory to filed mail, in Chromium with the keyboard alone, and on in real Thunderbird."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mailaudit.admin import start
from mailaudit.admin.served import served_by_the_daemon
from mailaudit.config import load_config
from mailaudit.demo.mailbox import generate
from support.browser import PHONE, WIDE, Review, chromium
from support.command import mailaudit
from support.mail import raw
from support.proxy import Proxy
from support.server import PASSWORD, wait_until
from support.started import answer, new_user, press_button, tab_to
from support.thunderbird import Thunderbird

UNFILED = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.alone]


def check(review):
    """Also at a phone's width, in the dark."""
    for size, scheme in ((PHONE, "dark"), (WIDE, "light")):
        review.page.set_viewport_size(size)
        review.page.emulate_media(color_scheme=scheme)
        assert not (found := Axe().run(review.page)).violations_count, found.generate_report()
        assert review.page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    assert "`" not in review["body"].inner_text()


@pytest.fixture(scope="module")
def proxy(server):
    with Proxy(server) as running:
        yield running


@pytest.fixture(scope="module")
def browser(proxy):
    """After the proxy, which cannot start beside Playwright's event loop."""
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def first(browser, proxy, server, letters, tmp_path_factory):
    """The account is set up here, so that each test can go on from it."""
    user = server.new_user()
    user.add_letters([*letters, *(replace(letter, folder="INBOX") for letter in UNFILED[-30:])])
    user.add("Private", raw("unmentionable"))
    with new_user(tmp_path_factory.mktemp("first")) as owner:
        review = Review(browser, owner.start())
        expect(review["#question"]).to_contain_text("Your mail address")
        check(review)
        answer(review, "Your mail address", user.name)
        answer(review, "IMAP server", f"localhost:{proxy.port}")
        expect(review["#setup-problem"]).to_contain_text("keyring")
        check(review)
        press_button(review, "Keep the password")
        answer(review, "Password of", "wrong")
        press_button(review, "Look at its certificate")
        press_button(review, "Yes")
        expect(review["#setup-problem"]).to_contain_text("refused the password")
        review.page.reload()
        press_button(review, "Type the password again")
        answer(review, "Password of", PASSWORD)
        tab_to(review, review.page.get_by_label("Private"))
        review.press("Space")
        check(review)
        assert not proxy.sent(rb"EXAMINE|SELECT|FETCH")
        proxy.delay = 0.1
        press_button(review, "Read the rest")
        expect(review[".reading-mail"]).to_contain_text(re.compile(r"[1-9]\d* of \d+ · now in \w"))
        proxy.delay = 0
        expect(review["[data-task=ready-inbox]"]).to_be_visible(timeout=90_000)
        yield SimpleNamespace(review=review, owner=owner, user=user, proxy=proxy)
        assert not review.faults


def test_mail_is_filed_from_the_home_screen_and_a_setting_is_changed(first):
    review, user, owner = first.review, first.user, first.owner
    assert not first.proxy.sent(rb"(EXAMINE|SELECT) .?Private")
    expect(review["[data-task=misfiled]"]).to_contain_text("messages look misfiled")
    expect(review[".last-look"]).to_contain_text("last looked")
    check(review)
    ready, before = int(review["[data-task=ready-inbox] b"].inner_text().split()[0]), user.subjects()["INBOX"]
    press_button(review, "Look at the plan")
    expect(review["#move"]).to_contain_text(f"move {ready}")
    review.press("m", "y")
    assert review.outcome()[0].startswith(f"Moved {ready} ") and len(user.subjects()["INBOX"]) == len(before) - ready
    review.page.go_back()
    expect(review[".last-look"]).to_be_visible()
    expect(review["[data-task=ready-inbox]"]).to_have_count(0)

    press_button(review, "Start with the computer")
    expect(review["[data-task=autostart]"]).to_have_count(0)
    assert (owner.home / "enabled").exists()
    assert f'"-{owner.file.parent}"' in (owner.home / ".config/systemd/user/mailaudit.service").read_text()

    press_button(review, "Settings")
    tab_to(review, review["#auto-file-0"])
    review.press("ArrowDown")
    expect(review["#dialog-title"]).to_contain_text("by itself")
    review.press("y")
    assert review.outcome() == ("Saved.", "") and load_config(owner.file).accounts[user.name].auto_file == "read"
    tab_to(review, review["summary"])
    review.press("Enter")
    tab_to(review, review.page.get_by_label("Choir"))
    review.press("Space")
    check(review)
    press_button(review, "Save")
    review.press("y")
    expect(review["summary"]).to_contain_text("Choir, Private")

    # By hand, rightly and wrongly.
    text = owner.file.read_text()
    assert text.startswith("# mailaudit's settings")
    owner.file.write_text(text.replace('"read"', '"sometimes"'))
    expect(review["#notice"]).to_contain_text("last good settings")
    expect(review["#auto-file-0"]).to_have_value("read")
    owner.file.write_text(text.replace('"read"', '"off"'))
    expect(review["#auto-file-0"]).to_have_value("off")
    expect(review["#notice"]).to_be_hidden()


def test_thunderbird_connects_with_one_confirmation_and_files_with_one_key(first, tmp_path):
    review, user = first.review, first.user
    bank = [letter for letter in UNFILED[:-30] if letter.folder == "Money/Bank"][-3:]
    user.add(
        "INBOX", *(re.sub(rb"Subject: .*", b"Subject: Statement %d" % at, mail.raw) for at, mail in enumerate(bank))
    )
    user.add("INBOX", raw("Quantum chromodynamics", "Gluons confine quarks."))
    press_button(review, "Home")
    with review.page.expect_download() as download:
        press_button(review, "Save the add-on")
    with Thunderbird(tmp_path / "tb", user, Path(download.value.path()).read_bytes()) as bird:
        [code] = bird.wait_for("options", "#asked b", " ")
        expect(review[".connecting b"]).to_have_text(code)
        check(review)
        assert not bird.texts("options", "#mapping:not([hidden])")
        press_button(review, "Connect")
        bird.wait_for("options", "#paired", "Connected")

        def is_filed(subject):
            return subject in user.subjects()["Money/Bank"]

        def show(subject):
            bird.show("INBOX", subject)
            wait_until(lambda: bird.button_label() == "File to Bank", "the button names the folder", 30)
            time.sleep(1)

        bird.show("INBOX")
        bird.chrome("tabmail.currentAbout3Pane.sortController.sortUnthreaded()")
        show("Statement 0")
        inbox = len(user.subjects()["INBOX"])
        bird.xdotool("keydown", "alt+shift+w", "sleep", 2, "keyup", "alt+shift+w")
        wait_until(lambda: is_filed("Statement 0"), "the key has filed it", 30)
        show("Statement 1")
        bird.point_at(bird.BUTTON)
        wait_until(lambda: is_filed("Statement 1"), "the click has filed it", 30)
        assert len(user.subjects()["INBOX"]) == inbox - 2

        bird.show("INBOX", "Quantum chromodynamics")
        wait_until(lambda: bird.button_label() == "Suggest folder", "the button names none", 30)
        bird.press_button()
        assert bird.wait_for("popup", "li b", "Leave it") == ["Leave it", "Money/Bank"]
        assert bird.texts("popup", "li .quiet")[-1] == "Recent"
        bird.xdotool("key", "5")
        wait_until(lambda: is_filed("Quantum chromodynamics"), "it is in the recent folder", 30)


def test_a_second_tab_a_second_start_a_server_that_is_down_and_a_frozen_daemon(first, monkeypatch):
    review, owner = first.review, first.owner
    press_button(review, "Home")
    second = review.page.context.new_page()
    second.goto(f"http://127.0.0.1:{owner.port}/")
    expect(second.locator(".last-look")).to_be_visible()
    second.close()

    first.proxy.cut_at(b"", carried_out=False)
    first.user.add("INBOX", raw("news"))
    expect(review["#notice"]).to_contain_text("has been failing")
    expect(review["#notice button"]).to_have_text("Sign in again")
    first.proxy.reset()
    expect(review["#notice"]).to_be_hidden()

    monkeypatch.setattr(start, "FROZEN_SECONDS", 2)
    pid = served_by_the_daemon(owner.state).pid
    with owner.at_home():
        assert "is running" in mailaudit("start").err and served_by_the_daemon(owner.state).pid == pid
        os.kill(pid, signal.SIGSTOP)
        try:
            expect(review["#notice"]).to_contain_text("seems to be stuck")
        finally:
            again = mailaudit("start")
    assert (again.code, "started again" in again.err) == (0, True) and served_by_the_daemon(owner.state).pid != pid
    expect(review["#notice"]).to_be_hidden()


def test_the_demo_on_the_page_leaves_nothing_behind(browser, tmp_path):
    environment = os.environ | {"BROWSER": "true", "TMPDIR": str(tmp_path)}
    call = [sys.executable, "-m", "mailaudit", "demo", "--web"]
    with subprocess.Popen(call, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            review = Review(browser, demo.stdout.readline().strip())
            for task in ("misfiled", "ready-inbox", "questions"):
                expect(review[f"[data-task={task}]"]).to_be_visible(timeout=90_000)
            press_button(review, "Answer questions")
            expect(review["#question"]).to_contain_text("where do they go")
            review.page.close()
        finally:
            demo.send_signal(signal.SIGINT)
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])
