"""Text from mail, made safe to show."""

import re
from datetime import datetime

# Control characters, and the marks that reverse the text around them.
_ACTIVE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Keeps line breaks and tabs."""
    return _ACTIVE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def day(timestamp: float | None) -> str:
    return "" if timestamp is None else f"{datetime.fromtimestamp(timestamp):%Y-%m-%d}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def confidence(probability: float | None) -> str:
    """Never 100%, which no model has earned."""
    return percent(min(probability or 0, 0.99))


def moment(timestamp: float | None) -> str:
    return "never" if timestamp is None else f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def as_percent(share: float | None) -> str:
    """100% only if there was no miss."""
    return percent(0.99 if share and 0.99 < share < 1 else share)
