"""Computes when a task is due. Times are compared in UTC, since local times repeat and skip."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nod.base.errors import ToolError
from nod_protocol.tools.schedule import Timing

_CLOCK_TOLERANCE = timedelta(minutes=5)  # A clock that is set back by less repeats no run.
_CRON_FIELDS = 5
_CRON_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def utc_now() -> datetime:
    return datetime.now(UTC)


def format_time(moment: datetime, timezone: str) -> str:
    return moment.astimezone(_zone(timezone)).isoformat(timespec="seconds")


def local_timezone(environ: Mapping[str, str]) -> str:
    """The IANA name of the machine's zone; UTC if it has none."""
    setting = environ.get("TZ", "").removeprefix(":") or "/etc/localtime"
    name = (os.path.realpath(setting) if os.path.isabs(setting) else setting).split("zoneinfo/")[-1]
    try:
        return _zone(name).key
    except ToolError:
        return "UTC"


def first_run(timing: Timing, now: datetime) -> str:
    """Raises `ToolError` for a timing that is wrong, or that will never be due."""
    if [timing.cron, timing.every_seconds, timing.at].count(None) != 2:
        raise ToolError("Give exactly one of cron, every_seconds and at.")
    if (due := next_run(timing, now, now)) is None:
        current = format_time(now, timing.timezone)
        raise ToolError(f"That time will never come. It is now {current}; give a later one.")
    return due


def next_run(timing: Timing, due: datetime, now: datetime) -> str | None:
    """The first run after `now`, given that one was `due`. Any between the two are dropped."""
    zone = _zone(timing.timezone)
    if timing.every_seconds is not None:
        step = timedelta(seconds=timing.every_seconds)
        moment: datetime | None = now + step - (now - due.astimezone(UTC)) % step
    elif timing.cron is not None:
        moment = _next_by_cron(timing.cron, zone, now)
    else:
        moment = _parse_time(timing.at or "", zone)
    return format_time(moment, timing.timezone) if moment and moment > now else None


def corrected_next_run(timing: Timing, planned: str, now: datetime) -> str | None:
    """A new next run if `planned` is too far ahead, as after a wrong system clock; else None."""
    due = datetime.fromisoformat(planned)
    latest = None if timing.at else next_run(timing, due, now + _CLOCK_TOLERANCE)
    is_too_late = latest is not None and datetime.fromisoformat(latest) < due
    return next_run(timing, due, now) if is_too_late else None


@lru_cache(maxsize=4096)  # A runner reads every task each second.
def check_timing(timing: Timing, planned: str | None) -> None:
    """Raises `ToolError`, `ValueError` or `ArithmeticError` for saved times that cannot be used."""
    due = datetime.fromisoformat(planned) if planned else utc_now()
    if due.tzinfo is None:
        raise ValueError("next_run has no offset")
    next_run(timing, due, utc_now())


def _next_by_cron(cron: str, zone: ZoneInfo, now: datetime) -> datetime | None:
    from cronsim import CronSim, CronSimError

    expression = _CRON_ALIASES.get(cron.strip(), cron)
    try:
        if len(expression.split()) != _CRON_FIELDS:
            raise CronSimError("Wrong number of fields")
        moments = (each.astimezone(UTC) for each in CronSim(expression, now.astimezone(zone)))
        # When daylight saving repeats an hour, the first match may be in the past.
        return next((moment for moment in moments if moment > now), None)
    except (CronSimError, ValueError) as error:
        raise ToolError(
            f"cron cannot be used: {error}. Give minute, hour, day of month, month and day of "
            "week, such as `30 9 * * 1-5`."
        ) from None


def _parse_time(text: str, zone: ZoneInfo) -> datetime:
    try:
        given = datetime.fromisoformat(text.strip()).replace(microsecond=0)
        return given.replace(tzinfo=given.tzinfo or zone).astimezone(zone).astimezone(UTC)
    except (ValueError, OverflowError):
        now = format_time(utc_now(), zone.key)
        raise ToolError(f"at must be an ISO 8601 date and time. It is now {now}.") from None


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ToolError(
            f"There is no timezone {name[:100]!r}. Give an IANA name, such as Europe/Paris."
        ) from None
