"""The configuration file."""

import difflib
import fnmatch
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from mailaudit.errors import UsageError


class AutoFile(StrEnum):
    OFF = "off"
    READ = "read"
    NEW = "new"


class EmbedderName(StrEnum):
    LSA = "lsa"
    JOSE = "jose"
    MULTILINGUAL = "multilingual"


class Role(StrEnum):
    TOPIC = "topic"
    INBOX = "inbox"
    WORKFLOW = "workflow"
    TIME = "time"
    SYSTEM = "system"


MAX_CONFIG_BYTES = 1 << 20
STARTTLS_PORTS = (143, 1143)


def default_config_file() -> Path:
    return platformdirs.user_config_path("mailaudit") / "config.toml"


def default_state_dir() -> Path:
    return platformdirs.user_state_path("mailaudit")


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("directory", "")) / path.expanduser()


def _folder_or_name(model: str, info: ValidationInfo) -> str:
    folder = _beside_the_file(Path(model), info)
    return str(folder) if folder.is_dir() else model


def _private_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")):
        raise ValueError("must start with https://")
    return url.rstrip("/")


def _tenant(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", name):
        raise ValueError("give the directory (tenant) id from your app's overview, or your organisation's domain")
    return name


def _time_of_day(value: Any) -> Any:
    if not isinstance(value, str):
        return value if isinstance(value, time) else _time_of_day(str(value))
    for spelling in ("%H:%M", "%H:%M:%S", "%H.%M", "%I:%M%p", "%I%p"):
        with suppress(ValueError):
            return datetime.strptime(value.replace(" ", ""), spelling).time()
    raise ValueError(f'{value!r} is no time of day; write it like "06:30"')


def _not_a_switch(value: Any) -> Any:
    if value is True:
        raise ValueError('say when to file: "read", once you have read it, or "new", on arrival')
    return AutoFile.OFF if value is False else value


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
FilePath = Annotated[Path, AfterValidator(_beside_the_file)]
Address = Annotated[str, Field(pattern=r"^[^\s<>,@]+@[^\s<>,@]+$")]
Port = Annotated[int, Field(ge=1, le=65535)]


class AccountSource(NamedTuple):
    """What makes an account itself, whatever it is called: its user and server, or its path."""

    user: str = ""
    host: str = ""
    port: int = 0  # 0 for either of IMAP's own
    path: str = ""


def setting_name(written: str) -> str:
    return written.lower().replace("-", "_")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        settings: dict[str, Any] = {}
        for written, value in table.items():
            key = setting_name(written)
            if key == "password":
                raise ValueError("passwords do not go in this file; use password_command or the keyring")
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, 1)
                remedy = f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown setting {written!r}; {remedy}")
            if key in settings:
                raise ValueError(f"{key!r} is set twice; remove one")
            settings[key] = value
        return settings


class Account(Section):
    host: str = ""
    port: Port | None = None
    user: str = ""
    security: Annotated[Literal["tls", "starttls"] | None, AnyCase] = None
    password_command: str = ""
    password_file: FilePath | None = None
    ca_file: FilePath | None = None
    oauth: Annotated[Literal["google", "microsoft"] | None, AnyCase] = None
    client_id: str = ""
    tenant: Annotated[str, AfterValidator(_tenant)] = ""
    oauth_endpoint: Annotated[str, AfterValidator(_private_url)] = ""
    timeout: float = Field(60, gt=0, le=3600)
    mailbox: FilePath | None = None
    writable: bool = False
    auto_file: Annotated[AutoFile, AnyCase, BeforeValidator(_not_a_switch)] = AutoFile.OFF
    auto_file_limit: int = Field(200, ge=1, le=10_000)
    exclude: Annotated[tuple[str, ...], OneOrMany] = ()
    roles: dict[str, Annotated[Role, AnyCase]] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.mailbox and self.host:
            raise ValueError("set either 'host' or 'mailbox', not both")
        if not self.mailbox and not (self.host and self.user):
            raise ValueError("set 'host' and 'user' for a server, or 'mailbox' for mail on disk")
        if self.writable and not self.mailbox:
            raise ValueError("'writable' is for mail on disk; on a server, mail is moved whenever you ask")
        if self.auto_file != AutoFile.OFF and not self.takes_changes:
            raise ValueError("'auto_file' needs `writable = true` for mail on disk")
        if self.oauth and not (self.client_id or self.password_command):
            raise ValueError("oauth needs your 'client_id', or a 'password_command' that prints an access token")
        if self.password_file and (self.password_command or self.oauth):
            raise ValueError("'password_file' goes with neither 'password_command' nor 'oauth'")
        if self.tenant and self.oauth != "microsoft":
            raise ValueError("'tenant' is for `oauth = \"microsoft\"`")
        if self.tenant and self.oauth_endpoint:
            raise ValueError("set either 'tenant' or 'oauth_endpoint', not both")
        return self

    @property
    def starttls(self) -> bool:
        return self.security == "starttls" if self.security else self.port in STARTTLS_PORTS

    @property
    def takes_changes(self) -> bool:
        return bool(self.host) or self.writable

    @property
    def imap_port(self) -> int:
        return self.port or (143 if self.starttls else 993)

    @property
    def source(self) -> AccountSource:
        if self.mailbox:
            return AccountSource(path=path_as_name(Path(os.path.realpath(self.mailbox))))
        port = 0 if self.imap_port in (143, 993) else self.imap_port
        return AccountSource(self.user.lower(), self.host.lower().rstrip("."), port)

    def excludes(self, path: str) -> bool:
        return any(covers(pattern, path) for pattern in self.exclude)

    def role_of(self, path: str) -> Role | None:
        """The role that the user gave this folder; the longest pattern wins."""
        patterns = [pattern for pattern in self.roles if covers(pattern, path)]
        return self.roles[max(patterns, key=len)] if patterns else None


