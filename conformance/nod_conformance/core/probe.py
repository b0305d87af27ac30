"""Probes, and the playing of a scenario's probes in a turn."""

import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.findings import Finding
from nod_conformance.core.transcript import CLOSED, Line
from nod_conformance.core.turn import Failure, Gone, Host, Silence, Turn, Unexercised
from nod_protocol.conformance import Status

Steps = Callable[[Turn], Awaitable[None]]


@dataclass(frozen=True)
class Probe:
    """Steps that pass by returning, and raise `Failure` or `Unexercised` otherwise."""

    name: str
    """The id of the requirement that it grades, unless it only acts for an audit to judge."""
    steps: Steps
    needs: str | None = None
    """The client capability without which it does not apply."""
    after: str | None = None
    """An earlier probe that must have passed for this one to mean anything."""


class Probes(list[Probe]):
    """The probes of one scenario, in the order in which they are defined."""

    def __call__(
        self, name: str, *, needs: str | None = None, after: str | None = None
    ) -> Callable[[Steps], Steps]:
        def add(steps: Steps) -> Steps:
            self.append(Probe(name, steps, needs, after))
            return steps

        return add


@contextmanager
def open_turn(agent: ScriptedAgent, prompt: Line, host: Host) -> Iterator[Turn]:
    # Inside the session's folder, because many clients refuse paths outside it.
    cwd = agent.sessions.cwd(str(prompt.params.get("sessionId")))
    with tempfile.TemporaryDirectory(prefix="nod-check-", dir=cwd, ignore_cleanup_errors=True) as f:
        yield Turn(agent, prompt, Path(f), host)


async def play(probes: list[Probe], turn: Turn, findings: dict[str, Finding]) -> bool:
    """Run the probes that have no finding yet, for as long as the client is fit for them.

    False means that it is not: it has gone or is stuck, and the rest need a fresh one. A client
    that goes is blamed only on the first probe that it met, since an earlier one may be the cause.
    """
    is_fresh = True
    for probe in probes:
        if probe.name in findings:
            continue
        if skipped := _skipped(probe, turn, findings):
            findings[probe.name] = skipped
            continue
        if turn.wire.closed:
            return False
        async with turn.cleanup:
            finding, trouble = await _attempt(probe, turn)
        if isinstance(trouble, Gone) and not is_fresh:
            return False
        findings[probe.name], is_fresh = finding, False
        if isinstance(trouble, Gone | Silence):
            return False
    return True


def _skipped(probe: Probe, turn: Turn, findings: dict[str, Finding]) -> Finding | None:
    if probe.needs and not turn.offers(probe.needs):
        return Finding("not_applicable", f"The client does not advertise {probe.needs}.")
    if probe.after and findings[probe.after].status != "pass":
        return Finding("not_exercised", f"It builds on {probe.after}, which did not pass.")
    return None


async def _attempt(probe: Probe, turn: Turn) -> tuple[Finding, BaseException | None]:
    def found(status: Status, why: Exception) -> Finding:
        lines = turn.wire.transcript.lines[turn.evidence_from :] if status == "fail" else []
        closing = turn.wire.transcript.note(CLOSED)  # What came after it never crossed the wire.
        crossed = [line for line in lines if not closing or line.number <= closing.number]
        return Finding(status, str(why), tuple(crossed), turn.wire.scenario)

    turn.begin()
    try:
        await probe.steps(turn)
    except Failure as failure:
        return found("fail", failure), failure
    except Unexercised as reason:
        return found("not_exercised", reason), reason.__cause__
    return Finding("pass", scenario=turn.wire.scenario), None
