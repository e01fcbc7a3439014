"""Removing all that mailaudit has stored about an account."""

from pathlib import Path

from mailaudit.config import Account
from mailaudit.errors import SignInError
from mailaudit.jobs.workspace import Workspace
from mailaudit.sources.auth.secrets import delete_secret, keyring_entry
from mailaudit.store.daemon_lock import sole_daemon
from mailaudit.store.database import account_names


def erase(work: Workspace) -> bool:
    """Returns whether a secret was removed too."""
    if work.is_known():
        # A daemon would fetch it all again.
        with sole_daemon(work.state), work.store() as store, store.locked():
            store.erase()
    if not work.account.host:
        return False
    try:
        return delete_secret(keyring_entry(work.account.user, work.account.host))
    except SignInError:
        if not work.account.password_command:
            raise SignInError(
                "The state is erased, but the keyring is missing or locked. Unlock it and run erase again."
            ) from None
        return False


def former_account(state: Path, name: str) -> Workspace | None:
    """One that is in the state, though perhaps no longer in the configuration."""
    return Workspace(name, Account(mailbox=state), state) if name in account_names(state) else None
