"""Let the agents take turns at each workload, so that a change in load falls on all alike."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing

from benchmarks.agents import Agent
from benchmarks.driver import AgentError
from benchmarks.results import Results
from benchmarks.stage import Stage, staging
from benchmarks.trial import Trial
from benchmarks.workloads import WORKLOADS

WARM_UP_STEPS = 10


def measure(agents: Sequence[Agent], runs: Mapping[str, int], steps: int) -> Results:
    """Run each named workload so many times, after a small round whose figures are dropped."""
    results = Results(steps)
    with staging() as stage:
        _round(stage, agents, list(runs), Results(WARM_UP_STEPS, failures=results.failures))
        for done in range(total := max(runs.values())):
            print(f"Round {done + 1} of {total}", file=sys.stderr)
            _round(stage, agents, [name for name in runs if runs[name] > done], results)
    return results


def _round(stage: Stage, agents: Sequence[Agent], names: Sequence[str], results: Results) -> None:
    with ExitStack() as stack:
        trials = [stack.enter_context(closing(Trial(stage, one, results.steps))) for one in agents]
        for name in names:
            for trial in trials:
                agent, workload = trial.agent.name, WORKLOADS[name]
                if agent not in workload.agents or (name, agent) in results.failures:
                    continue
                try:
                    for row, figures in list(workload.run(trial)):
                        results.add(row, agent, figures)
                except AgentError as error:
                    results.failures[name, agent] = str(error)
                    trial.close()
