"""Grades the reference client with each planted fault, for several seeds.

python -m tests.conformance.clients.planted [--protocol N] [--seeds COUNT] [FAULT...]
"""

import argparse
import contextlib
import io
import sys
from importlib import import_module

import anyio

from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits
from nod_conformance.clients.run import RunPlan, run_plan
from tests.conformance.clients.faults import FAULT_PROXY

PACKAGES = {1: "faults", 2: "faults.v2"}
CLIENTS = {1: "examples.reference_client", 2: "examples.reference_client_v2"}
AT_ONCE = 6  # A run is idle for most of its time.


def faults_of(protocol):
    return import_module(f"tests.conformance.clients.{PACKAGES[protocol]}").FAULTS


def ids(report, status):
    return {grade.id for grade in report.requirements if grade.status == status}


async def misgraded(protocol, names, seed=0):
    """What went wrong, by fault. Each must fail its requirement, and only its `also` besides.

    Runs share one event loop with each other and with their clients, as no user's do. So a run
    that goes wrong is printed, and is repeated alone with the same seed before it counts.
    """
    doubtful, limiter = {}, anyio.Semaphore(AT_ONCE)

    async def check(name, seed):
        async with limiter:
            if problem := await _problem(protocol, name, seed):
                print(f"{name}, among others: {problem}", file=sys.stderr)
                doubtful[name] = seed

    async with anyio.create_task_group() as tasks:
        for number, name in enumerate(names):
            tasks.start_soon(check, name, seed * 1000 + number)
    again = {name: await _problem(protocol, name, seed) for name, seed in doubtful.items()}
    return {name: problem for name, problem in again.items() if problem}


async def _problem(protocol, name, seed):
    fault, requirement = faults_of(protocol)[name], name.partition("/")[0]
    visit = import_module(CLIENTS[protocol]).visit
    proxy = [*FAULT_PROXY, f"{PACKAGES[protocol]}:{name}"]
    client = FunctionClient(lambda agent, cwd: visit([*proxy, cwd, agent], cwd))
    limits = Limits(200, 4 if fault.is_slow else 30)
    plan = RunPlan(fault.scenarios, limits, seed=seed, protocol=protocol)
    report = await run_plan(client, plan, lambda scenario: f"again {scenario}")
    (grade,) = (each for each in report.requirements if each.id == requirement)
    if report.error or grade.status != "fail":
        return f"With seed {seed}: {grade.status}. {report.error or grade.detail}"
    if not grade.wire or grade.repeat != f"again {grade.scenario}":
        return f"With seed {seed}, the failure lacks its wire lines or its command."
    # With the little patience that a hang gets, a busy machine could fail others too.
    if not fault.is_slow and ids(report, "fail") != {requirement, *fault.also}:
        failed = {each.id: each.detail for each in report.requirements if each.status == "fail"}
        return f"With seed {seed}, these failed: {failed}."
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", type=int, choices=PACKAGES, default=1)
    parser.add_argument("--seed", type=int, default=1, help="the first one")
    parser.add_argument("--seeds", type=int, default=3, metavar="COUNT")
    parser.add_argument("faults", nargs="*", metavar="FAULT")
    given = parser.parse_args()
    names, has_failed = given.faults or list(faults_of(given.protocol)), False
    for seed in range(given.seed, given.seed + given.seeds):
        with contextlib.redirect_stdout(io.StringIO()):  # The client prints its chat.
            problems = anyio.run(misgraded, given.protocol, names, seed)
        print(f"Seed {seed}: {len(names) - len(problems)} of {len(names)} faults were found.")
        for name, problem in problems.items():
            has_failed = True
            print(f"  {name}: {problem}")
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
