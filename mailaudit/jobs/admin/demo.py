"""The fictional mailbox, laid out on disk like any other."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mailaudit.config import Account
from mailaudit.demo.mailbox import Letter, generate
from mailaudit.domain import Progress, Verdict
from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)


def write_letters(root: Path, letters: list[Letter]) -> None:
    for number, letter in enumerate(letters):
        (root / letter.folder).mkdir(parents=True, exist_ok=True)
        (root / letter.folder / f"{number:04}.eml").write_bytes(letter.raw)


@contextmanager
def demo_workspace(progress: Progress) -> Iterator[Workspace]:
    letters = generate()
    faults = [letter.fault for letter in letters]
    log.info(
        "A fictional mailbox of %d messages, with %d misfiled and %d stray ones planted.",
        *(len(letters), faults.count(Verdict.MISFILED), faults.count(Verdict.STRAY)),
    )
    with tempfile.TemporaryDirectory(prefix="mailaudit-demo-") as directory:
        write_letters(Path(directory, "mail"), letters)
        yield Workspace("demo", Account(mailbox=Path(directory, "mail")), Path(directory, "state"), progress)
