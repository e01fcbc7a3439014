"""When the nightly audit is due. All times are the local wall clock's."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from apscheduler.triggers.cron import CronTrigger

# After a digest, the next night's run waits this long, whatever the clock or the schedule has done meanwhile.
QUIET_AFTER_A_DIGEST = timedelta(hours=4)
# A night further ahead than this was noted under a wrong clock.
CLOCK_ERROR = timedelta(days=2)


def nightly(at: time, zone: tzinfo | None = None) -> CronTrigger:
    """By default at the present offset from UTC, so it is made anew after each run."""
    return CronTrigger(
        hour=at.hour, minute=at.minute, second=at.second, timezone=zone or datetime.now().astimezone().tzinfo
    )


def night_of(now: datetime, at: time) -> date:
    """The date of the latest scheduled run."""
    return now.date() if now.time() >= at else now.date() - timedelta(days=1)


def next_run(now: datetime, at: time, last_night: date | None, last_digest: datetime | None = None) -> datetime:
    """Not after now if it is due. However many runs were missed, one makes up for them."""
    if last_night is None or last_night - night_of(now, at) > CLOCK_ERROR:
        return now
    # UTC stands for the wall clock here, on which no hour is missing or comes twice.
    next_date = datetime.combine(last_night + timedelta(days=1), time(), UTC)
    scheduled = nightly(at, UTC).get_next_fire_time(None, next_date).replace(tzinfo=None)
    return max(scheduled, last_digest + QUIET_AFTER_A_DIGEST) if last_digest and last_digest <= now else scheduled
