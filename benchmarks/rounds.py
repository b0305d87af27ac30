"""Let the agents take turns at each workload, so that a change in load falls on all alike."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing

from benchmarks.agents import Agent
from benchmarks.driver import AgentError
from benchmarks.results import Results
from benchmarks.stage import Stage, staging
from benchmarks.trial import Trial
from benchmarks.workloads import WORKLOADS

WARM_UP_STEPS = 10

Job = tuple[str, Agent]
"""The name of a workload, and who does it."""


def measure(agents: Sequence[Agent], names: Sequence[str], steps: int, runs: int | None) -> Results:
    """Run the named workloads, after a small round whose figures are dropped."""
    jobs = {
        (name, agent): runs or workload.rounds(agent.name)
        for name, workload in WORKLOADS.items()
        for agent in agents
        if name in names and agent.name in workload.agents
    }
    results, total = Results(steps), max(jobs.values(), default=0)
    with staging() as stage:
        print("Warming up", file=sys.stderr)
        _round(stage, list(jobs), Results(WARM_UP_STEPS, failures=results.failures))
        for done in range(total):
            print(f"Round {done + 1} of {total}", file=sys.stderr)
            _round(stage, [job for job, rounds in jobs.items() if rounds > done], results)
    return results


def _round(stage: Stage, jobs: Sequence[Job], results: Results) -> None:
    with ExitStack() as stack:
        trials = {
            agent: stack.enter_context(closing(Trial(stage, agent, results.steps)))
            for agent in {agent for _, agent in jobs}
        }
        for name, agent in jobs:
            if (name, agent.name) in results.failures:
                continue
            try:
                for row, figures in list(WORKLOADS[name].run(trials[agent])):
                    results.add(row, agent.name, figures)
            except AgentError as error:
                results.failures[name, agent.name] = str(error)
                trials[agent].close()
