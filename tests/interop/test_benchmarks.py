"""The benchmarks count what they say they count, and work that was not done is never fast."""

import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from benchmarks import agents, embedded
from benchmarks.agents import NOD, Agent, launch_nod
from benchmarks.driver import AgentError, spawn
from benchmarks.measuring import CPU, Spread, interleaved, tree_cpu, tree_memory
from benchmarks.results import Results, titles
from benchmarks.rounds import measure
from benchmarks.targets import TARGETS
from benchmarks.workloads import CALLS, CHARACTERS, TOOLS, UPDATES, WORKLOADS

BURN = """
import sys, time
held = b"x" * 100 * 2**20
while time.process_time() < 0.5: pass
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def bench(pytestconfig):
    def run(*arguments):
        command = [sys.executable, "-m", "benchmarks", "--runs", "1", "--steps", "10", *arguments]
        return subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)

    return run


def verdicts(results, workload):
    lines = [target.judge(results)[0] for target in TARGETS if target.workload == workload]
    return [line.split()[:2] for line in lines]


def test_a_tree_has_the_cpu_of_all_descendants_and_the_memory_of_the_living():
    burn = shlex.join([sys.executable, "-c", BURN])

    with spawn(["sh", "-c", f"{burn} </dev/null; {burn}; true"]) as shell:
        assert [shell.process.stdout.readline() for _ in range(2)] == [b"\n", b"\n"]

        # The time of an ended child is rounded down to clock ticks.
        assert 0.97 < tree_cpu(shell.process.pid) < 1.45
        assert 100 < tree_memory(shell.process.pid) < 150


def test_trials_take_turns_and_the_first_round_is_dropped():
    take = partial(next, iter([100, 200, 1, 10, 8, 30, 3, 20]))

    results = interleaved({"a": take, "b": take}, runs=3)

    assert results == {"a": Spread(3, 1, 8), "b": Spread(20, 10, 30)}


def test_every_row_is_measured_once_after_the_warm_up():
    results = measure([NOD, agents.ECHO], WORKLOADS, steps=10, runs=1)

    assert results.failures == {}
    samples = embedded.measure(["nod"], steps=10, runs=1).samples | results.samples
    nod = {row: figures for row in titles(10) for [figures] in [samples[row]["nod"]]}
    assert all(value > 0 for figures in nod.values() for value in figures.values())
    assert nod["initialize"][CPU] < nod["first chunk"][CPU] <= nod["one turn"][CPU]
    assert [nod[row][CALLS] for row in ("load", "load x10", "load x100")] == [10, 100, 1000]
    assert nod["minimal request"][TOOLS] < nod["request"][TOOLS]
    assert nod["minimal request"][CHARACTERS] < nod["request"][CHARACTERS]
    assert results.samples["relay"]["echo"][0][UPDATES] == 1000


def test_a_read_that_does_not_reach_the_model_is_a_failure():
    results = measure([replace(NOD, read_tool="no_such_tool")], ["step"], steps=10, runs=1)

    assert results.failures == {("step", "nod"): "read 1 did not bring the file to the model"}
    assert verdicts(results, "step") == [["FAILED", "-"]]


def test_an_agent_that_dies_is_no_fast_start():
    dying = partial(launch_nod, command=["sh", "-c", "echo No luck >&2"])

    results = measure([Agent("nod", dying)], ["start"], steps=10, runs=1)

    assert "No luck" in results.failures["start", "nod"]
    assert results.samples["initialize"] == {}


def test_a_refusal_is_raised(tmp_path):
    with spawn(agents.launch_echo(tmp_path, "")[0]) as agent:
        agent.request("initialize", protocolVersion=1)

        with pytest.raises(AgentError, match="-32601"):
            agent.request("session/nap")


def test_an_agent_that_is_no_faster_and_calls_no_model_misses_and_fails(bench, tmp_path):
    echo = shlex.join(map(str, agents.launch_echo(tmp_path, "")[0]))

    run = bench("--agents", "nod", "echo", "--only", "start", "step", "--nod", echo)

    assert run.returncode == 1
    assert "nod FAILED at step: the turn ended early" in run.stdout
    [line] = [line for line in run.stdout.splitlines() if "CPU to initialize" in line]
    assert line.split()[0] == "MISSED"


def test_a_target_whose_peers_were_left_out_is_neither_met_nor_missed(bench):
    run = bench("--agents", "nod", "--only", "step")

    assert run.returncode == 0
    assert "One step of a 10-read turn" in run.stdout
    assert run.stdout.splitlines()[-1].split()[:2] == ["not", "run"]


def test_a_load_is_compared_with_the_fastest_peer_that_replays_every_call():
    results = Results(steps=200)
    for agent, cpu, calls in ("nod", 10, 200), ("dsh", 1, 0), ("opencode", 500, 200):
        results.add("load", agent, {CPU: cpu, CALLS: calls})
    assert verdicts(results, "load") == [["met", "0.02"]]

    results.add("load", "deepagents", {CPU: 40, CALLS: 200})
    assert verdicts(results, "load") == [["MISSED", "0.25"]]


def test_an_embedded_step_is_compared_with_the_better_library():
    results = Results(steps=200)
    for library, cpu in ("nod", 2), ("pydantic-ai", 100), ("openai-agents", 10):
        results.add("embedded step", library, {CPU: cpu})

    lines = [target.judge(results)[0].split()[:2] for target in embedded.TARGETS]

    assert lines == [["not", "run"], ["MISSED", "0.2"]]


def test_other_agents_do_not_start_outside_the_isolation(monkeypatch, tmp_path):
    monkeypatch.delenv("INTEROP_OPENCODE")

    with pytest.raises(SystemExit, match="only in isolation"):
        agents.launch_opencode(tmp_path, "")


def test_a_load_that_grows_faster_than_its_record_misses():
    results = Results(steps=200)
    for row, cpu in {"load x1": 30, "load x10": 100, "load x100": 2000}.items():
        results.add(row, "nod", {CPU: cpu})

    assert verdicts(results, "long-load") == [["MISSED", "2"]]
