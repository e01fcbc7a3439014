"""What the daemon says of itself."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from mailaudit.store.record import RecordWithoutMail, Timestamp


@dataclass
class DaemonTimes(RecordWithoutMail, stored_as="daemon times"):
    started: Timestamp | None = None
    # The last whose audit and digest are done.
    last_night: Annotated[date, Field(ge=date(1971, 1, 1), lt=date(9000, 1, 1))] | None = None


@dataclass
class ServedBridge(RecordWithoutMail, stored_as="served bridge"):
    port: int | None = None
    embedding: str = ""  # the daemon's settings for it, as JSON
