"""What may be wrapped around mail in a file: compression, UTF-16, and old Macs' line ends."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from mailaudit.mail.decoding import is_python_charset
from mailaudit.sources.local.unreadable import Unreadable

START_BYTES = 4096
# Mail compresses to a third or a tenth.
ALWAYS_UNPACKED_BYTES, MAX_GROWTH = 256 << 20, 100
ENDING = re.compile(r"(?i)(?<=.)\.(gz|bz2|xz)$")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.open,
}
_UTF16 = {
    "utf-16": re.compile(rb"\xff\xfe|\xfe\xff"),
    "utf-16-le": re.compile(rb"(?:[\t-~]\0){8}"),
    "utf-16-be": re.compile(rb"(?:\0[\t-~]){8}"),
}
_FIRST_LINE_ENDS_IN_CR = re.compile(rb"\s*From [^\r\n]*\r[^\r\n]")
_CHARSET = re.compile(r"(?im)^((?:content-type:.*?|[ \t]+)charset=\"?)([\w-]+)")

# So that the daemon does not unpack a bad file at every sync.
_refused: dict[str, str] = {}


def version_of(path: Path) -> str:
    """Changes whenever the file does."""
    status = path.stat()
    return ascii((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


@contextmanager
def decompressed(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """file: seekable, and at its start."""
    magic = file.read(10)
    file.seek(0)
    decompress = next((opener for start, opener in _DECOMPRESSORS.items() if magic.startswith(start)), None)
    if not decompress:
        yield file
        return
    try:
        with decompress(file) as stream:
            yield stream
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        raise Unreadable("its compressed data is damaged or cut short. Fetch or compress it again") from None


def utf16_in(start: bytes) -> str | None:
    return next((encoding for encoding, pattern in _UTF16.items() if pattern.match(start)), None)


def as_declared(message: str) -> bytes:
    """An editor that saves mail as UTF-16 leaves its charset label as it was."""
    label = found[2] if (found := _CHARSET.search(message)) else "utf-8"
    try:
        if is_python_charset(label) and "From: ".encode(label) == b"From: ":
            return message.encode(label)
    except (UnicodeError, LookupError):
        pass
    return _CHARSET.sub(lambda part: part[1] + ("utf-8" if part[2] == label else part[2]), message).encode()


def _as_plain(stream: IO[bytes], size: int) -> Iterator[bytes]:
    start = stream.read(START_BYTES)
    stream.seek(0)
    utf16 = utf16_in(start)
    if not (utf16 or _FIRST_LINE_ENDS_IN_CR.match(start)):
        yield from iter(lambda: stream.read(size), b"")
        return
    with io.TextIOWrapper(stream, utf16 or "latin-1", "replace") as text:
        while block := text.read(size):
            yield block.encode("utf-8" if utf16 else "latin-1")


def start_of(path: Path, size: int = START_BYTES) -> tuple[bytes, bool]:
    """The start of what the file holds, and whether that had to be unpacked."""
    with path.open("rb") as file:
        stored = file.read(size)
        file.seek(0)
        with decompressed(file) as stream:
            start = next(_as_plain(stream, size), b"")
    return start, start != stored


@dataclass(frozen=True)
class Content:
    """A stretch of an open file."""

    file: IO[bytes]
    size: int
    offset: int = 0
    was_utf16: bool = False

    def read(self, start: int, stop: int) -> bytes:
        self.file.seek(self.offset + start)
        return self.file.read(max(0, min(stop, self.size) - start))


class Spool:
    """Holds unpacked mbox files, since their mail is read out of order and a compressed file can only be read in order.

    The temporary file is the user's alone, and the system removes it however the process ends.
    """

    def __init__(self) -> None:
        self._contents: dict[Path, Content] = {}

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def unpacked(self, path: Path) -> Content:
        if path not in self._contents:
            if (version := version_of(path)) in _refused:
                raise Unreadable(_refused[version])
            offset = self._file.seek(0, io.SEEK_END)
            try:
                self._contents[path] = self._append(path, offset)
            except (OSError, Unreadable) as error:
                self._file.truncate(offset)
                if isinstance(error, Unreadable):
                    _refused[version] = str(error)
                raise
        return self._contents[path]

    def _append(self, path: Path, offset: int) -> Content:
        size, most = 0, max(ALWAYS_UNPACKED_BYTES, MAX_GROWTH * path.stat().st_size)
        with path.open("rb") as file, decompressed(file) as stream:
            was_utf16 = bool(utf16_in(stream.read(START_BYTES)))
            stream.seek(0)
            for block in _as_plain(stream, 1 << 20):
                size += self._file.write(block)
                if size > most:
                    raise Unreadable(
                        f"it unpacks to more than {ALWAYS_UNPACKED_BYTES >> 20} MB and {MAX_GROWTH} times its size. "
                        "If you trust it, unpack it yourself"
                    )
        return Content(self._file, size, offset, was_utf16)
