"""Runs a headless client through the scenarios, several at once."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import anyio

from nod_conformance.clients.headless.launch import ClientUnderTest
from nod_conformance.clients.headless.trial import Limits, run_scenario
from nod_conformance.clients.scenarios import GENERATED, select_scenarios
from nod_conformance.clients.suite import SUITE
from nod_conformance.clients.traffic.scenario import TrafficConfig, run_generated
from nod_conformance.core.findings import Trial
from nod_conformance.core.grading import RepeatCommand, grade
from nod_protocol.conformance import Report

Progress = Callable[[int, int, list[Trial]], None]
"""Called with the number of finished scenarios, the total, and the trials of the latest."""

_DEFAULT_JOBS = min(max(4, (os.cpu_count() or 1) + 2), 8)  # Scenarios are idle part of the time.


@dataclass(frozen=True)
class RunPlan:
    """What to run. Raises ValueError if the options are invalid."""

    scenarios: Sequence[str] = ()
    """All of them, if none is named."""
    limits: Limits = field(default_factory=Limits)
    jobs: int | None = None
    traffic: TrafficConfig = field(default_factory=TrafficConfig)
    expected: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := ", ".join(id_ for id_ in self.expected if id_ not in SUITE.requirements):
            raise ValueError(f"These expected failures are not requirements: {unknown}.")
        select_scenarios(self.scenarios)
        if GENERATED in self.scenarios and self.traffic.skip_reason:
            raise ValueError(self.traffic.skip_reason)

    def flags(self, scenario: str | None) -> list[str]:
        """The options of `nod check-client` that repeat this plan, or one scenario of it."""
        flags = [f"--scenario={name}" for name in ([scenario] if scenario else self.scenarios)]
        if self.limits != Limits():
            flags += [f"--timeout={self.limits.timeout:g}", f"--patience={self.limits.patience:g}"]
        if scenario == GENERATED or (not scenario and self.traffic != TrafficConfig()):
            flags += [f"--seed={self.traffic.seed}", f"--examples={self.traffic.examples}"]
        return flags


async def run_plan(
    client: ClientUnderTest, plan: RunPlan, repeat: RepeatCommand, progress: Progress | None = None
) -> Report:
    scenarios = select_scenarios(plan.scenarios)
    began, waiting = anyio.current_time(), iter(scenarios)
    done: dict[str, list[Trial]] = {}

    async def work() -> None:
        for scenario in waiting:
            if scenario.name == GENERATED:
                trials = await run_generated(client, plan.traffic, plan.limits)
            else:
                trials = await run_scenario(scenario, client, plan.limits)
            done[scenario.name] = trials
            if progress:
                progress(len(done), len(scenarios), trials)
            if trials[0].error and not any(t.connected for ts in done.values() for t in ts):
                workers.cancel_scope.cancel()  # The client never connects, so stop early.

    async with anyio.create_task_group() as workers:
        for _ in range(plan.jobs or _DEFAULT_JOBS):
            workers.start_soon(work)
    return grade(
        SUITE,
        [trial for scenario in scenarios for trial in done.get(scenario.name, ())],
        name=client.name,
        repeat=repeat,
        seconds=anyio.current_time() - began,
        expected=plan.expected,
        is_full_run=not plan.scenarios and not plan.traffic.skip_reason,
    )
