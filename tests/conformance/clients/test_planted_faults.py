"""The reference client passes everything, and fails each requirement once its fault is planted."""

import pytest

from examples import reference_client
from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits
from nod_conformance.clients.probes import strain
from nod_conformance.clients.run import RunPlan, run_plan
from nod_conformance.clients.suite import REQUIREMENTS
from nod_protocol.acp.v1 import ListSessionsRequest
from tests.conformance.clients.faults import FAULT_PROXY, FAULTS

OBSERVABLE = [each.id for each in REQUIREMENTS.values() if not each.unobservable]

pytestmark = pytest.mark.timeout(600)


def ids(report, status):
    return {grade.id for grade in report.requirements if grade.status == status}


async def test_the_reference_client_exercises_and_passes_every_observable_requirement():
    client = FunctionClient(lambda agent, cwd: reference_client.visit([agent], cwd))
    report = await run_plan(client, RunPlan(limits=Limits(100, 30)), str)
    assert report.verdict == "pass"
    assert ids(report, "pass") == set(OBSERVABLE)


@pytest.mark.parametrize("requirement", OBSERVABLE)
async def test_a_planted_fault_fails_its_requirement_and_no_other(requirement, monkeypatch):
    monkeypatch.setattr(strain, "FLOOD_UPDATES", 500)  # Thirteen faults share its scenario.
    fault = FAULTS[requirement]

    def visit(agent, cwd):
        return reference_client.visit([*FAULT_PROXY, requirement, cwd, agent], cwd)

    limits = Limits(100, 4 if fault.is_slow else 30)
    plan = RunPlan(fault.scenarios, limits)
    report = await run_plan(FunctionClient(visit), plan, lambda scenario: f"again {scenario}")
    (grade,) = (each for each in report.requirements if each.id == requirement)
    assert grade.status == "fail"
    assert grade.wire
    assert grade.repeat == f"again {grade.scenario}"
    assert report.error is None
    if not fault.is_slow:  # With little patience, a busy machine could fail others too.
        assert ids(report, "fail") == {requirement, *fault.also}


async def test_a_client_that_starts_the_list_over_for_ever_is_stopped(monkeypatch):
    async def for_ever(tour, _):
        cursor = None
        while True:
            cursor = (
                await tour.agent.list_sessions(ListSessionsRequest(cursor=cursor))
            ).next_cursor

    monkeypatch.setattr(reference_client.Tour, "come_back", for_ever)
    client = FunctionClient(lambda agent, cwd: reference_client.visit([agent], cwd))
    report = await run_plan(client, RunPlan(["some-capabilities"], Limits(100, 30)), str)
    assert ids(report, "fail") == {"list-stops"}
