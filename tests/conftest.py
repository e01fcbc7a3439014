import subprocess
import sys
from dataclasses import replace
from functools import lru_cache
from unittest.mock import patch

import hypothesis
import pytest

from mailaudit.demo.mailbox import OWNER, generate
from mailaudit.mail import reader
from support import quick
from support.bank import BANK, statement
from support.clock import MovableClock
from support.command import Installation, handing_in
from support.dovecot import Dovecot
from support.internet import imitated_internet
from support.mail import write_maildirs
from support.memory import MemoryMailbox, MemoryServer
from support.proxy import Proxy
from support.running import configurer

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--examples", type=int, default=8, help="How many stories each state machine tells.")
    parser.addoption("--quick", action="store_true", help="Only the tests that need no other program, and are fast.")


def pytest_configure(config):
    quick.is_on = config.getoption("--quick")
    Installation.forks_daemons = True


def pytest_ignore_collect(collection_path):
    return (quick.is_on and collection_path.name == "addon") or None


def pytest_collection_modifyitems(config, items):
    if quick.is_on:
        config.hook.pytest_deselected(items=[test for test in items if not quick.is_quick(test)])
        items[:] = filter(quick.is_quick, items)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("in_memory") and "server" in metafunc.fixturenames:
        metafunc.parametrize("server", [MemoryServer()], ids=["memory"])


@pytest.fixture
def examples(request):
    return request.config.getoption("--examples")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the developer's configuration, state, keyring or Thunderbird, or looks a server up outside."""
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("MAILAUDIT_TRACEBACK", "1")
    monkeypatch.setenv("MAILAUDIT_LOOKUP", "0")


@pytest.fixture(scope="session", autouse=True)
def demo_letters_are_read_once():
    """Hundreds of tests sync the same letters. Reading depends on the bytes alone, and its result is frozen."""
    read, owner = reader.read_message, OWNER.encode()
    remembered = lru_cache(5000)(read)
    with patch.object(reader, "read_message", lambda raw: (remembered if owner in raw[:400] else read)(raw)):
        yield


@pytest.fixture(scope="session")
def letters():
    return generate()


@pytest.fixture(scope="session")
def server():
    with Dovecot() as running:
        yield running


@pytest.fixture
def clock():
    """The clock of every command that runs in this process."""
    clock = MovableClock()
    with handing_in(lambda work: replace(work, clock=clock)):
        yield clock


@pytest.fixture
def memory(clock):
    """A mailbox in memory. Commands in this process reach it through an account made by its `section()`."""
    mailbox = MemoryMailbox(clock)
    with handing_in(mailbox.plugged_into):
        yield mailbox


@pytest.fixture
def user(request, server):
    return request.getfixturevalue("memory") if isinstance(server, MemoryServer) else server.new_user()


@pytest.fixture
def proxy(user):
    with Proxy(user.server) as running:
        yield running


@pytest.fixture
def configure(tmp_path):
    return configurer(tmp_path)


@pytest.fixture
def remote(request, configure, user, tmp_path):
    """mailaudit, set up for the user's account. A server is reached through the proxy."""
    if isinstance(user, MemoryMailbox):
        return configure(user.section())
    return configure(user.section(tmp_path, port=request.getfixturevalue("proxy").port))


@pytest.fixture
def mail(tmp_path):
    (tmp_path / "mail").mkdir()
    return tmp_path / "mail"


@pytest.fixture
def local(tmp_path, mail):
    """mailaudit, set up for the directory `mail`."""
    return Installation(tmp_path / "state", "--mailbox", mail)


@pytest.fixture
def files(mail, letters):
    """The demo's letters, written into `mail`: their paths by Message-ID."""
    return write_maildirs(mail, letters)


@pytest.fixture
def audited(remote, user, letters):
    """The findings of the demo's letters on the server."""
    user.add_letters(letters)
    return remote.rows("audit")


@pytest.fixture(scope="session")
def tidy(letters):
    return [letter for letter in letters if letter.fault == "ok" and letter.folder != "INBOX"]


@pytest.fixture
def filed(user, tidy):
    """On the server, folders without a fault, and among them the bank's."""
    user.add_letters(tidy)
    user.add(BANK, *map(statement, range(30)))


@pytest.fixture
def internet(monkeypatch, tmp_path):
    with imitated_internet(monkeypatch, tmp_path) as imitation:
        yield imitation


@pytest.fixture
def real_keyring(tmp_path, monkeypatch):
    """A Secret Service for the processes that the test starts. Yields a function that reads an entry."""
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "runtime").mkdir(mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "runtime"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
    script = (
        "printf pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null; echo $DBUS_SESSION_BUS_ADDRESS; cat"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["dbus-run-session", "sh", "-c", script], text=True, **pipes) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.stdout.readline().strip())
        read = [sys.executable, "-m", "keyring", "get", "mailaudit"]
        yield lambda entry: subprocess.run([*read, entry], capture_output=True, text=True).stdout.strip()
