"""The fictional mailbox as a Maildir with a configuration, for a daemon to serve."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mailaudit.demo.mailbox import generate
from mailaudit.demo.tour import HEAP, is_plain

BACKLOG = 60
# These have no folder yet, so that there is something to ask about.
UNFILED_TOPICS = ("Choir", "Travel")


@contextmanager
def configured_demo(port: int) -> Iterator[tuple[Path, Path]]:
    """Yields the configuration file and the state directory."""
    with tempfile.TemporaryDirectory(prefix="mailaudit-demo-", ignore_cleanup_errors=True) as name:
        directory = Path(name)
        backlog = [letter for letter in generate(1) if is_plain(letter) and letter.folder not in UNFILED_TOPICS]
        letters = [*generate(), *(replace(letter, folder="INBOX") for letter in backlog[-BACKLOG:])]
        for letter in letters:
            maildir = directory / "mail" / (HEAP if letter.folder in UNFILED_TOPICS else letter.folder)
            for part in ("cur", "new", "tmp"):
                (maildir / part).mkdir(parents=True, exist_ok=True)
            (maildir / "new" / letter.message_id).write_bytes(letter.raw)
        settings = f'[accounts.demo]\nmailbox = "mail"\nwritable = true\n\n[bridge]\nport = {port}\n'
        (directory / "config.toml").write_text(f'{settings}\n[digest]\ndeliver = "none"\n')
        yield directory / "config.toml", directory / "state"
