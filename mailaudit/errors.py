"""Failures that a user can act on. Each message names a remedy, and holds no secret or mail text."""

import traceback
from pathlib import Path


class MailauditError(Exception):
    exit_code = 1


class UsageError(MailauditError):
    """A wrong call or configuration."""

    exit_code = 2


class SourceError(MailauditError):
    """An account cannot be read at present."""


class SignInError(SourceError):
    """Trying again will not help until the user acts."""


class ConnectionLost(SourceError):
    """A new connection may well get further."""


class Throttled(SourceError):
    def __init__(self, host: str, seconds: float) -> None:
        self.seconds = seconds
        super().__init__(
            f"{host} is throttling this account, and asks for a pause of {seconds:.0f} s. Run again later."
        )


class FolderError(SourceError):
    """One folder cannot be read; the rest of the account can."""


class StateError(MailauditError):
    """The state directory cannot be used."""


class StillLearning(MailauditError):
    """There is no model to ask yet."""


class DeliveryError(MailauditError):
    """The digest could not be delivered."""


def describe_error(error: Exception) -> str:
    return str(error) if isinstance(error, MailauditError) else describe_fault(error)


def describe_fault(error: Exception) -> str:
    """For errors that we did not foresee, whose own words might quote mail."""
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"
    return f"An internal error ({where}). Please report it; MAILAUDIT_TRACEBACK=1 shows more."
