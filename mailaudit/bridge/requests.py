"""What the routes take. It is a public interface."""

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from mailaudit.domain import Keep

MAX_IDS, MAX_PAGE = 50_000, 5000
MAX_MESSAGES = 100


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")
    account: str | None = Field(None, description="Needed if there are several")


class Several(Request):
    messages: list[Base64Bytes] = Field(min_length=1, max_length=MAX_MESSAGES, description="Raw, each in base64")
    count: int = Field(3, ge=1, le=10, description="How many suggestions for each")


class Answer(Request):
    ids: list[str] = Field(min_length=1, max_length=MAX_IDS)
    keep: Keep = Field(
        Keep.MESSAGE, description="What is fine: the message, its sender in that folder, or the pair of folders"
    )
    forget: bool = Field(False, description="Take the answer back")


class Move(Request):
    ids: list[str] = Field(min_length=1, max_length=MAX_IDS)
    to: str | None = Field(None, description="By default each finding's suggested folder")
    source: str | None = Field(None, description="Where they must still be. By default where you were last shown them")
    create: bool = False
    dry_run: bool = False


class Intent(BaseModel):
    message_id: str = Field(max_length=1000, description="Without angle brackets; empty if it has none")
    to: str


class Announcement(Request):
    moves: list[Intent] = Field(min_length=1, max_length=MAX_IDS)


class UndoBatch(Request):
    batch: int = Field(ge=1, lt=1 << 63)
    dry_run: bool = False


class Undo(Request):
    ids: list[str] = Field([], max_length=MAX_IDS)
    batch: int | None = Field(None, description="Without ids or a batch, the last batch")
    dry_run: bool = False
