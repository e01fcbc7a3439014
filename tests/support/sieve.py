"""Dovecot's Sieve interpreter, without a server."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from support import quick


def destinations(script, messages):
    """For each message, the folders that the script would store it in."""
    quick.leave_out()
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        for folder in (home, home / "mail", home / "mail/cur", home / "mail/new", home / "mail/tmp"):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o777)
        (home / "dovecot.conf").write_text(f"mail_location = maildir:{home}/mail\nmail_fsync = never\n")
        (home / "script.sieve").write_bytes(script.encode())
        for number, message in enumerate(messages):
            # The report names a message by its first Message-ID.
            numbered = b"Message-ID: <%d@test>\n" % number + re.sub(rb"\AFrom .*\n", b"", message)
            (home / f"mail/cur/{number}:2,").write_bytes(numbered)
        # It refuses to run as root.
        nobody = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}
        run = subprocess.run(
            ["sieve-filter", "-c", home / "dovecot.conf", home / "script.sieve", "INBOX"],
            capture_output=True,
            env={"HOME": directory, "USER": "nobody", "PATH": os.environ["PATH"]},
            **nobody,
        )
    assert run.returncode == 0, run.stderr
    reports = {
        int(re.search(r"<(\d+)@test>", report)[1]): re.findall(r"^ \* store message in folder: (.*)", report, re.M)
        for report in run.stdout.decode(errors="replace").split(">> Filtering message:")[1:]
    }
    return [reports[number] for number in range(len(messages))]
