"""The parts of a suite: scenarios, audits, and the requirements that they check."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import AgentProfile
from nod_conformance.core.turn import Failure, Turn
from nod_protocol.conformance import Requirement

Trials = Sequence[Trial]
Audit = Callable[[Trials], Iterable[Finding]]


async def greet(turn: Turn) -> None:
    turn.say("This is nod's scripted agent.")
    with suppress(Failure):
        await turn.sync()
        await turn.sync()


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    probes: list[Probe] = field(default_factory=lambda: [Probe("greeting", greet)])
    profile: AgentProfile = field(default_factory=AgentProfile)
    breaks_protocol: bool = False
    """The agent violates the protocol here, so the client's reaction cannot fail the verdict."""
    waits_after_turn: bool = False
    """The client gets its full patience after the turn, because what it does then is graded."""
    needs_control: bool = False
    """It is graded by comparison with the control scenario, which must run too."""


@dataclass(frozen=True)
class Suite:
    requirements: Mapping[str, Requirement]
    scenarios: Mapping[str, Scenario]
    audits: Mapping[str, Audit]
    """By requirement id."""
    spec_url: str
    """The base URL of each requirement's `page`."""
