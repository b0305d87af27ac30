from nod_conformance.clients.audits.registry import NONCONFORMING_SCENARIOS
from nod_conformance.clients.traffic.scenario import REQUESTS, UPDATES
from nod_conformance.clients.v1.scenarios import SCENARIOS
from nod_conformance.clients.v1.suite import SUITE

REQUIREMENTS, AUDITS = SUITE.requirements, SUITE.audits
PROBES = [(scenario, probe) for scenario in SCENARIOS.values() for probe in scenario.probes]


def test_each_observable_requirement_has_exactly_one_check():
    probes = [probe.name for _, probe in PROBES if probe.name not in ("greeting", "death")]
    observable = [id_ for id_, each in REQUIREMENTS.items() if not each.unobservable]
    assert sorted([*probes, *AUDITS, UPDATES, REQUESTS]) == sorted(observable)


def test_no_probe_that_leaves_the_protocol_can_decide_a_verdict():
    tiers = {
        REQUIREMENTS[p.name].tier
        for s, p in PROBES
        if s.name in NONCONFORMING_SCENARIOS and p.name in REQUIREMENTS
    }
    assert tiers == {"robustness"}
