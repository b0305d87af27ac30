"""The parts of a suite: scenarios, audits, and the requirements that they check."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import AgentProfile
from nod_conformance.core.transcript import Note
from nod_conformance.core.turn import Failure, Turn
from nod_protocol.conformance import Requirement

CONTROL = "minimal"
"""The scenario that each suite has, and that others are compared with."""

Trials = Sequence[Trial]
Audit = Callable[[Trials], Iterable[Finding]]


async def greet(turn: Turn) -> None:
    turn.say("This is nod's scripted agent.")
    with suppress(Failure):
        await turn.settle()


async def exit_mid_turn(turn: Turn) -> None:
    await greet(turn)
    turn.connection.note(Note.AGENT_EXITED)
    await turn.harness.exit_agent()


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    probes: list[Probe] = field(default_factory=lambda: [Probe("greeting", greet)])
    profile: AgentProfile = field(default_factory=AgentProfile)
    any_order: bool = False
    """The seed decides the order of its probes."""
    waits_after_turn: bool = False
    """The client gets its full patience after the turn, because what it does then is graded."""
    needs_control: bool = False
    """It is graded by comparison with the control scenario, which must run too."""


@dataclass(frozen=True)
class Suite:
    """All that the kit needs to grade the clients of one protocol version."""

    protocol: int
    agent: type[ScriptedAgent]
    turn: type[Turn]
    requirements: Mapping[str, Requirement]
    scenarios: Mapping[str, Scenario]
    audits: Mapping[str, Audit]
    """By requirement id."""
    guided_turns: tuple[str, ...]
    """The scenarios that the guided mode runs on its first connection, in order."""
    guided_handshakes: Mapping[str, str]
    """Those that need a restart of the agent, each with what the user is asked to try."""

    def select(self, names: Sequence[str]) -> list[Scenario]:
        """The named scenarios, with the control if one of them needs it. No names means all."""
        if unknown := [name for name in names if name not in self.scenarios]:
            known = ", ".join(self.scenarios)
            raise ValueError(f"There is no scenario {unknown[0]!r}. Choose from {known}.")
        wanted = set(names or self.scenarios)
        if any(self.scenarios[name].needs_control for name in wanted):
            wanted.add(CONTROL)
        return [scenario for name, scenario in self.scenarios.items() if name in wanted]


def read_requirements(
    folder: Path, earlier: Mapping[str, Requirement] | None = None
) -> dict[str, Requirement]:
    """The requirements in a folder's TOML files, by id. One in `earlier` gives the defaults."""
    defaults = {id_: each.model_dump() for id_, each in (earlier or {}).items()}
    return {
        id_: Requirement(**defaults.get(id_, {"id": id_}) | fields)
        for file in sorted(folder.glob("*.toml"))
        for id_, fields in tomllib.loads(file.read_text("utf-8")).items()
    }
