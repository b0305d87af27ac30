"""Runs a headless client through the scenarios, several at once."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import anyio

from nod_conformance.clients.headless.launch import ClientUnderTest
from nod_conformance.clients.headless.trial import Limits, TrialSetup, run_scenario
from nod_conformance.clients.suites import load_suite
from nod_conformance.clients.traffic.scenario import DEFAULT_EXAMPLES, run_generated, skip_reason
from nod_conformance.clients.v1.scenarios import GENERATED
from nod_conformance.core.findings import Trial
from nod_conformance.core.grading import RepeatCommand, grade
from nod_conformance.core.suite import Suite
from nod_conformance.reports.gates import Gates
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
    examples: int = DEFAULT_EXAMPLES
    """Generated messages for each kind of update, and each form of each method."""
    seed: int = 0
    expected: Mapping[str, str] = field(default_factory=dict)
    protocol: int = 1
    gates: Gates = field(default_factory=Gates)

    def __post_init__(self) -> None:
        if unknown := ", ".join(id_ for id_ in self.expected if id_ not in self.suite.requirements):
            raise ValueError(f"These expected failures are not requirements: {unknown}.")
        self.suite.select(self.scenarios)
        self.gates.check_protocol(self.protocol)
        if GENERATED in self.scenarios and (reason := skip_reason(self.examples)):
            raise ValueError(reason)

    @property
    def suite(self) -> Suite:
        return load_suite(self.protocol)

    def flags(self, scenario: str | None) -> list[str]:
        """The options of `nod check-client` that repeat this plan, or one scenario of it."""
        flags = [f"--scenario={name}" for name in ([scenario] if scenario else self.scenarios)]
        if self.protocol != 1:
            flags.append(f"--protocol={self.protocol}")
        if self.limits != Limits():
            flags += [f"--timeout={self.limits.timeout:g}", f"--patience={self.limits.patience:g}"]
        if self.seed:
            flags.append(f"--seed={self.seed}")
        if scenario in (None, GENERATED) and self.examples != DEFAULT_EXAMPLES:
            flags.append(f"--examples={self.examples}")
        return flags


async def run_plan(
    client: ClientUnderTest, plan: RunPlan, repeat: RepeatCommand, progress: Progress | None = None
) -> Report:
    scenarios = plan.suite.select(plan.scenarios)
    setup = TrialSetup(plan.suite, client, plan.limits, plan.seed)
    began, waiting = anyio.current_time(), iter(scenarios)
    done: dict[str, list[Trial]] = {}

    async def work() -> None:
        for scenario in waiting:
            if scenario.name == GENERATED:
                trials = await run_generated(setup, plan.examples)
            else:
                trials = await run_scenario(scenario, setup)
            done[scenario.name] = trials
            if progress:
                progress(len(done), len(scenarios), trials)
            if trials[0].error and not any(t.connected for ts in done.values() for t in ts):
                workers.cancel_scope.cancel()  # The client never connects, so stop early.

    async with anyio.create_task_group() as workers:
        for _ in range(plan.jobs or _DEFAULT_JOBS):
            workers.start_soon(work)
    report = grade(
        plan.suite,
        [trial for scenario in scenarios for trial in done.get(scenario.name, ())],
        name=client.name,
        repeat=repeat,
        seconds=anyio.current_time() - began,
        expected=plan.expected,
        is_full_run=not plan.scenarios and not skip_reason(plan.examples),
        seed=setup.seed,
    )
    return plan.gates.apply(report)
