"""What each note holds. One that is damaged counts as absent: the jobs can do without their notes."""

from datetime import date
from functools import cache
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StrictBool, StrictInt, StrictStr, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from mailaudit.config import Role
from mailaudit.folders.folder import FolderStatus

_Number = Annotated[float, Field(strict=True)]
_Time = Annotated[_Number, Field(ge=0, lt=1e11)]
_BIN = tuple[StrictStr, StrictStr, StrictInt]  # a token, a mark and the next UID


@with_config(ConfigDict(extra="forbid"))
class _Problem(TypedDict):
    activity: StrictStr
    since: _Time
    failures: StrictInt
    message: StrictStr
    needs_user: StrictBool


class _Served(TypedDict):
    port: StrictInt
    embedding: dict[str, Any]


class _Item(TypedDict):
    id: StrictStr
    title: StrictStr
    folder: StrictInt
    targets: dict[str, StrictInt | None]


class _Edition(TypedDict):
    secret: StrictStr
    at: _Time
    last_message: StrictInt
    readers: list[StrictStr]
    items: list[_Item]
    filed: list[StrictInt]


class _Task(TypedDict):
    edition: StrictStr
    reply: StrictStr
    verb: StrictStr | None
    item: _Item | None


class _Digests(TypedDict):
    editions: list[_Edition]
    tasks: list[_Task]


class _Excluded(TypedDict):
    path: StrictStr
    excluded_as: StrictStr
    status: FolderStatus


class _Filing(TypedDict):
    event: StrictInt
    waiting: dict[str, list[Any]]


@with_config(ConfigDict(extra="forbid"))
class _Score(TypedDict):
    answers: StrictInt
    top1: _Number | None
    bar: _Number | None
    sure_share: _Number | None
    sure_right: _Number | None


class _Traffic(TypedDict):
    at: _Time
    counts: dict[str, list[Any]] | None
    uidnext: dict[str, tuple[StrictStr, StrictInt]]


@with_config(ConfigDict(extra="forbid"))
class _Unfinished(TypedDict):
    order: StrictStr
    batch: StrictInt
    work: list[Any]
    at: _Time


_TIMES = """last sync, last audit, last digest, daemon started, folders noted, tidied, trouble reported,
    backlog sought, organise offered, auto file judged from"""
_SHAPES: dict[str, Any] = {
    **dict.fromkeys((name.strip() for name in _TIMES.split(",")), _Time),
    **dict.fromkeys(("obstacle", "index fault", "folder made", "configuration", "machine"), StrictStr),
    **dict.fromkeys(("auto file told", "read differently"), StrictInt),
    **dict.fromkeys(("advised", "listed folders"), list[StrictStr]),
    **dict.fromkeys(("moves waiting", "backlog", "backlog told", "splits judged"), dict[str, StrictInt]),
    "auto file": _Filing,
    "auto file stopped": tuple[StrictInt, StrictInt],
    "digests": _Digests,
    "doubted": list[tuple[StrictInt, StrictInt, StrictStr, _Time]],
    "doubles": list[tuple[StrictStr, StrictInt, _Time]],
    "downloaded": tuple[_Time, StrictInt],
    "excluded folders": list[_Excluded],
    "folders forgotten": list[StrictInt],
    "last night": Annotated[date, Field(ge=date(1971, 1, 1), lt=date(9000, 1, 1))],
    "lull before the first sync": Annotated[_Number, Field(gt=-1e12, lt=1e12)],
    "proposals": list[tuple[StrictStr, list[StrictStr], list[StrictStr]]],
    "roles by mail": dict[int, Role],
    "running score": _Score,
    "served": _Served,
    "shifts of findings": dict[int, _Number],
    "stop reported": tuple[StrictStr, _Time],
    "takeouts": dict[str, list[StrictStr]],
    "traffic": _Traffic,
    "twins": list[tuple[tuple[StrictStr, StrictStr], _Number]],
    "unfinished": _Unfinished,
    "windows": dict[int, tuple[StrictInt, StrictInt]],
}


def has_its_shape(name: str, value: Any) -> bool:
    if value is None:
        return True
    try:
        _adapter(_shape_of(name)).validate_python(value)
    except ValidationError:
        return False
    return True


def _shape_of(name: str) -> Any:
    if name.startswith("bin "):
        # A folder's own name may end in "holds" too.
        return _BIN | list[StrictInt] if name.endswith(" holds") else _BIN
    return _Problem if name.endswith(" problem") else _SHAPES.get(name, Any)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
