"""Requests and answers. They are a public interface, and make up the OpenAPI description."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from mailaudit.domain import Keep, Role, Verdict

MAX_IDS = 5000


class Failure(BaseModel):
    detail: str = Field(description="What went wrong, and the remedy")


class Mail(BaseModel):
    id: str = Field(description="Stays the same when the message moves")
    message_id: str = Field(description="Without angle brackets; empty if it has none")
    date: datetime | None
    sender: str = Field(alias="from")
    subject: str


class Example(Mail):
    folder: str
    similarity: float


class Reasoned(BaseModel):
    reason: str | None
    examples: list[Example]
    phrases: list[str]


class Suggestion(Reasoned):
    folder: str
    confidence: float


class Suggestions(BaseModel):
    account: str
    suggestions: list[Suggestion] = Field(description="The best first")


class Finding(Reasoned, Mail):
    account: str
    folder: str
    verdict: Verdict
    suggested: str | None
    misfile_score: float
    stray_score: float
    confidence: float
    finding: str = Field(description="The same id for the messages of one thread")


class Proposal(BaseModel):
    account: str
    name: str
    phrases: list[str]
    messages: list[Mail]


class Twins(BaseModel):
    account: str
    folders: tuple[str, str]
    overlap: float


class Findings(BaseModel):
    findings: list[Finding] = Field(description="The unanswered ones of the last audit, surest first")
    proposals: list[Proposal]
    twins: list[Twins]


class Unfiled(Mail):
    folder: str
    suggestion: Suggestion


class Folder(BaseModel):
    account: str
    folder: str = Field(description="Decoded, with / between levels, and without the server's prefix")
    encoded: str = Field(description="The same with each level in modified UTF-7")


class FolderWithRole(Folder):
    role: Role
    why: str
    messages: int


class AccountStatus(BaseModel):
    account: str
    user: str
    on_disk: bool = Field(description="Then the bridge cannot move its mail")
    ready: bool = Field(description="Whether suggestions can be had")
    ok: bool
    problems: list[str]
    obstacle: str = Field(description="Why the last audit could judge nothing, if so")
    folders: int
    messages: int
    findings: int
    last_sync: datetime | None
    last_audit: datetime | None
    last_digest: datetime | None
    next_audit: datetime | None


class Status(BaseModel):
    version: str
    accounts: list[AccountStatus]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")
    account: str | None = Field(None, description="Needed if there are several")


class Answer(Request):
    ids: list[str] = Field(min_length=1, max_length=MAX_IDS)
    keep: Keep = Field(
        Keep.MESSAGE, description="What is fine: the message, its sender in that folder, or the pair of folders"
    )
    forget: bool = Field(False, description="Take the answer back")


class Rule(BaseModel):
    kind: Keep
    folder: str
    what: str


class Move(Request):
    ids: list[str] = Field(min_length=1, max_length=MAX_IDS)
    to: str | None = Field(None, description="By default each finding's suggested folder")
    create: bool = False
    dry_run: bool = False


class Undo(Request):
    ids: list[str] = Field([], max_length=MAX_IDS)
    batch: int | None = Field(None, description="Without ids or a batch, the last batch")
    dry_run: bool = False


class Moved(Mail):
    account: str
    source: str
    target: str
    batch: int | None
    problem: str | None = Field(description="Why it was not moved")


class Session(BaseModel):
    token: str
