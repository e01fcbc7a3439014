"""Screenshots of every screen of the add-on, in both themes, on the demo's mail. Needs ImageMagick.

PYTHONPATH=tests python tests/benchmarks/screenshots.py DIRECTORY
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from mailaudit.admin.addon import pack_addon
from mailaudit.demo.mailbox import generate
from support.dovecot import Dovecot
from support.running import bridged, configurer
from support.thunderbird import Thunderbird


def tour(bird, mine, client, shoot):
    bird.pair(mine.pairing["code"])
    shoot("options")
    plan = client.post("sort", json={}).json()["plan"]
    inbox, findings = client.get("sort", params={"plan": plan}).json(), client.get("findings").json()["findings"]
    bird.show("INBOX", inbox[0]["subject"])
    bird.press_button()
    shoot("button")
    bird.xdotool("type", "mo")
    shoot("search")
    bird.xdotool("key", "Escape", "Escape")
    bird.show("INBOX", *(entry["subject"] for entry in inbox[:3]))
    bird.xdotool("key", "alt+shift+s")
    shoot("several")
    bird.xdotool("key", "Escape")
    slip = next(finding for finding in findings if finding["suggested"])
    bird.show(slip["folder"], slip["subject"])
    shoot("banner")
    bird.open_review()
    bird.click("review", ".line", slip["subject"])
    shoot("review")
    bird.click("review", "#tab-sort")
    bird.wait_for("review", "#settled", "settled")
    shoot("questions")
    for step in ("sort", "check", "organise"):
        bird.click("review", f"#step-{step}")
        bird.wait_for("review", "#move", "Apply plan")
        shoot(step)
    for tab in ("history", "rules"):
        bird.click("review", f"#tab-{tab}")
        shoot(tab)
    mine.process.terminate()
    bird.show("INBOX", inbox[0]["subject"])
    bird.press_button()
    shoot("down")


def main():
    letters = generate()
    for theme in sys.argv[2:] or ("light", "dark"):
        with tempfile.TemporaryDirectory() as name, Dovecot() as server:
            directory, user = Path(name), server.new_user()
            user.add_letters(
                [
                    replace(letter, folder="INBOX") if at > len(letters) - 26 else letter
                    for at, letter in enumerate(letters)
                ]
            )

            with (
                bridged(configurer(directory), user.section(directory)) as (mine, client),
                Thunderbird(
                    directory / "thunderbird", user, pack_addon(mine.pairing["port"]), dark=theme == "dark"
                ) as bird,
            ):

                def shoot(screen, theme=theme, bird=bird):
                    time.sleep(1.5)
                    subprocess.run(
                        ["import", "-window", "root", f"{sys.argv[1]}/{screen}-{theme}.png"], env=bird.env, check=True
                    )

                tour(bird, mine, client, shoot)


if __name__ == "__main__":
    main()
