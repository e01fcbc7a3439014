"""Passwords, from a command or the keyring."""

import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from mailaudit.errors import SignInError

SERVICE = "mailaudit"
# Time to answer an unlock prompt. With nobody there it would wait for ever.
DEADLINE_SECONDS = 120

_WITHOUT_A_KEYRING = (
    "On a machine without a working one, set password_command to a command that prints the password. Under systemd, "
    "use LoadCredential= and password_command = 'cat \"$CREDENTIALS_DIRECTORY/password\"'."
)

T = TypeVar("T")


def keyring_entry(user: str, host: str) -> str:
    return f"{user}@{host}"


def password_for(user: str, host: str, command: str) -> str:
    if command:
        return run_password_command(command)
    password = read_secret(keyring_entry(user, host))
    if password is None:
        raise SignInError(
            f"The keyring has no password for {user} at {host}. Run `mailaudit setup`, "
            f"or `keyring set {SERVICE} {keyring_entry(user, host)}`, or set password_command."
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


def write_secret(entry: str, secret: str) -> None:
    import keyring

    _ask_keyring(lambda: keyring.set_password(SERVICE, entry, secret))
    # Some backends accept a secret and store nothing.
    if read_secret(entry) != secret:
        raise SignInError(f"The keyring did not keep the secret. {_WITHOUT_A_KEYRING}")


def delete_secret(entry: str) -> bool:
    """Whether there was one."""
    import keyring

    if read_secret(entry) is None:
        return False
    _ask_keyring(lambda: keyring.delete_password(SERVICE, entry))
    return True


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
        raise SignInError(f"The keyring is missing or locked ({type(error).__name__}). {_WITHOUT_A_KEYRING}") from None
