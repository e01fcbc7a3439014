"""The files that setup keeps beside the configuration: certificates that the owner trusts, and passwords."""

import hashlib
import ssl
from pathlib import Path

from mailaudit.admin.config_file import write_whole
from mailaudit.config import Account, Config

_PASSWORDS = "passwords"


def keep_certificate(config_file: Path, certificate: bytes) -> str:
    """Returns the setting for it."""
    name = f"certificates/{hashlib.sha256(certificate).hexdigest()[:32]}.pem"
    write_whole(config_file.parent / name, ssl.DER_cert_to_PEM_cert(certificate))
    return name


def keep_password(config_file: Path, account: Account, password: str) -> str:
    """Returns the setting for it."""
    name = f"{_PASSWORDS}/{hashlib.sha256(repr(account.source).encode()).hexdigest()[:32]}"
    write_whole(config_file.parent / name, f"{password}\n")
    return name


def drop_unused_password(config_file: Path, before: Account | None, now: Config) -> None:
    file = before and before.password_file
    is_used = any(account.password_file == file for account in now.accounts.values())
    if file and is_own_password_file(file, config_file) and not is_used:
        file.unlink(missing_ok=True)


def is_own_password_file(file: Path, config_file: Path) -> bool:
    is_hash = len(file.name) == 32 and set(file.name) <= set("0123456789abcdef")
    return is_hash and file.parent == config_file.absolute().parent / _PASSWORDS
