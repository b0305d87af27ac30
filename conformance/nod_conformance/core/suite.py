"""The parts of a suite: scenarios, audits, and the requirements that they check."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import Offer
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
    about: str
    probes: list[Probe] = field(default_factory=lambda: [Probe("greeting", greet)])
    offer: Offer = field(default_factory=Offer)
    strays: bool = False
    """The agent leaves the protocol here, so the client's conduct decides no verdict."""
    lingers: bool = False
    """What the client does after the turn matters, so it is given its time."""
    compared: bool = False
    """It is judged against what the client does in the control scenario."""


@dataclass(frozen=True)
class Suite:
    requirements: Mapping[str, Requirement]
    scenarios: Mapping[str, Scenario]
    audits: Mapping[str, Audit]
    """By requirement id."""
    spec_url: str
    """The base URL of each requirement's `page`."""
