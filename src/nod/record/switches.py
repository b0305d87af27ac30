"""The switches of a root session: planning, the sandbox, and the guards that it demands."""

from dataclasses import dataclass

from nod_protocol import Model
from nod_protocol.record import Entry, OwnGuards, PlanningChoice, SandboxChoice


@dataclass
class Switches:
    planning: bool = False
    sandbox: bool = False
    guards: frozenset[str] = frozenset()

    def apply(self, entry: Entry[Model]) -> None:
        if not entry.kind.startswith("session/"):
            return
        match entry.data:
            case PlanningChoice(on=on):
                self.planning = on
            case SandboxChoice(on=on):
                self.sandbox = on
            case OwnGuards(options=options):
                self.guards = self.guards.union(options)
