"""Probes, and running those of a scenario in one turn."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.findings import Finding
from nod_conformance.core.folders import temporary_folder
from nod_conformance.core.transcript import Line, Note
from nod_conformance.core.turn import Disconnected, Failure, Harness, NoResponse, NotExercised, Turn
from nod_conformance.core.variation import Variation
from nod_protocol.conformance import Status

ProbeFunction = Callable[[Turn], Awaitable[None]]


@dataclass(frozen=True)
class Probe:
    """An active check. It passes by returning, or raises `Failure` or `NotExercised`."""

    name: str
    """The id of the requirement that it grades, unless it only makes traffic for an audit."""
    run: ProbeFunction
    needs: str | None = None
    """The client capability that it requires."""
    after: str | None = None
    """An earlier probe that must have passed."""


class Probes(list[Probe]):
    """The probes of one scenario, in order. Call it as a decorator to add one."""

    def __call__(
        self, name: str, *, needs: str | None = None, after: str | None = None
    ) -> Callable[[ProbeFunction], ProbeFunction]:
        def add(run: ProbeFunction) -> ProbeFunction:
            self.append(Probe(name, run, needs, after))
            return run

        return add


def shuffle_probes(probes: list[Probe], vary: Variation) -> list[Probe]:
    """The probes in a random order in which each still follows the one that it builds on."""
    by_name = {probe.name: probe for probe in probes}

    def chain(probe: Probe) -> list[Probe]:
        return [*(chain(by_name[probe.after]) if probe.after else ()), probe]

    return list(dict.fromkeys(each for probe in vary.shuffled(probes) for each in chain(probe)))


@contextmanager
def open_turn(
    kind: type[Turn], agent: ScriptedAgent, prompt: Line, harness: Harness
) -> Iterator[Turn]:
    # Inside the session's folder, because many clients refuse paths outside it.
    with temporary_folder("nod-check-", agent.sessions.cwd(prompt.session_id)) as folder:
        yield kind(agent, prompt, folder, harness)


async def run_probes(probes: list[Probe], turn: Turn, findings: dict[str, Finding]) -> bool:
    """Run the probes that have no finding yet. Returns False if the client disconnects or hangs.

    The rest then need a new start of the client. A disconnect fails only the first probe of a turn:
    during a later one, an earlier probe may be the cause, so the later one is run again.
    """
    is_first = True
    for probe in probes:
        if probe.name in findings:
            continue
        if skipped := _skip_finding(probe, turn, findings):
            findings[probe.name] = skipped
            continue
        if turn.connection.closed:
            return False
        await turn.vary.pause()
        async with turn.cleanup:
            finding, cause = await _run_probe(probe, turn)
        if isinstance(cause, Disconnected) and not is_first:
            return False
        findings[probe.name], is_first = finding, False
        if isinstance(cause, Disconnected | NoResponse):
            return False
    return True


def _skip_finding(probe: Probe, turn: Turn, findings: dict[str, Finding]) -> Finding | None:
    if probe.needs and not turn.supports(probe.needs):
        return Finding("not_applicable", f"The client does not advertise {probe.needs}.")
    if probe.after and findings[probe.after].status != "pass":
        return Finding("not_exercised", f"It builds on {probe.after}, which did not pass.")
    return None


async def _run_probe(probe: Probe, turn: Turn) -> tuple[Finding, BaseException | None]:
    def found(status: Status, why: Exception) -> Finding:
        lines = turn.transcript.lines[turn.evidence_from :] if status == "fail" else []
        closing = turn.transcript.find_note(Note.CLOSED)  # Later lines were never sent.
        sent = [line for line in lines if not closing or line.number <= closing.number]
        return Finding(status, str(why), tuple(sent), turn.connection.scenario)

    turn.start_evidence()
    try:
        await probe.run(turn)
    except Failure as failure:
        return found("fail", failure), failure
    except NotExercised as reason:
        return found("not_exercised", reason), reason.__cause__
    return Finding("pass", scenario=turn.connection.scenario), None
