"""Whether Annoy is installed, and whether that matters. `status` asks here, and starts without NumPy."""

import sys
from importlib.util import find_spec

# Exact search takes the square of the time. For this many messages it takes about twice as long as Annoy.
EXACT_BELOW = 30_000

_INSTALL = "install a C++ compiler and run `pip install annoy` in mailaudit's environment"


def annoy_is_installed() -> bool:
    return find_spec("annoy") is not None


def can_keep_an_index() -> bool:
    """Windows cannot erase a file while it is mapped, and forgetting mail must be able to."""
    return sys.platform != "win32" and annoy_is_installed()


def index_advice(messages: int) -> str:
    """messages: how many are filed."""
    if annoy_is_installed() or messages < EXACT_BELOW:
        return ""
    slower = 2 * messages / EXACT_BELOW
    return (
        f"Annoy is not installed, so neighbours are searched exactly. The findings are as good, but with it that "
        f"step of a full audit would be about {slower:.0f} times as fast. To get it, {_INSTALL}."
    )
