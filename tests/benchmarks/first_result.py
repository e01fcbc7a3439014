"""How soon after signing in the page has something of use, with Dovecot on loopback.

PYTHONPATH=tests python tests/benchmarks/first_result.py MAILDIRS

Up to 10,000 messages are drawn from the Maildirs below MAILDIRS, and every tenth is put in the inbox.
"""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

from support.browser import Review, chromium
from support.dovecot import Dovecot
from support.server import PASSWORD
from support.started import answer, new_user, press_button

MESSAGES = 10_000
SIGHTS = {
    "progress, with a count": ".reading-mail p",
    "first useful result (folders for the newest mail, or a task)": ".newest li, .account .task",
    "first sync through": ".last-look",
    "first audit through": ".last-look:has-text('misfiled')",
    "mail that is ready to file, or questions": "[data-task=ready-inbox], [data-task=questions]",
}


def fill(home, source):
    files = sorted(path for path in source.rglob("*") if path.parent.name in ("cur", "new"))
    drawn = random.Random(0).sample(files, min(MESSAGES, len(files)))
    for number, file in enumerate(drawn):
        maildir = home / file.parent.parent.relative_to(source) if number % 10 else home
        for part in ("cur", "new", "tmp"):
            (maildir / part).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, maildir / "cur" / f"{1_700_000_000 + number}.M1P1.bench:2,S")
    return len(drawn), len(list(home.rglob("cur")))


def main(source):
    with (
        Dovecot() as server,
        tempfile.TemporaryDirectory() as name,
        new_user(Path(name)) as owner,
        chromium() as browser,
    ):
        user = server.new_user()
        print("{:,} messages in {} folders".format(*fill(server.home(user), source)))
        server.own(server.home(user))
        user.contents()  # A real server has its indexes.
        review = Review(browser, owner.start())
        answer(review, "Your mail address", user.name)
        answer(review, "IMAP server", f"localhost:{server.tls_port}")
        press_button(review, "Keep the password")
        answer(review, "Password of", PASSWORD)
        press_button(review, "Look at its certificate")
        press_button(review, "Yes")
        began = time.monotonic()
        expect(review["#leave-out"]).to_be_visible()
        review["#next"].click()
        waiting = dict(SIGHTS)
        while waiting and (taken := time.monotonic() - began) < 180:
            for sight in [sight for sight, selector in waiting.items() if review[selector].count()]:
                shown = review[waiting.pop(sight)].first.inner_text()
                print(f"{taken:5.1f} s  {sight}: {' '.join(shown.split())[:100]}")
            review.page.wait_for_timeout(250)
        print("\n".join(f"not in 180 s: {sight}" for sight in waiting))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
