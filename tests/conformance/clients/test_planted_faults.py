"""Each reference client passes everything, and fails each requirement once a fault is planted."""

import random
from collections import Counter
from importlib import import_module

import pytest

from examples import reference_client
from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits
from nod_conformance.clients.probes import strain
from nod_conformance.clients.run import RunPlan, run_plan
from nod_conformance.clients.suites import PROTOCOLS, load_suite
from nod_protocol.acp.v1 import ListSessionsRequest
from tests.conformance.clients.planted import CLIENTS, faults_of, ids, misgraded

WHOLE_FLOOD = strain.FLOOD_UPDATES

pytestmark = pytest.mark.timeout(600)
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


@pytest.fixture(autouse=True)
def small_flood(monkeypatch):
    monkeypatch.setattr(strain, "FLOOD_UPDATES", 200)


def observable(protocol):
    return {id_ for id_, each in load_suite(protocol).requirements.items() if not each.unobservable}


def by_scenario(protocol):
    """The names of the faults. Those that hang come first, so that their waits overlap."""
    groups = {}
    for name, fault in sorted(faults_of(protocol).items(), key=lambda pair: not pair[1].is_slow):
        groups.setdefault(fault.scenarios[0], []).append(name)
    return groups


async def expect_all_passed(protocol, scenarios=()):
    visit = import_module(CLIENTS[protocol]).visit
    plan = RunPlan(scenarios, Limits(100, 30), protocol=protocol)
    report = await run_plan(FunctionClient(lambda agent, cwd: visit([agent], cwd)), plan, str)
    assert (report.verdict, ids(report, "fail")) == ("pass", set())
    return ids(report, "pass")


@each_protocol
async def test_the_reference_client_exercises_and_passes_every_observable_requirement(protocol):
    assert await expect_all_passed(protocol) == observable(protocol)


@each_protocol
def test_each_requirement_has_a_fault_and_each_must_has_three(protocol):
    counts = Counter(name.partition("/")[0] for name in faults_of(protocol))
    assert counts.keys() == observable(protocol)
    requirements = load_suite(protocol).requirements
    assert not [id_ for id_ in counts if requirements[id_].tier == "must" and counts[id_] < 3]


@each_protocol
async def test_a_sample_of_the_faults_fail_their_requirement_and_no_other(protocol):
    faults, draw = faults_of(protocol), random.Random(0)
    quick = [
        [name for name in names if not faults[name].is_slow]
        for scenario, names in by_scenario(protocol).items()
        if scenario != "generated"
    ]
    assert await misgraded(protocol, [draw.choice(names) for names in quick if names]) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "scenario"), [(p, scenario) for p in PROTOCOLS for scenario in by_scenario(p)]
)
async def test_each_planted_fault_fails_its_requirement_and_no_other(protocol, scenario):
    assert await misgraded(protocol, by_scenario(protocol)[scenario]) == {}


@pytest.mark.slow
@each_protocol
async def test_the_reference_client_survives_the_whole_flood(protocol, monkeypatch):
    monkeypatch.setattr(strain, "FLOOD_UPDATES", WHOLE_FLOOD)
    assert "update-flood" in await expect_all_passed(protocol, ["strain"])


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
