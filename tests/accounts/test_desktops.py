"""What differs between desktops, as far as Linux can show it. tests/windows/run has the rest."""

import errno
import fcntl
import logging
import os
import subprocess
import sys

import keyring
import numpy as np
import pytest
from keyring.backend import KeyringBackend

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account, Config
from mailaudit.errors import SignInError
from mailaudit.server.daemon import account_loop
from mailaudit.server.daemon.timetable import new_scheduler
from mailaudit.sources.auth import secrets
from mailaudit.store.cache import Cache
from support.server import free_port


class SmallVault(KeyringBackend):
    """Windows' limit on an entry, and a fault after so many writes."""

    priority, viable = 1, False

    def __init__(self):
        self.entries, self.writes_left = {}, 1000

    def get_password(self, service, user):
        return self.entries.get((service, user))

    def set_password(self, service, user, text):
        self.writes_left -= 1
        if len(text.encode("utf-16-le")) > 2560 or self.writes_left < 0:
            raise OSError
        self.entries[service, user] = text

    def delete_password(self, service, user):
        del self.entries[service, user]


@pytest.fixture
def vault(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", vault := SmallVault())
    monkeypatch.setattr(secrets, "LONGEST_PART", 640)
    return vault


def test_secrets_of_any_length_replace_each_other_and_leave_nothing(vault):
    for secret in ("a" * 5000, "🔑" * 640, "🔑" * 641, "short", "b" * 1280):
        secrets.write_secret("me", secret)
        assert secrets.read_secret("me") == secret
    assert (secrets.delete_secret("me"), secrets.delete_secret("me"), vault.entries) == (True, False, {})


@pytest.mark.parametrize("writes", range(4))
def test_a_write_that_breaks_off_leaves_the_old_secret(vault, writes):
    secrets.write_secret("me", "old" * 500)
    vault.writes_left = writes
    with pytest.raises(SignInError):
        secrets.write_secret("me", "new" * 500)
    assert secrets.read_secret("me") == "old" * 500


def test_a_keyring_that_starts_late_is_found(real_keyring, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    code = """if True:
        import os
        from mailaudit.sources.auth.secrets import *
        bus = os.environ.pop("DBUS_SESSION_BUS_ADDRESS")
        try:
            read_secret("me")
        except NoKeyringYet:
            os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus
            write_secret("me", "found")
    """
    subprocess.run([sys.executable, "-c", code], check=True)
    assert real_keyring("me") == "found"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_password_in_another_encoding_is_not_tried_on_the_server(tmp_path, encoding):
    (tmp_path / "password").write_text("pässword\r\n", encoding)
    with pytest.raises(SignInError, match="save that as UTF-8"):
        secrets.run_password_command(f"cat {tmp_path}/password")


def test_a_cache_is_saved_where_only_writable_files_can_be_synced(tmp_path, monkeypatch):
    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")

    monkeypatch.setattr(os, "fsync", fsync)
    Cache(tmp_path).save({}, {"a": np.ones(3)})
    assert Cache(tmp_path).load().array("a").sum() == 3


def test_the_daemon_soon_looks_again_for_a_missing_keyring(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    monkeypatch.setattr(account_loop, "log", logging.getLogger("heard"))
    work = Workspace("work", Account(host="localhost", port=free_port(), user="me"), tmp_path)
    account_loop.AccountLoop(work, Config(), new_scheduler()).run_sync()
    assert "the sync failed, and is tried again in 2 s. The keyring is missing" in caplog.text
