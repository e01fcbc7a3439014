"""Failures that a user can act on. Each message names a remedy, and holds no secret or mail text."""


class MailauditError(Exception):
    exit_code = 1


class UsageError(MailauditError):
    """A wrong call or configuration."""

    exit_code = 2


class SourceError(MailauditError):
    """An account cannot be read at present."""


class SignInError(SourceError):
    """Trying again will not help until the user acts."""


class FolderError(SourceError):
    """One folder cannot be read; the rest of the account can."""


class StateError(MailauditError):
    """The state directory cannot be used."""
