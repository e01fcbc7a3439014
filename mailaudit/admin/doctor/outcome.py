"""What a check finds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from mailaudit.errors import describe_error

REINSTALL = "Install mailaudit again, in a new virtual environment."
NEEDS_THE_CONFIGURATION = "It needs the configuration."


@dataclass(frozen=True)
class CheckResult:
    check: str
    result: Literal["ok", "note", "problem", "skipped"]
    detail: str
    remedy: str = ""


def told(check: str, result: Literal["note", "problem"], message: str) -> CheckResult:
    """From a message that says what is wrong in its first sentence, and then what to do."""
    # A full stop within the quoted words of a server ends no sentence of ours.
    first = re.match(r"""(?s)(?:"[^"]*"|[^"])*?\.\s+(?=[A-Z`])""", message)
    detail, remedy = (first[0].strip(), message[first.end() :]) if first else (message, "")
    return CheckResult(check, result, detail, remedy or "Mend that, and run `mailaudit doctor` again.")


def failed(check: str, error: Exception) -> CheckResult:
    if isinstance(error, ImportError):
        return CheckResult(check, "problem", f"The module {error.name or 'of a library'} cannot be loaded.", REINSTALL)
    return told(check, "problem", describe_error(error))


def guarded(check: str, outcomes: Iterable[CheckResult]) -> Iterator[CheckResult]:
    """A check that breaks does not stop the others."""
    try:
        yield from outcomes
    except Exception as error:
        yield failed(check, error)


class Check(TypedDict):
    check: str
    account: str | None
    result: Literal["ok", "note", "problem", "skipped"]
    detail: str
    remedy: str
