"""What moving, undoing, keeping and forgetting cost for 300 messages and for 3,000, on Dovecot and in a Maildir.

PYTHONPATH=tests python tests/benchmarks/bulk.py
"""

import tempfile
import time
from pathlib import Path

from support.dovecot import Dovecot
from support.mail import deliver, raw
from support.running import configurer

SIZES = (300, 3000)


def seconds_for(count, server):
    with tempfile.TemporaryDirectory() as name:
        directory, user = Path(name), server and server.new_user()
        root = server.home(user) if server else directory / "mail"
        for number in range(count):
            deliver(root / "A", raw(f"Number {number}"))
        deliver(root / "B", raw())
        if server:
            server.own(root)
        mine = configurer(directory)(
            user.section(directory) if server else f'[accounts.own]\nmailbox = "{root}"\nwritable = true\n'
        )
        mine.sync()
        ids = mine.query("SELECT fingerprint FROM messages WHERE subject LIKE 'Number%'")
        calls = {
            "Move": ["move", *ids, "--to", "B"],
            "Undo": ["undo"],
            "Keep": ["keep", *ids],
            "Forget": ["keep", *ids, "--forget"],
        }
        seconds = {}
        for work, call in calls.items():
            began = time.perf_counter()
            assert len(mine.rows(*call)) == count
            seconds[work] = time.perf_counter() - began
        return seconds


if __name__ == "__main__":
    print("| Work | Mailbox | Seconds for 300 | For 3,000 | Ratio |\n|---|---|---|---|---|")
    with Dovecot() as dovecot:
        for mailbox, server in (("Dovecot", dovecot), ("Maildir", None)):
            seconds_for(10, server)  # for the imports
            few, many = (seconds_for(count, server) for count in SIZES)
            for work in few:
                print(f"| {work} | {mailbox} | {few[work]:.2f} | {many[work]:.2f} | {many[work] / few[work]:.1f} |")
