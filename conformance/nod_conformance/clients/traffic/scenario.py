"""The `generated` scenario: sends generated messages, and shrinks the one that fails."""

import importlib.util
import json
import sys
from dataclasses import dataclass, replace

import anyio

from nod_conformance.clients.headless.trial import TrialSetup, run_scenario
from nod_conformance.clients.probes.elicitation import local_url
from nod_conformance.clients.traffic.cases import UPDATE, Case
from nod_conformance.clients.traffic.sanitize import Sanitizer
from nod_conformance.clients.traffic.shrink import shrink_candidates
from nod_conformance.clients.v1.probes.command import Command
from nod_conformance.clients.v1.probes.terminals import start_command
from nod_conformance.clients.v1.scenarios import GENERATED
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.folders import temporary_folder
from nod_conformance.core.probe import Probe
from nod_conformance.core.transcript import dig, parse_number
from nod_conformance.core.turn import NotExercised, Turn

UPDATES, REQUESTS = "generated-updates", "generated-requests"
DEFAULT_EXAMPLES = 5


def skip_reason(examples: int) -> str | None:
    if not examples:
        return "No examples were asked for."
    if not importlib.util.find_spec("schemathesis"):
        return "Generated traffic needs the schemathesis extra of nod-agent."
    return None


async def generate(seed: int, examples: int, protocol: int) -> list[Case]:
    """Raises ValueError if the generator fails."""
    module = [sys.executable, "-m", "nod_conformance.clients.traffic.generator"]
    with temporary_folder() as folder:  # Hypothesis leaves files where it runs.
        argv = [*module, str(seed), str(examples), str(protocol)]
        done = await anyio.run_process(argv, cwd=folder, check=False)
    if done.returncode:
        raise ValueError(f"schemathesis failed: {done.stderr.decode(errors='replace')[-500:]}")
    pairs = json.loads(done.stdout, parse_float=parse_number)
    return [Case(method, params, protocol) for method, params in pairs]


@dataclass
class _Batch:
    """Cases that are sent one by one, until one crashes or hangs the client."""

    requirement: str
    cases: list[Case]
    last_sent: Case | None = None

    async def send(self, turn: Turn) -> None:
        await turn.require_responsive()
        _, url = await local_url(turn)
        harmless = Command(turn).path
        harmless.write_text("#!/bin/sh\n")
        for case in (case for case in self.cases if case.is_supported(turn.supports)):
            terminal = ""
            if case.protocol == 1 and "terminalId" in json.dumps(case.params):
                terminal = str((await start_command(turn, "echo done")).id)
            request_id = turn.prompt.body["id"]
            sanitizer = Sanitizer(turn.session_id, request_id, terminal, turn.folder, harmless, url)
            self.last_sent = case
            turn.start_evidence()
            await _send(turn, case.method, sanitizer.sanitize(case.params))
        if self.last_sent is None:
            raise NotExercised("The client advertises none of these methods.")


async def _send(turn: Turn, method: str, params: object) -> None:
    if turn.transcript.methods[method].result:
        answer = await turn.response(turn.connection.request(method, params))
        if terminal := dig(answer.result, "terminalId"):
            await turn.send("terminal/release", terminalId=terminal)
    else:
        turn.connection.notify(method, params)
        await turn.sync()
    await turn.sync()


async def run_generated(setup: TrialSetup, examples: int) -> list[Trial]:
    if reason := skip_reason(examples):
        findings = dict.fromkeys((UPDATES, REQUESTS), Finding("not_exercised", reason))
        return [Trial(GENERATED, findings=findings, ending="was not started")]
    try:
        cases = await generate(setup.seed, examples, setup.suite.protocol)
    except ValueError as error:
        return [Trial(GENERATED, ending="was not started", error=str(error))]
    batches = [
        _Batch(UPDATES, [case for case in cases if case.method == UPDATE]),
        _Batch(REQUESTS, [case for case in cases if case.method != UPDATE]),
    ]
    trials = await _run_batches(setup, *batches)
    for trial in trials:
        for batch in batches:
            if (found := trial.findings.get(batch.requirement)) and found.status == "fail":
                trial.findings[batch.requirement] = await _shrink(setup, batch, found)
    return trials


async def _run_batches(setup: TrialSetup, *batches: _Batch) -> list[Trial]:
    probes = [Probe(batch.requirement, batch.send) for batch in batches]
    return await run_scenario(replace(setup.suite.scenarios[GENERATED], probes=probes), setup)


async def _shrink(setup: TrialSetup, batch: _Batch, fail: Finding) -> Finding:
    """Each round starts the client once, and keeps the smallest candidate that still fails."""
    with anyio.move_on_after(setup.limits.timeout):
        while batch.last_sent and (cases := shrink_candidates(batch.last_sent)):
            batch = _Batch(batch.requirement, cases)
            again = (await _run_batches(setup, batch))[-1].findings.get(batch.requirement)
            if again is None or again.status != "fail":
                break
            fail = again
    return fail
