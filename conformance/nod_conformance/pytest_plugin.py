"""The pytest plugin. Every pytest run loads this module, so it imports the kit only on use."""

import shlex
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from nod_protocol.conformance import Report


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `acp_scenario`, or `acp_v2_scenario`, runs once for each scenario."""
    for fixture, protocol in (("acp_scenario", 1), ("acp_v2_scenario", 2)):
        if fixture in metafunc.fixturenames:
            from nod_conformance.clients.suites import load_suite

            metafunc.parametrize(fixture, list(load_suite(protocol).scenarios))


@pytest.fixture
def check_client(request: pytest.FixtureRequest) -> Callable[..., "Report"]:
    """Grades an ACP client, a function of the agent's path and a folder, and gives the report.

    The test fails when `nod check-client` would, and also on a stale expected failure.
    """

    def check_client(
        client: Callable[[str, str], Any],
        *scenarios: str,
        expected_failures: Mapping[str, str] | Path | None = None,
        timeout: float = 60,
        patience: float = 10,
        protocol: int = 1,
        baseline: Path | str | None = None,
        strict: bool = False,
        seed: int = 0,
    ) -> "Report":
        import anyio

        from nod_conformance.clients.headless.launch import FunctionClient
        from nod_conformance.clients.headless.trial import Limits
        from nod_conformance.clients.run import RunPlan, run_plan
        from nod_conformance.clients.traffic.scenario import DEFAULT_EXAMPLES, skip_reason
        from nod_conformance.reports.expected_failures import read_expected
        from nod_conformance.reports.gates import Gates, read_baseline
        from nod_conformance.reports.terminal import as_text

        expected = expected_failures or {}
        reasons = expected if isinstance(expected, Mapping) else read_expected(Path(expected))
        if scenarios == ("generated",) and (reason := skip_reason(DEFAULT_EXAMPLES)):
            pytest.skip(reason)
        gates = Gates(read_baseline(Path(baseline)) if baseline else None, strict)
        plan = RunPlan(
            scenarios,
            Limits(timeout, patience),
            expected=reasons,
            protocol=protocol,
            seed=seed,
            gates=gates,
        )
        repeat = shlex.join(["pytest", request.node.nodeid])
        run = partial(run_plan, FunctionClient(client), plan, lambda _: repeat)
        with ThreadPoolExecutor() as pool:  # The test may have an event loop of its own.
            report = pool.submit(lambda: anyio.run(run)).result()
        if report.verdict != "pass" or report.stale:
            pytest.fail(as_text(report), pytrace=False)
        return report

    return check_client
