"""Arrays that can be rebuilt: checksummed, and replaced as one set."""

import json
import math
import os
import secrets
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from mailaudit.errors import StateError

_MANIFEST = "manifest"
# Windows cannot erase a file while any process has it mapped.
_MAPPED = sys.platform != "win32"


class _File(NamedTuple):
    """Bytes beyond `size` are of an addition that was never committed."""

    name: str
    size: int
    checksum: int
    dtype: Any
    shape: list[int]


@dataclass(frozen=True)
class Cached:
    directory: Path
    facts: dict[str, Any]
    files: dict[str, _File]

    def array(self, name: str) -> np.ndarray:
        file = self.files[name]
        path, dtype, count = self.directory / file.name, descr_to_dtype(file.dtype), math.prod(file.shape)
        flat = np.memmap(path, dtype, "r", shape=count) if _MAPPED and count else np.fromfile(path, dtype, count)
        return np.asarray(flat).reshape(file.shape)


class Draft(Cached):
    """The next set. Until it is committed, the last one stays whole."""

    def put(self, name: str, array: np.ndarray) -> None:
        self.files.pop(name, None)
        self.append(name, array)

    def append(self, name: str, rows: np.ndarray) -> None:
        # A new name for each new array, so that readers' mapped files stay as they are.
        file = self.files.get(name) or _File(f"{name}-{secrets.token_hex(4)}", 0, 0, dtype_to_descr(rows.dtype), [])
        data = np.ascontiguousarray(rows, descr_to_dtype(file.dtype)).reshape(-1).view(np.uint8).data
        with _writing(self.directory), (self.directory / file.name).open("r+b" if file.shape else "wb") as stream:
            stream.seek(file.size)
            stream.write(data)
        shape = [file.shape[0] + len(rows), *file.shape[1:]] if file.shape else list(rows.shape)
        self.files[name] = _File(file.name, file.size + len(data), zlib.crc32(data, file.checksum), file.dtype, shape)

    def commit(self, facts: dict[str, Any]) -> None:
        body, draft = json.dumps({"facts": facts, "files": self.files}), self.directory / "draft"
        names = {file.name for file in self.files.values()}
        with _writing(self.directory):
            draft.write_text(f"{zlib.crc32(body.encode())}\n{body}")
            for name in (*names, draft.name):
                # Windows syncs only a file that is open for writing.
                with (self.directory / name).open("r+b") as stream:
                    os.fsync(stream.fileno())
            draft.replace(self.directory / _MANIFEST)
            _sweep(self.directory, self.files)


class Cache:
    """The caller holds a lock."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def load(self) -> Cached | None:
        """None if anything is missing or damaged."""
        cached = self._committed()
        with suppress(OSError):
            if cached and all(map(self._is_whole, cached.files.values())):
                return cached
        return None

    def facts(self) -> dict[str, Any] | None:
        """Of the last set, without a look at its arrays."""
        return cached.facts if (cached := self._committed()) else None

    def draft(self, base: Cached | None = None) -> Draft:
        with _writing(self._directory):
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Drafts that were cut off would pile up, just when the disk is full.
            last = base or self._committed()
            _sweep(self._directory, last.files if last else {})
        return Draft(self._directory, {}, dict(base.files) if base else {})

    def save(self, facts: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        draft = self.draft()
        for name, array in arrays.items():
            draft.put(name, array)
        draft.commit(facts)

    def _committed(self) -> Cached | None:
        with suppress(OSError, ValueError, TypeError):
            checksum, body = (self._directory / _MANIFEST).read_text().split("\n")
            if zlib.crc32(body.encode()) == int(checksum):
                manifest = json.loads(body)
                files = {name: _File(*file) for name, file in manifest["files"].items()}
                return Cached(self._directory, manifest["facts"], files)
        return None

    def _is_whole(self, file: _File) -> bool:
        checksum, left = 0, file.size
        with (self._directory / file.name).open("rb") as stream:
            while block := stream.read(min(left, 1 << 18)):
                checksum, left = zlib.crc32(block, checksum), left - len(block)
        return (checksum, left) == (file.checksum, 0)


def _sweep(directory: Path, files: dict[str, _File]) -> None:
    kept = {_MANIFEST, *(file.name for file in files.values())}
    for path in list(directory.iterdir()):
        if path.name not in kept:
            # Windows refuses one that is in use. The next save tries again.
            with suppress(PermissionError):
                path.unlink()


@contextmanager
def _writing(directory: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise StateError(
            f"Cannot write in {directory}: {error.strerror}. "
            "Check that you own it and that no other program has its files open, and run again; nothing is lost."
        ) from error
    except OSError as error:
        raise StateError(
            f"Cannot write in {directory}: {error.strerror or error}. "
            "Free some space on that disk and run again; nothing is lost."
        ) from error
