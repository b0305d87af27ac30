"""How long a search service that answers 429 wants nod to wait."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

MAX_WAIT_SECONDS = 20
MAX_RETRIES = 3


def seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    """None if the service does not say.

    Brave lists each of its windows, the second and the month. A limit of 0 is no limit.
    """
    limits, left, resets = (
        [int(each) for each in re.findall(r"\d{1,12}", headers.get(f"x-ratelimit-{name}", ""))]
        for name in ("limit", "remaining", "reset")
    )
    windows = zip(limits or [1] * len(left), left, resets, strict=False)
    waits: list[float] = [reset for limit, count, reset in windows if limit and not count]
    after = headers.get("retry-after", "").strip()
    with suppress(ValueError, OverflowError):
        is_number = after.replace(".", "", 1).isdecimal()
        waits.append(
            float(after[:12])
            if is_number
            else parsedate_to_datetime(after).timestamp() - time.time()
        )
    return max(waits, default=None)


def in_words(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} seconds"
