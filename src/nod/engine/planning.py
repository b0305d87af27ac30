"""Tells the model when planning goes on or off. A message does it, so the opening stays put."""

from dataclasses import dataclass

from nod.engine.session import EngineSession
from nod_protocol import Model
from nod_protocol.record import Entry, Span, TextPart, UserMessage

_ON = (
    "[Planning is on] Change nothing: only reading and searching will run. If the task needs "
    "changes, work out a plan. Pass it to present_plan if you have that tool, or else give it as "
    "your answer."
)
_OFF = "[Planning is off] You may make changes again."


@dataclass
class PlanningTold:
    planning: bool | None = False
    """What the model was last told. None if a summary may have taken that from it."""

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case UserMessage(supersedes=Span()) if self.planning:
                self.planning = None
            case UserMessage(source="context", content=[TextPart(text=text)]):
                self.planning = {_ON: True, _OFF: False}.get(text, self.planning)


def tell_of_planning(session: EngineSession) -> None:
    """Called before each step, in children too."""
    if session.fold(PlanningTold).planning != session.planning:
        session.tell(_ON if session.planning else _OFF)
