"""A result's own dataclass is its row.

What commands print, the OpenAPI description and the add-on's types all come from it. Its keys are a public interface.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, GetPydanticSchema, PlainSerializer, TypeAdapter, WrapSerializer, computed_field

from mailaudit.mail.message import Envelope

T = TypeVar("T")


def as_datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).replace(microsecond=0)


Time = Annotated[float, PlainSerializer(as_datetime)]
TextOrNull = Annotated[str, PlainSerializer(lambda text: text or None, return_type=str | None)]
# A field that is no key of the row.
Hidden = Annotated[T, Field(exclude=True)]


def described(text: str, key: str | None = None) -> Any:
    """For Annotated. key: where the row calls it otherwise than the code."""
    return Field(description=text, serialization_alias=key)


class Row:
    __pydantic_config__ = ConfigDict(json_schema_serialization_defaults_required=True)


@dataclass(frozen=True)
class InAccount(Row):
    account: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class AboutMail(Row):
    envelope: Hidden[Envelope]

    @computed_field(description="Stays the same when the message moves")
    def id(self) -> str:
        return self.envelope.id

    @computed_field(description="Without angle brackets; empty if it has none")
    def message_id(self) -> str:
        return self.envelope.message_id

    @computed_field
    def date(self) -> Time | None:
        return self.envelope.sent

    @computed_field(alias="from")
    def author(self) -> str:
        return self.envelope.author

    @computed_field
    def subject(self) -> str:
        return self.envelope.subject


Mail = Annotated[
    Envelope,
    # As a serializer's return type, pydantic would lose the definition of AboutMail.
    GetPydanticSchema(lambda _, schema_of: schema_of(AboutMail)),
    WrapSerializer(lambda envelope, serialize: serialize(AboutMail(envelope))),
]
AnyInAccount = TypeVar("AnyInAccount", bound=InAccount)


def in_account(account: str, rows: Iterable[AnyInAccount]) -> list[AnyInAccount]:
    return [replace(row, account=account) for row in rows]


def as_row(result: object) -> dict[str, Any]:
    return _adapter(type(result)).dump_python(result, by_alias=True)


def from_row(kind: type[T], fields: Mapping[str, Any]) -> T:
    """By the names of its fields."""
    return _adapter(kind).validate_python(fields)


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
