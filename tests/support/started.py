"""mailaudit as a new user meets it: an empty home directory, `mailaudit start`, and the page."""

import os
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import expect

from mailaudit.config import default_config_file, default_state_dir
from mailaudit.store.daemon_lock import stop_daemon
from support.server import free_port

# It notes what it is told, so that no real systemd is asked.
SYSTEMCTL = """#!/bin/sh
case "$2" in
  enable) touch "$HOME/enabled";;
  disable) rm "$HOME/enabled";;
  is-enabled) test -e "$HOME/enabled";;
esac
"""


class NewUser:
    def __init__(self, directory):
        self.home, self.port, programs = directory / "home", free_port(), directory / "bin"
        for made in (self.home, programs):
            made.mkdir()
        (programs / "systemctl").write_text(SYSTEMCTL)
        (programs / "systemctl").chmod(0o755)
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")} | {
            "HOME": str(self.home),
            "PATH": f"{programs}:{os.environ['PATH']}",
            "BROWSER": "true",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "MAILAUDIT_LOOKUP": "0",
        }
        with self.at_home():
            self.file, self.state = default_config_file(), default_state_dir()

    def at_home(self):
        return patch.dict(os.environ, self.environment, clear=True)

    def start(self):
        """Returns the link. The port is given so that the developer's own daemon is left alone."""
        call = [sys.executable, "-m", "mailaudit", "start", "--port", str(self.port)]
        done = subprocess.run(call, env=self.environment, capture_output=True, text=True, timeout=150)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@contextmanager
def new_user(directory):
    owner = NewUser(directory)
    try:
        yield owner
    finally:
        stop_daemon(owner.state)


def answer(review, question, text):
    """With the keyboard alone."""
    expect(review["#question"]).to_contain_text(question)
    expect(review["#answer"]).to_be_focused()
    review.type(text)
    review.press("Enter")


def tab_to(review, target):
    """Fails unless the keyboard gets there."""
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("one => one === document.activeElement"):
            return
        review.press("Tab")
    raise AssertionError("Tab does not reach it")


def press_button(review, name):
    tab_to(review, review.page.get_by_role("button", name=name).first)
    review.press("Shift")  # or a quick second Enter would count as a double click
    review.press("Enter")
