"""What a failed request says about itself, without the `mcp` package."""

from typing import TypeVar

E = TypeVar("E", bound=BaseException)


class NotDelivered(Exception):
    """The connection was gone before the server got the request, so it is safe to send again."""


def cause_of(error: BaseException | None, kinds: type[E] | tuple[type[E], ...]) -> E | None:
    """The first exception of these kinds in a chain of causes and groups."""
    while error is not None and not isinstance(error, kinds):
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return error
