"""Which tests `--quick` runs: those that need no server, daemon or browser, and learn from no whole mailbox."""

import pytest

from support.memory import MemoryServer

COSTLY_FIXTURES = {"server", "letters", "tidy", "real_keyring", "internet"}

is_on = False


def is_quick(test):
    if test.get_closest_marker("slow"):
        return False
    if test.get_closest_marker("quick"):
        return True
    parameters = test.callspec.params if hasattr(test, "callspec") else {}
    in_memory = {"server"} if isinstance(parameters.get("server"), MemoryServer) else set()
    return not COSTLY_FIXTURES & (set(test.fixturenames) - in_memory)


def leave_out():
    """For whatever starts a server or a daemon without a fixture that says so."""
    if is_on:
        pytest.skip("left out of the quick run")
