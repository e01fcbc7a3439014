"""Changing the configuration file, with its comments and layout kept."""

import threading
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from mailaudit.config import Config, load_config, parse_config, setting_name
from mailaudit.errors import UsageError

Table = MutableMapping[str, Any]
Settings = dict[str, Any]
Edit = Callable[[Table], object]

_writing = threading.Lock()


def read_config(file: Path) -> Config:
    return load_config(file) if file.exists() else Config()


def drafted(file: Path, edit: Edit) -> tuple[str, Config]:
    """The file as it would be after that edit."""
    read_config(file)
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    edit(document)
    return (text := tomlkit.dumps(document)), parse_config(text, file)


def edit_config(file: Path, edit: Edit) -> Config:
    """Writes nothing unless the result is valid."""
    with _writing:
        text, config = drafted(file, edit)
        write_whole(file, text)
    return config


def write_whole(file: Path, text: str) -> None:
    """For its owner alone. No reader sees half of it."""
    file = file.resolve()
    draft = file.with_name(f"{file.name}.new")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.touch(0o600)
        draft.write_text(text, "utf-8")
        draft.replace(file)
    except OSError as error:
        raise UsageError(
            f"Cannot write {file}: {error.strerror}. If the service is from an older release, or the file has moved, "
            "renew it with `mailaudit service start`."
        ) from None


def section(document: Table, name: str) -> Table:
    return document.setdefault(_as_written(document, name), tomlkit.table(is_super_table=name == "accounts"))


def account_section(document: Table, name: str) -> Table:
    return section(document, "accounts").setdefault(name, tomlkit.table())


def put(table: Table, settings: Mapping[str, Any]) -> None:
    """Each stays in its line. None removes one."""
    for name, value in settings.items():
        key = _as_written(table, name)
        if value is None:
            table.pop(key, None)
        elif isinstance(value, list) and isinstance(written := table.get(key), Array):
            for at in reversed([at for at, entry in enumerate(written) if entry.strip() not in value]):
                del written[at]
            written.extend([entry for entry in value if entry not in map(str.strip, written)])
        elif key in table or value != []:
            table[key] = value


def _as_written(table: Table, name: str) -> str:
    return next((key for key in table if setting_name(key) == name), name)
