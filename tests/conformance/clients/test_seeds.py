"""The seed changes what the agent sends, and not how a sound client is graded."""

import re

import pytest

from examples import reference_client
from nod.acp import spawn
from nod.testing import RecordingClient
from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits, TrialSetup, run_scenario
from nod_conformance.clients.run import RunPlan, run_plan
from nod_conformance.clients.v1.suite import SUITE
from tests.conformance.prompting import prompt

LIMITS = Limits(100, 30)
REFERENCE = FunctionClient(lambda agent, cwd: reference_client.visit([agent], cwd))


def answering(kind):
    """A client with no terminal, which knows no cue and always picks one kind of option."""

    async def visit(agent, cwd):
        async with spawn(RecordingClient(kind), [agent], files=True) as remote:
            await prompt(remote, cwd, "hi")

    return FunctionClient(visit)


async def statuses(client, scenarios, seed=0):
    report = await run_plan(client, RunPlan(scenarios.split(), LIMITS, seed=seed), str)
    return {grade.id: grade.status for grade in report.requirements}


async def test_the_seed_decides_the_ids_and_the_order():
    async def sent(seed):
        setup = TrialSetup(SUITE, REFERENCE, LIMITS, seed)
        (trial,) = await run_scenario(SUITE.scenarios["updates"], setup)
        wire = b"".join(line.raw for line in trial.transcripts[0].lines if line.sender == "agent")
        return list(trial.findings), *(
            re.findall(key + b'":[^,]+', wire) for key in (b'"id', b"toolCallId")
        )

    first = await sent(1)
    assert await sent(1) == first
    assert all(ours != theirs for ours, theirs in zip(first, await sent(2), strict=True))


@pytest.mark.parametrize("kind", ["allow_once", "reject_once"])
async def test_a_client_that_always_picks_one_kind_passes_with_any_seed(kind):
    first, *others = [await statuses(answering(kind), "permissions files", s) for s in range(3)]
    assert others == [first, first]
    assert "fail" not in first.values()
    assert first["permission-choice"] == "pass"
    assert first["permission-denial"] == ("pass" if kind == "reject_once" else "not_exercised")


async def test_what_was_never_really_tried_is_not_exercised():
    found = await statuses(answering("allow_once"), "terminals editor")
    assert found["cancel-request"] == found["fs-write-open-file"] == "not_exercised"
