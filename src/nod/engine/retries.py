"""Whether, and when, a failed request is tried again."""

import random

import anyio

from nod.providers import ModelError, RequestChanged

FIRST_WAIT_SECONDS = 0.5
MAX_WAIT_SECONDS = 60
MAX_REQUEST_CHANGES = 30

_ADVICE = "Prompt again later to go on, or choose another model."


class Retries:
    """The tries at one request."""

    def __init__(self) -> None:
        self._failures = 0
        self._changes = 0
        self._remedied = False

    async def recover(self, error: ModelError) -> None:
        """Return when it is time to try again, or raise `error` if it is not worth it."""
        if isinstance(error, RequestChanged) and self._changes < MAX_REQUEST_CHANGES:
            self._changes += 1
            return None
        if error.remedy and not self._remedied:
            self._remedied = True
            return await error.remedy()
        if not error.retries:
            raise error
        # A stated wait is the least. Were it all, a short one would use the tries up in a moment.
        backoff = FIRST_WAIT_SECONDS * 2**self._failures * random.uniform(0.75, 1)
        wait = max(min(backoff, MAX_WAIT_SECONDS), error.retry_after or 0)
        self._failures += 1
        if self._failures > error.retries or wait > MAX_WAIT_SECONDS:
            raise ModelError(error.code, f"{error.message} {_ADVICE}")
        return await anyio.sleep(wait)
