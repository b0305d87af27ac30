"""Measure nod beside other agents, and judge it by its targets."""

import argparse
import shlex
import sys
from dataclasses import replace
from functools import partial

from benchmarks.agents import ECHO, FLOOR, NOD, PEERS, launch_nod
from benchmarks.rounds import WARM_UP_STEPS, measure
from benchmarks.targets import TARGETS, report
from benchmarks.workloads import WORKLOADS

AGENTS = {agent.name: agent for agent in (NOD, FLOOR, ECHO, *PEERS)}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=WORKLOADS, default=WORKLOADS, help="workloads (default: all)")
    add("--agents", nargs="+", choices=AGENTS, default=AGENTS, help="(default: all)")
    add("--runs", type=int, help="rounds to count (default: 3; 11 for nod's starts)")
    add("--steps", type=int, default=200, help="reads in a turn, which all sizes follow (200)")
    add("--nod", type=shlex.split, default=(), metavar="COMMAND", help="run in place of `nod acp`")
    options = parser.parse_args()
    if options.steps < WARM_UP_STEPS or (options.runs is not None and options.runs < 1):
        parser.error(f"--runs must be at least 1, and --steps at least {WARM_UP_STEPS}")
    return options


def main() -> int:
    """Print the figures and the targets. Fail if a target is missed or a workload failed."""
    options = parse()
    agents = AGENTS | {NOD.name: replace(NOD, launch=partial(launch_nod, command=options.nod))}
    chosen = [agent for name, agent in agents.items() if name in options.agents]
    results = measure(chosen, options.only, options.steps, options.runs)
    return report(results, [target for target in TARGETS if target.workload in options.only])


if __name__ == "__main__":
    sys.exit(main())
