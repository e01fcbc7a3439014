"""Small facts about an account that need no table of their own. Each is a dataclass in its room's `records.py`."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter

from mailaudit.store.database import Database
from mailaudit.store.messages import Messages

log = logging.getLogger(__name__)

Timestamp = Annotated[float, Field(ge=0, lt=1e11)]

_KINDS: dict[str, type["StoredRecord"]] = {}


class StoredRecord(ABC):
    """Every field has a default, which is what an absent record holds. `stored_as` and the fields are the format."""

    stored_as: ClassVar[str]
    __pydantic_config__ = ConfigDict(extra="forbid")

    def __init_subclass__(cls, stored_as: str | None) -> None:
        """stored_as: None for a base of other records."""
        if stored_as is None:
            return
        if cls.__module__.split(".")[2:] != ["records"]:
            raise TypeError(f"{cls.__name__} is not in a room's records.py, so nothing would make it forget")
        if _KINDS.setdefault(stored_as, cls) is not cls:
            raise TypeError(f"two records are stored as {stored_as!r}")
        cls.stored_as = stored_as

    @abstractmethod
    def forget(self, remaining: Messages) -> None:
        """Removes every word and address that it has from mail which is not among the remaining."""

    def rename_accounts(self, names: Mapping[str, str | None]) -> None:  # noqa: B027 (few records name an account)
        """names: the new one by the old; None for an account that is erased."""


class RecordWithoutMail(StoredRecord, stored_as=None):
    """It quotes no mail. Numbers, fingerprints and the paths of folders are no quotes."""

    def forget(self, remaining: Messages) -> None:
        pass


R = TypeVar("R", bound=StoredRecord)


class Records:
    """One that is damaged counts as absent: the jobs can do without."""

    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def get(self, kind: type[R]) -> R:
        if (stored := self._stored(kind)) is not None:
            try:
                return _decoded(kind, stored)
            except ValueError:
                log.debug("A record is damaged, and is passed over.")
        return kind()

    def put(self, record: StoredRecord) -> None:
        """Replaces it whole. Writes, and so waits for other writers, only if it has changed."""
        kind, written = type(record), _encoded(record)
        stored, key = self._stored(kind), (self._account, kind.stored_as)
        if record == kind():
            if stored is not None:
                self._db.execute("DELETE FROM records WHERE account = ? AND name = ?", key)
        elif written.encode() != stored:
            _decoded(kind, written.encode())  # or it would be taken for damaged
            self._db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (*key, written))

    @contextmanager
    def edit(self, kind: type[R]) -> Iterator[R]:
        """No other process writes between the reading and the writing."""
        with self._db.transaction():
            record = self.get(kind)
            yield record
            self.put(record)

    def edit_all(self, change: Callable[[StoredRecord], None]) -> None:
        with self._db.transaction():
            self.mend()  # a damaged one cannot be changed, and may still quote mail
            for record in self.read_all()[0].values():
                change(record)
                self.put(record)

    def read_all(self) -> tuple[dict[type[StoredRecord], StoredRecord], list[str]]:
        """The sound ones, and the names of the others."""
        kinds, sound, damaged = all_kinds(), {}, []
        query = "SELECT name, CAST(json AS BLOB) FROM records WHERE account = ?"
        for name, stored in self._db.execute(query, (self._account,)).fetchall():
            try:
                sound[kinds[name]] = _decoded(kinds[name], stored)
            except (KeyError, ValueError):
                damaged.append(name)
        return sound, damaged

    def mend(self) -> int:
        """Removes those that are damaged, and returns how many they were."""
        with self._db.transaction():
            damaged = [(self._account, name) for name in self.read_all()[1]]
            self._db.executemany("DELETE FROM records WHERE account = ? AND name = ?", damaged)
        return len(damaged)

    def _stored(self, kind: type[StoredRecord]) -> bytes | None:
        query = "SELECT CAST(json AS BLOB) FROM records WHERE account = ? AND name = ?"
        return self._db.value(query, self._account, kind.stored_as)


@cache
def all_kinds() -> Mapping[str, type[StoredRecord]]:
    """Also those of rooms that this process has had no use for."""
    for module in Path(__file__).parents[1].glob("*/records.py"):
        import_module(f"mailaudit.{module.parent.name}.records")
    return _KINDS


def remove_everywhere(database: Database, kind: type[StoredRecord]) -> None:
    database.execute("DELETE FROM records WHERE name = ?", (kind.stored_as,))


def _encoded(record: StoredRecord) -> str:
    # Pydantic's own JSON refuses the surrogates that stand for odd bytes in a path.
    return json.dumps(record, default=_plain)


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _decoded(kind: type[R], stored: bytes) -> R:
    return _adapter(kind).validate_python(json.loads(stored))


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
