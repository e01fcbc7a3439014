"""Dates as people type them."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser
from dateutil.relativedelta import relativedelta

from mailaudit.errors import UsageError

_SPANS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}
_AGO = re.compile(r"(\d{1,4}|an?|one|last) ?(d|days?|w|weeks?|m|months?|y|years?)(?: ago)?")
_YEARS = range(1971, 2200)
_NAMED = {"today": "0d", "yesterday": "1d"}
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(?:(\d\d?)日?)?)?)?年?")
# Wherever dots stand between the numbers, the day comes first.
_DOTTED = re.compile(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})")


def start_of(typed: str, now: float) -> float:
    """When the day, month or year begins, by this machine's clock."""
    text, today = (
        " ".join(typed.lower().split()),
        datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0),
    )
    readings: list[datetime] = []
    with suppress(ValueError, OverflowError):
        readings = sorted(date for date in _readings(text[:100], today) if date.year in _YEARS)
    if not readings:
        raise UsageError(f"{typed[:100]!r} is no date. Write it as 2025-03-01, “1 March 2025” or “2 years ago”.")
    if len(readings) > 1:
        meant = " or ".join(f"{date.day} {date:%B %Y}" for date in readings)
        raise UsageError(f"{typed!r} is ambiguous: it could be {meant}. Write it as {readings[0]:%Y-%m-%d}.")
    return readings[0].timestamp()


def _readings(text: str, today: datetime) -> set[datetime]:
    if ago := _AGO.fullmatch(_NAMED.get(text, text)):
        return {today - _SPANS[ago[2][0]] * (int(ago[1]) if ago[1].isdecimal() else 1)}
    if parts := _YEAR_FIRST.fullmatch(text):
        return {datetime(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))}
    if parts := _DOTTED.fullmatch(text):
        return {datetime(int(parts[3]), int(parts[2]), int(parts[1]))}
    if re.match(r"\d{4}", text):
        return {parser.parse(text.upper(), yearfirst=True)}
    # A number, a weekday or a time of day names no month.
    months = {parser.parse(text, default=datetime(2000, month, 1), ignoretz=True).month for month in (1, 7)}
    if len(months) > 1:
        return set()
    return {_the_last_time(text, today, day_first) for day_first in (True, False)}


def _the_last_time(text: str, today: datetime, day_first: bool) -> datetime:
    """A date without a year is not in the future."""
    this_year, last_year = (
        parser.parse(text, default=datetime(year, 1, 1), dayfirst=day_first, ignoretz=True)
        for year in (today.year, today.year - 1)
    )
    return this_year if this_year <= today else last_year
