"""The fictional mailbox, laid out on disk like any other, and what its owner does to it."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.demo.mailbox import Letter, generate
from mailaudit.findings.finding import Verdict
from mailaudit.progress import Progress

log = logging.getLogger(__name__)

HEAP, HEAP_SIZE = "Archive", 200
DRAGGED, DRAGGED_FROM, DRAGGED_TO = 14, "School", "Travel"


class Demo:
    def __init__(self, directory: Path, progress: Progress) -> None:
        self._root, self._letters = directory / "mail", generate()
        self.work = Workspace("demo", Account(mailbox=self._root), directory / "state", progress)
        self._write(self._letters)
        faults = [letter.fault for letter in self._letters]
        log.info(
            "A fictional mailbox of %d messages, with %d misfiled and %d stray ones planted.",
            *(len(faults), faults.count(Verdict.MISFILED), faults.count(Verdict.STRAY)),
        )

    def drag(self) -> None:
        """As a slip of the mouse would."""
        for letter in [letter for letter in self._letters if letter.folder == DRAGGED_FROM and is_plain(letter)][
            -DRAGGED:
        ]:
            self._file(letter).rename(self._file(replace(letter, folder=DRAGGED_TO)))

    def add_a_heap(self) -> None:
        """More mail of the same kinds, which nobody has filed."""
        self._write([replace(letter, folder=HEAP) for letter in generate(1) if is_plain(letter)][:HEAP_SIZE])

    def _write(self, letters: list[Letter]) -> None:
        for letter in letters:
            self._file(letter).parent.mkdir(parents=True, exist_ok=True)
            self._file(letter).write_bytes(letter.raw)

    def _file(self, letter: Letter) -> Path:
        return self._root / letter.folder / f"{letter.message_id}.eml"


def is_plain(letter: Letter) -> bool:
    return letter.fault == Verdict.OK and letter.folder not in ("INBOX", "Sent")


@contextmanager
def demonstration(progress: Progress) -> Iterator[Demo]:
    with tempfile.TemporaryDirectory(prefix="mailaudit-demo-") as directory:
        yield Demo(Path(directory), progress)
