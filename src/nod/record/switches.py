"""The switches of a root session: planning and the sandbox."""

from dataclasses import dataclass

from nod_protocol import Model
from nod_protocol.record import Entry, PlanningChoice, SandboxChoice


@dataclass
class Switches:
    planning: bool = False
    sandbox: bool = False

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case PlanningChoice(on=on):
                self.planning = on
            case SandboxChoice(on=on):
                self.sandbox = on
