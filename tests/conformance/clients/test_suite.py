from nod_conformance.clients.audits import AUDITS
from nod_conformance.clients.scenarios import SCENARIOS
from nod_conformance.clients.suite import REQUIREMENTS
from nod_conformance.clients.traffic.scenario import REQUESTS, UPDATES

PROBES = [(scenario, probe) for scenario in SCENARIOS.values() for probe in scenario.probes]


def test_each_observable_requirement_has_exactly_one_check():
    probes = [probe.name for _, probe in PROBES if probe.name not in ("greeting", "death")]
    observable = [id_ for id_, each in REQUIREMENTS.items() if not each.unobservable]
    assert sorted([*probes, *AUDITS, UPDATES, REQUESTS]) == sorted(observable)


def test_no_probe_that_leaves_the_protocol_can_decide_a_verdict():
    tiers = {
        REQUIREMENTS[p.name].tier for s, p in PROBES if s.breaks_protocol and p.name in REQUIREMENTS
    }
    assert tiers == {"robustness"}
