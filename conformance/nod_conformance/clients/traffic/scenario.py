"""The scenario of generated traffic."""

import importlib.util
import json
import sys
import tempfile
from dataclasses import dataclass, field, replace

import anyio

from nod_conformance.clients.headless.launch import ClientUnderTest
from nod_conformance.clients.headless.trial import Limits, run_scenario
from nod_conformance.clients.probes.command import Command
from nod_conformance.clients.probes.elicitation import listen
from nod_conformance.clients.probes.terminals import started
from nod_conformance.clients.scenarios import GENERATED, SCENARIOS
from nod_conformance.clients.traffic.cases import UPDATE, Case
from nod_conformance.clients.traffic.sanitize import Surroundings
from nod_conformance.clients.traffic.shrink import smaller
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.probe import Probe
from nod_conformance.core.transcript import dig, number
from nod_conformance.core.turn import Turn, Unexercised
from nod_protocol.acp.v1 import METHODS

UPDATES, REQUESTS = "generated-updates", "generated-requests"


@dataclass(frozen=True)
class Traffic:
    seed: int = 0
    examples: int = 5
    """For each kind of update, and each form of each method."""

    @property
    def obstacle(self) -> str | None:
        if not self.examples:
            return "No examples were asked for."
        if not importlib.util.find_spec("schemathesis"):
            return "Generated traffic needs the schemathesis extra of nod-agent."
        return None

    async def draw(self) -> list[Case]:
        """Raises ValueError if the generator fails."""
        module = [sys.executable, "-m", "nod_conformance.clients.traffic.generator"]
        with tempfile.TemporaryDirectory() as folder:  # Hypothesis leaves files where it runs.
            words = [*module, str(self.seed), str(self.examples)]
            done = await anyio.run_process(words, cwd=folder, check=False)
        if done.returncode:
            raise ValueError(f"schemathesis failed: {done.stderr.decode(errors='replace')[-500:]}")
        return [
            Case(method, params) for method, params in json.loads(done.stdout, parse_float=number)
        ]


@dataclass
class _Batch:
    """Cases that are sent one by one, until the client trips over one."""

    requirement: str
    cases: list[Case]
    latest: Case | None = field(default=None)

    async def send(self, turn: Turn) -> None:
        await turn.control()
        _, url = await listen(turn)
        harmless = Command(turn).path
        harmless.write_text("#!/bin/sh\n")
        for case in (case for case in self.cases if case.suits(turn.offers)):
            terminal = await _terminal(turn) if "terminalId" in json.dumps(case.params) else ""
            request_id = turn.prompt.body["id"]
            world = Surroundings(turn.session_id, request_id, terminal, turn.folder, harmless, url)
            self.latest = case
            turn.begin()
            await _send(turn, case.method, world.tame(case.params))
        if self.latest is None:
            raise Unexercised("The client advertises none of these methods.")


async def _terminal(turn: Turn) -> str:
    command = await started(turn, "echo done")
    return str(command.id)


async def _send(turn: Turn, method: str, params: object) -> None:
    if METHODS[method].result:
        answer = await turn.answer(turn.wire.request(method, params))
        if terminal := dig(answer.result, "terminalId"):
            await turn.answer(turn.start("terminal/release", terminalId=terminal))
    else:
        turn.wire.notify(method, params)
        await turn.sync()
    await turn.sync()


async def run_generated(client: ClientUnderTest, traffic: Traffic, limits: Limits) -> list[Trial]:
    if obstacle := traffic.obstacle:
        findings = dict.fromkeys((UPDATES, REQUESTS), Finding("not_exercised", obstacle))
        return [Trial(GENERATED, findings=findings, ending="was not started")]
    try:
        cases = await traffic.draw()
    except ValueError as error:
        return [Trial(GENERATED, ending="was not started", error=str(error))]
    batches = [
        _Batch(UPDATES, [case for case in cases if case.method == UPDATE]),
        _Batch(REQUESTS, [case for case in cases if case.method != UPDATE]),
    ]
    trials = await _play(client, limits, *batches)
    for trial in trials:
        for batch in batches:
            if (found := trial.findings.get(batch.requirement)) and found.status == "fail":
                trial.findings[batch.requirement] = await _shrink(client, limits, batch, found)
    return trials


async def _play(client: ClientUnderTest, limits: Limits, *batches: _Batch) -> list[Trial]:
    probes = [Probe(batch.requirement, batch.send) for batch in batches]
    return await run_scenario(replace(SCENARIOS[GENERATED], probes=probes), client, limits)


async def _shrink(
    client: ClientUnderTest, limits: Limits, batch: _Batch, found: Finding
) -> Finding:
    """Each round starts the client once, and keeps the smallest step that still trips it."""
    with anyio.move_on_after(limits.timeout):
        while batch.latest and (cases := smaller(batch.latest)):
            batch = _Batch(batch.requirement, cases)
            again = (await _play(client, limits, batch))[-1].findings.get(batch.requirement)
            if again is None or again.status != "fail":
                break
            found = again
    return found
