"""Notices a model that goes round in circles: the same calls, with the same results."""

from collections import Counter
from collections.abc import Sequence

from nod.engine.context import SessionContext
from nod.record.calls import as_repaired
from nod_protocol.record import RequestedCall, ToolResult

MAX_REPEATS = 20
_TOLD_AT = (4, 10, 15)


class Repeats:
    """Of one turn. A new call or a new result is progress, and starts the count again."""

    def __init__(self, session: SessionContext) -> None:
        self._session = session
        self._seen: set[int] = set()
        self._counts: Counter[int] = Counter()

    def must_stop(self, calls: Sequence[RequestedCall], results: Sequence[ToolResult]) -> bool:
        """Take in a step. If it only repeats earlier ones, tell the model, and at last the user."""
        pairs = zip(map(as_repaired, calls), results, strict=True)
        step = {_fingerprint(call, result): call.name for call, result in pairs}
        if not self._seen.issuperset(step):
            self._seen.update(step)
            self._counts.clear()
        self._counts.update(step.keys())
        count, name = max(((self._counts[key], it) for key, it in step.items()), default=(0, ""))
        if count >= MAX_REPEATS:
            self._session.warn(
                f"The turn was stopped: the model made the same call of {name[:100]} {count} "
                "times, with the same result.",
                "Tell it how to go on.",
            )
            return True
        if count in _TOLD_AT:
            self._session.tell(
                f"You have made the same call {count} times, and got the same result. Repeating "
                "it will not help. Do something different, or give your answer."
            )
        return False


def _fingerprint(call: RequestedCall, result: ToolResult) -> int:
    images = tuple(image.data for image in result.images)
    return hash((call.name, call.arguments, result.text, images))
