"""Detects a model that is stuck in a loop: the same calls, with the same results."""

from collections import Counter
from datetime import datetime

from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod.record.calls import as_repaired
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    Entry,
    RequestedCall,
    StepEnd,
    ToolResult,
    TurnStart,
)

MAX_REPEATS = 20
_TOLD_AT = (4, 10, 15)
_WAIT_SECONDS = 60
"""A call that takes this long is waiting, as for a silent job, and may be made again."""


class Repeats:
    """A fold of the latest turn. A new call or a new result starts the count again."""

    def __init__(self) -> None:
        self.count, self.name = 0, ""
        """Of the last step's most repeated call."""
        self._calls: dict[str, RequestedCall] = {}
        self._asked_at = ""
        self._step: dict[int, str] = {}
        self._seen: set[int] = set()
        self._counts: Counter[int] = Counter()

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case AssistantMessage(calls=calls):
                self._calls = {call.id: as_repaired(call) for call in calls}
                self._asked_at = entry.time
            case ToolResult() if _seconds(self._asked_at, entry.time) >= _WAIT_SECONDS:
                pass
            case ToolResult() as result if call := self._calls.get(result.call_id):
                images = tuple(image.data for image in result.images)
                self._step[hash((call.name, call.arguments, result.text, images))] = call.name
            case StepEnd():
                self._end_step()
            case TurnStart():
                self._seen, self.count = set(), 0

    def _end_step(self) -> None:
        step, self._step = self._step, {}
        if not self._seen.issuperset(step):
            self._seen.update(step)
            self._counts.clear()
        self._counts.update(step.keys())
        counted = ((self._counts[key], name) for key, name in step.items())
        self.count, self.name = max(counted, default=(0, ""))


def _seconds(start: str, end: str) -> float:
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start or end)).total_seconds()


def warn_of_repeats(session: EngineSession) -> None:
    """After a step that only repeats earlier ones, tell the model, and at last the user."""
    repeats = session.record.fold(Repeats, first=session.fold(TurnProgress).turn_seq)
    if repeats.count >= MAX_REPEATS:
        session.warn(
            f"The turn was stopped: the model made the same call of {repeats.name[:100]} "
            f"{repeats.count} times, with the same result.",
            "Tell it how to go on.",
        )
    elif repeats.count in _TOLD_AT:
        session.tell(
            f"You have made the same call {repeats.count} times, and got the same result. "
            "Repeating it will not help. Do something different, or give your answer."
        )
