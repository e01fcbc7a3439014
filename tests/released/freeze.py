"""Freezes what a release stores and answers, as format-N/ beside this file:

    cd tests && python -m released.freeze CHECKOUT

CHECKOUT is the release's source; it runs in this Python. A directory that exists is never written again.
"""

import argparse
import getpass
import lzma
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from mailaudit.demo.mailbox import generate
from released import frozen, story
from released.tour import tour
from support.command import Installation
from support.dovecot import Dovecot
from support.running import bridged


class Release(Installation):
    """Runs the checkout's own command line."""

    def __init__(self, checkout, directory, config):
        (directory / "config.toml").write_text(config)
        super().__init__(directory / "state", "--config", directory / "config.toml")
        self.checkout = checkout

    def spawn(self, command, *arguments, **options):
        environment = os.environ | {"PYTHONPATH": str(self.checkout)}
        return super().spawn(command, *arguments, cwd=self.checkout, env=environment, **options)

    run = Installation.run_apart


def freeze_state(checkout, user, scratch, target):
    """Returns its format."""
    release = Release(checkout, scratch, user.section(scratch))
    frozen.write(target, "answered", story.live(release, user))
    number, home = frozen.format_of(release.state), user.server.home(user)
    # Caches are megabytes, and are made again. Dovecot's indexes are too; the uidlists hold all that lasts.
    frozen.pack(target / "state.tar.xz", release.state, release.state.glob(f"{frozen.DATABASE}*"))
    lasting = [path for path in home.rglob("*") if not re.match(r"dovecot\.", path.name)]
    frozen.pack(target / "maildir.tar.xz", home, lasting)
    return number


def freeze_plan(checkout, user, scratch, target):
    """The frozen state again, after the release has made and edited a plan in it."""
    release = Release(checkout, scratch, user.section(scratch))
    frozen.thaw(target, release.state, user)
    frozen.write(target, "plan", story.edit_a_plan(release))
    frozen.pack(target / "state-with-plan.tar.xz", release.state, release.state.glob(f"{frozen.DATABASE}*"))


def freeze_interfaces(checkout, user, scratch, target):
    release = Release(checkout, scratch, user.section(scratch))
    frozen.write(target, "rows", tour(release, user, generate(), scratch))
    with bridged(lambda config: Release(checkout, scratch, config), user.section(scratch)) as (_, client):
        frozen.write(target, "openapi", client.get("openapi.json").json())


def refuse_traces(target, *paths):
    traces = [socket.gethostname(), getpass.getuser(), Path.home(), sys.prefix, frozen.HERE, *paths]
    for file in target.iterdir():
        content = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
        # Only runs of text, because a short name turns up in hashes by chance.
        text = b"\n".join(re.findall(rb"[ -~]{16,}", content))
        for trace in traces:
            if re.search(rb"(?<![a-z])%s(?![a-z])" % re.escape(os.fsencode(trace)), text):
                sys.exit(f"{file.name} would hold {trace}, which is of this machine. Nothing was frozen.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    checkout = parser.parse_args().checkout.resolve()
    if not (checkout / "mailaudit/__main__.py").exists():
        parser.error(f"{checkout} is no checkout of mailaudit")
    commit = subprocess.check_output(["git", "-C", checkout, "describe", "--always", "--dirty"], text=True).strip()
    # Dovecot puts the host's name in the name of each message's file.
    os.environ["DOVECOT_HOSTNAME"] = "frozen"
    with tempfile.TemporaryDirectory() as temporary, Dovecot() as server:
        target, for_state, for_plan, for_interfaces = (Path(tempfile.mkdtemp(dir=temporary)) for _ in range(4))
        number = freeze_state(checkout, server.new_user(), for_state, target)
        if (directory := frozen.HERE / f"format-{number}").exists():
            sys.exit(f"{directory.name} is frozen already.")
        freeze_plan(checkout, server.new_user(), for_plan, target)
        freeze_interfaces(checkout, server.new_user(), for_interfaces, target)
        frozen.write(target, "release", {"commit": commit, "format": number})
        refuse_traces(target, checkout, temporary, server.root)
        target.chmod(0o755)
        shutil.copytree(target, directory)
    print(f"Froze {commit} as {directory.name}.")


if __name__ == "__main__":
    main()