def path_as_name(path: Path) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def caseless(name: str) -> str:
    """For comparing folder names. An accent may be part of its letter or follow it, as macOS writes it."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def covers(pattern: str, path: str) -> bool:
    """Whether a pattern names this folder or one above it. Brackets are literal, for [Gmail]."""
    pattern = caseless(pattern.strip("/")).replace("[", "[[]")
    return fnmatch.fnmatchcase(f"{caseless(path)}/", f"{pattern}/*")


class DigestSettings(Section):
    deliver: Annotated[Literal["imap", "smtp", "none"], AnyCase] = "imap"
    account: str = ""
    to: Address = ""
    sender: Address = ""
    smtp_host: str = ""
    smtp_port: Port = 587
    smtp_security: Annotated[Literal["tls", "starttls"] | None, AnyCase] = None
    smtp_user: str = ""
    smtp_password_command: str = ""
    smtp_oauth: str = ""
    ca_file: FilePath | None = None

    @model_validator(mode="after")
    def _smtp_is_complete(self) -> Self:
        if self.deliver == "smtp" and not (self.smtp_host and self.to):
            raise ValueError("delivery by smtp needs 'smtp_host' and 'to'")
        if self.smtp_oauth and self.smtp_password_command:
            raise ValueError("set either 'smtp_oauth' or 'smtp_password_command', not both")
        return self

    @property
    def starttls(self) -> bool:
        return self.smtp_security == "starttls" if self.smtp_security else self.smtp_port != 465


class Schedule(Section):
    at: Annotated[time, BeforeValidator(_time_of_day)] = time(6)
    sync_minutes: float = Field(15, gt=0, le=1440)


class Embedding(Section):
    embedder: Annotated[EmbedderName, AnyCase] = EmbedderName.LSA
    model: Annotated[str, AfterValidator(_folder_or_name)] = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )


class BridgeSettings(Section):
    enabled: bool = True
    port: Port = 8714


class Config(Section):
    accounts: dict[str, Account] = {}
    digest: DigestSettings = DigestSettings()
    schedule: Schedule = Schedule()
    embedding: Embedding = Embedding()
    bridge: BridgeSettings = BridgeSettings()

    @model_validator(mode="after")
    def _digest_has_an_inbox(self) -> Self:
        if self.digest.account and not getattr(self.accounts.get(self.digest.account), "takes_changes", False):
            raise ValueError(
                f"digest.account is {self.digest.account!r}, but no server or writable Maildir has that name"
            )
        return self

    @model_validator(mode="after")
    def _smtp_has_its_account(self) -> Self:
        if self.digest.smtp_oauth and not getattr(self.accounts.get(self.digest.smtp_oauth), "oauth", None):
            raise ValueError(
                f"digest.smtp_oauth is {self.digest.smtp_oauth!r}, but no account with oauth has that name"
            )
        return self


def load_config(path: Path) -> Config:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is over 1 MB, so it is no configuration. Check --config.")
        return parse_config(path.read_text("utf-8-sig"), path)
    except FileNotFoundError:
        raise UsageError(
            f"There is no configuration at {path}. Run `mailaudit start` or `mailaudit setup`, "
            "or read mail on disk with --mailbox PATH."
        ) from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check --config.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8; PowerShell's `>` writes UTF-16.") from None


def parse_config(text: str, path: Path) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text), context={"directory": path.absolute().parent})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Correct that line; text needs quotes."
        if re.search("hex value|escaped", str(error), re.IGNORECASE):
            remedy = r"Write a Windows path in single quotes: 'C:\Users\me'."
        raise UsageError(f"{path} is not valid TOML: {error}. {remedy}") from None
    except ValidationError as error:
        raise UsageError(f"In {path}, " + "; ".join(map(_describe, error.errors()))) from None


def _describe(problem: Mapping[str, Any]) -> str:
    where = ".".join(map(str, problem["loc"])) or "the top level"
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}"
