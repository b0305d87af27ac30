"""The pytest plugin. Every pytest run loads this module, so it imports the kit only on use."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from nod_protocol.conformance import Report


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `acp_scenario` runs once for each scenario."""
    if "acp_scenario" in metafunc.fixturenames:
        from nod_conformance.clients.scenarios import SCENARIOS

        metafunc.parametrize("acp_scenario", list(SCENARIOS))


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
    ) -> "Report":
        from nod_conformance.reports.terminal import as_text

        repeat = shlex.join(["pytest", request.node.nodeid])
        report = _check(client, scenarios, expected_failures or {}, timeout, patience, repeat)
        if report.verdict != "pass" or report.stale:
            pytest.fail(as_text(report), pytrace=False)
        return report

    return check_client


def _check(
    client: Callable[[str, str], Any],
    scenarios: Sequence[str],
    expected: Mapping[str, str] | Path,
    timeout: float,
    patience: float,
    repeat: str,
) -> "Report":
    import anyio

    from nod_conformance.clients.headless.launch import FunctionClient
    from nod_conformance.clients.headless.trial import Limits
    from nod_conformance.clients.run import Plan, check
    from nod_conformance.clients.traffic.scenario import Traffic
    from nod_conformance.reports.expected_failures import read_expected

    reasons = expected if isinstance(expected, Mapping) else read_expected(Path(expected))
    if list(scenarios) == ["generated"] and (obstacle := Traffic().obstacle):
        pytest.skip(obstacle)
    plan = Plan(scenarios, Limits(timeout, patience), expected=reasons)

    def run() -> "Report":
        return anyio.run(check, FunctionClient(client), plan, lambda _: repeat)

    with ThreadPoolExecutor() as pool:  # The test may have an event loop of its own.
        return pool.submit(run).result()
