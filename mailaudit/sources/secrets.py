"""Passwords, from a command or the keyring."""

import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from mailaudit.config import Account
from mailaudit.errors import SignInError

SERVICE = "mailaudit"
# Time to answer an unlock prompt. With nobody there it would wait for ever.
DEADLINE_SECONDS = 120

T = TypeVar("T")


def keyring_entry(account: Account) -> str:
    return f"{account.user}@{account.host}"


def password_for(account: Account) -> str:
    if account.password_command:
        return run_password_command(account.password_command)
    password = read_secret(keyring_entry(account))
    if password is None:
        raise SignInError(
            f"The keyring has no password for {account.user} at {account.host}. "
            f"Store it with `keyring set {SERVICE} {keyring_entry(account)}`, or set password_command."
        )
    return password


def run_password_command(command: str) -> str:
    """The first line of the command's output. Errors quote neither, since both may hold the secret."""
    try:
        done = subprocess.run(command, shell=True, capture_output=True, timeout=DEADLINE_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise SignInError(
            f"password_command gave no answer in {DEADLINE_SECONDS} seconds. Run it yourself to see what it waits for."
        ) from None
    password = done.stdout.decode("utf-8-sig", "replace").partition("\n")[0].removesuffix("\r")
    if done.returncode or not password:
        outcome = f"failed with exit status {done.returncode}" if done.returncode else "printed nothing"
        raise SignInError(f"password_command {outcome}. Run it yourself: its first line must be the password.")
    return password


def read_secret(entry: str) -> str | None:
    import keyring

    return _ask_keyring(lambda: keyring.get_password(SERVICE, entry))


def _ask_keyring(call: Callable[[], T]) -> T:
    answer: Future[T] = Future()

    def ask() -> None:
        try:
            answer.set_result(call())
        except Exception as error:  # each backend has errors of its own
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(DEADLINE_SECONDS)
    except Exception as error:
        raise SignInError(
            f"The keyring is missing or locked ({type(error).__name__}). Unlock it; or, on a machine without one, set "
            "password_command to a command that prints the password. Under systemd, LoadCredential= and "
            "password_command = 'cat \"$CREDENTIALS_DIRECTORY/password\"' do that."
        ) from None
