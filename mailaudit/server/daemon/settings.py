"""The daemon's configuration, which may be edited while it runs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import MAX_CONFIG_BYTES, Config

# Half of a file that is being saved may be valid, and lack an `exclude`.
STILL_SECONDS = 0.3


@dataclass(frozen=True)
class Settings:
    config: Config
    works: list[Workspace]
    state: Path
    editable: Path | None = None  # the file, if all of its accounts are served
    is_demo: bool = False


class SettingsFile:
    def __init__(self, load: Callable[[], Settings], file: Path | None) -> None:
        self._load = load
        self._seen = {file.absolute(): _content(file)} if file else {}
        self.settings = self._loaded()

    def has_changed(self) -> bool:
        return self._contents() != self._seen

    def reload(self) -> None:
        """If that fails, the last settings stay."""
        while self.has_changed():
            self._seen = self._contents()
            time.sleep(STILL_SECONDS)
        self.settings = self._loaded()

    def _loaded(self) -> Settings:
        settings = self._load()
        # Mail that is named by its path goes by the file that configures it.
        files = {work.config_file for work in settings.works if work.config_file}
        self._seen = {file: _content(file) for file in files - self._seen.keys()} | self._seen
        return settings

    def _contents(self) -> dict[Path, bytes | None]:
        return {file: _content(file) for file in self._seen}


def _content(file: Path) -> bytes | None:
    try:
        # A pipe can be read only once.
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            return stream.read(MAX_CONFIG_BYTES + 1)
    except OSError:
        return None
