"""Removing all that mailaudit has stored about an account."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mailaudit.accounts.configured import how_to_erase
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.setup.own_files import is_own_password_file
from mailaudit.errors import SignInError
from mailaudit.sources.auth.secrets import delete_secret, keyring_entry
from mailaudit.store.account import AccountStore, overwrite
from mailaudit.store.daemon_lock import daemon_is_running, sole_daemon
from mailaudit.store.database import FILE_NAME, open_database
from mailaudit.store.matching import may_be
from mailaudit.store.register import stored_accounts


@dataclass(frozen=True)
class Erasure:
    state: Path
    name: str
    stored: list[str]  # the names under which the state holds it
    secret: str = ""  # its entry in the keyring
    needs_the_keyring: bool = False
    password_file: Path | None = None  # one that setup wrote


def of_workspace(work: Workspace) -> Erasure:
    """With every other copy of the same mailbox."""
    own, account = work.stored(), work.account
    stored = [same.name for same in stored_accounts(work.state) if same == own or same.source == account.source]
    secret = keyring_entry(account.user, account.host) if account.host else ""
    file = account.password_file
    own_file = file if file and work.config_file and is_own_password_file(file, work.config_file) else None
    return Erasure(work.state, work.name, stored, secret, not (account.password_command or file), own_file)


def of_former_account(state: Path, name: str, configured: Sequence[Workspace]) -> Erasure | None:
    """One that is in the state, and no longer in the configuration."""
    stored = stored_accounts(state)
    former = next((account for account in stored if account.name == name), None)
    if not former or any(name == work.name or former == work.stored() for work in configured):
        return None
    if not (source := former.source) or any(source == work.account.source for work in configured):
        return Erasure(state, name, [name])
    others = [account.source for account in stored if account.source != source]
    in_use = {other[:2] for other in (*others, *(work.account.source for work in configured)) if other}
    secret = keyring_entry(source.user, source.host) if source.host and source[:2] not in in_use else ""
    return Erasure(state, name, [same.name for same in stored if same.source == source], secret)


def still_stored(work: Workspace) -> list[str]:
    """In words, the accounts that this one might have been, under another name. Only its mailbox could tell."""
    return [
        f"The state still holds {former.name}, which is not in the configuration. {how_to_erase(former)}"
        for former in stored_accounts(work.state)
        if former in work.unclaimed and may_be(former, work.name, work.account.source)
    ]


def erase(erasure: Erasure) -> bool:
    """Returns whether a secret was removed too."""
    state = erasure.state
    if erasure.stored:
        # A daemon would fetch it all again.
        with sole_daemon(state), open_database(state) as database:
            for name in erasure.stored:
                AccountStore(database, name).erase()
    elif (state / FILE_NAME).exists() and not daemon_is_running(state):
        # An earlier run may have got no further than the rows.
        with open_database(state) as database:
            overwrite(database)
    had_a_file = False
    if erasure.password_file and (had_a_file := erasure.password_file.exists()):
        erasure.password_file.unlink()
    try:
        return (bool(erasure.secret) and delete_secret(erasure.secret)) or had_a_file
    except SignInError:
        if erasure.needs_the_keyring:
            raise SignInError(
                "The state is erased, but the keyring is missing or locked. Unlock it and run erase again."
            ) from None
        return had_a_file
