"""Passwords, from a command, a file or the keyring."""

import codecs
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, TypeVar

from mailaudit.errors import SignInError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "mailaudit"
# Time to answer an unlock prompt. With nobody there it would wait for ever.
DEADLINE_SECONDS = 120
# Windows keeps 2,560 bytes of UTF-16 in an entry, and Microsoft's tokens are longer.
LONGEST_PART = 640 if sys.platform == "win32" else sys.maxsize
# On macOS, keyring replaces an entry by deleting it and adding another. Meanwhile a spare one stands in.
NEEDS_A_SPARE = sys.platform == "darwin"
_SPARE = f"{SERVICE}/spare"
_IN_PARTS = re.compile(r"mailaudit keeps this in (\d{1,3}) parts, named (\w{8})")

_WITHOUT_A_KEYRING = (
    "On a machine without a working one, set password_command to a command that prints the password. Under systemd, "
    "use LoadCredential= and password_command = 'cat \"$CREDENTIALS_DIRECTORY/password\"'."
)

T = TypeVar("T")

# On Windows, writing one entry also rewrites another.
_keyring_lock = threading.RLock() if sys.platform == "win32" else nullcontext()


class KeyringFailed(SignInError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{cause} {_WITHOUT_A_KEYRING}")


class NoKeyringYet(KeyringFailed):
    """None is running. At the start of a session, one may be about to."""


def keyring_entry(user: str, host: str) -> str:
    return f"{user}@{host}"


def password_for(user: str, host: str, command: str, file: Path | None = None) -> str:
    if command:
        return run_password_command(command)
    if file:
        return _first_line(file)
    password = read_secret(keyring_entry(user, host))
    if password is None:
        raise SignInError(
            f"The keyring has no password for {user} at {host}. Run `mailaudit setup`, "
            f"or `keyring set {SERVICE} {keyring_entry(user, host)}`, or set password_command."
        )
    return password


def _first_line(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as lines:
            if password := lines.readline(1 << 16).removesuffix("\n"):
                return password
        why = "its first line is empty"
    except (OSError, UnicodeDecodeError) as error:
        why = getattr(error, "strerror", "it is not UTF-8")
    raise SignInError(f"Cannot read the password in {file}: {why}. Mend that file, or sign in again.")


def run_password_command(command: str) -> str:
    """The first line of the command's output. Errors quote neither, since both may hold the secret."""
    # Not subprocess.run: on Windows it outstays its timeout for as long as a child of the shell lives.
    shell = subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        line = shell.communicate(timeout=DEADLINE_SECONDS)[0].partition(b"\n")[0].removesuffix(b"\r")
    except subprocess.TimeoutExpired:
        shell.kill()
        shell.wait()
        raise SignInError(
            f"password_command gave no answer in {DEADLINE_SECONDS} seconds. Run it yourself to see what it waits for."
        ) from None
    if shell.returncode or not line.removeprefix(codecs.BOM_UTF8):
        outcome = f"failed with exit status {shell.returncode}" if shell.returncode else "printed nothing"
        raise SignInError(f"password_command {outcome}. Run it yourself: its first line must be the password.")
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SignInError(
            "password_command printed something that is not UTF-8. If it reads a file, save that as UTF-8."
        ) from None


def read_secret(entry: str) -> str | None:
    with _keyring_lock:
        head = _get(SERVICE, entry)
        if head is None and NEEDS_A_SPARE:
            # Another process may finish its writing between two of these.
            head = _get(_SPARE, entry) or _get(SERVICE, entry)
        if not (services := _parts(entry, head)):
            return head
        parts = [_get(service, entry) for service in services]
    return None if None in parts else "".join(map(str, parts))


def write_secret(entry: str, secret: str) -> None:
    """The old one stays whole until the new one is."""
    with _keyring_lock:
        old, head = _get(SERVICE, entry), secret
        if len(secret) > LONGEST_PART:
            parts = [secret[start : start + LONGEST_PART] for start in range(0, len(secret), LONGEST_PART)]
            head = f"mailaudit keeps this in {len(parts)} parts, named {token_hex(4)}"
            for service, part in zip(_parts(entry, head), parts, strict=True):
                _set(service, entry, part)
        if NEEDS_A_SPARE and old is not None:
            _set(_SPARE, entry, head)
        _set(SERVICE, entry, head)
        for service in [*_parts(entry, old), *[_SPARE] * NEEDS_A_SPARE]:
            _delete(service, entry)
        # Some backends accept a secret and store nothing.
        if read_secret(entry) != secret:
            raise KeyringFailed("The keyring did not keep the secret.")


def delete_secret(entry: str) -> bool:
    """Whether there was one."""
    with _keyring_lock:
        head = _get(SERVICE, entry)
        if head is None and NEEDS_A_SPARE:
            head = _get(_SPARE, entry)
        for service in [*_parts(entry, head), *[_SPARE] * NEEDS_A_SPARE, SERVICE] if head is not None else []:
            _delete(service, entry)
    return head is not None


def _parts(entry: str, head: str | None) -> list[str]:
    """The services under which the parts of a long secret are."""
    found = _IN_PARTS.fullmatch(head or "")
    return [f"{SERVICE}/{entry}/{found[2]}/{number}" for number in range(int(found[1]))] if found else []


def _get(service: str, entry: str) -> str | None:
    return _ask_keyring(lambda keyring: keyring.get_password(service, entry))


def _set(service: str, entry: str, text: str) -> None:
    _ask_keyring(lambda keyring: keyring.set_password(service, entry, text))


def _delete(service: str, entry: str) -> None:
    if _get(service, entry) is not None:
        _ask_keyring(lambda keyring: keyring.delete_password(service, entry))


def _keyring() -> "KeyringBackend":
    import keyring  # noqa: PLC0415 (only without a password command)
    from keyring.backends import fail  # noqa: PLC0415 (only without a password command)

    # The library looks for a keyring once, but one may have started since.
    if isinstance(keyring.get_keyring(), fail.Keyring):
        with suppress(KeyError):
            keyring.backend.get_all_keyring.reset()
        keyring.core.init_backend()
    return keyring.get_keyring()


def _ask_keyring(call: Callable[["KeyringBackend"], T]) -> T:
    from keyring.errors import NoKeyringError  # noqa: PLC0415 (only without a password command)

    answer: Future[T] = Future()

    def ask() -> None:
        try:
            answer.set_result(call(_keyring()))
        except Exception as error:  # each backend has errors of its own
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(DEADLINE_SECONDS)
    except Exception as error:
        if isinstance(error, NoKeyringError):
            raise NoKeyringYet("The keyring is missing: no program that keeps passwords is running.") from None
        raise KeyringFailed(f"The keyring is missing or locked ({type(error).__name__}).") from None
