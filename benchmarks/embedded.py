"""One small program on nod, pydantic-ai and openai-agents: its first answer, and a step."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.agents import HERE, NOD, Launch, launch_nod, part
from benchmarks.driver import AgentError, Driver, spawn
from benchmarks.measuring import CPU, Stopwatch, at_rest, settle
from benchmarks.reading import Reader
from benchmarks.results import Results
from benchmarks.rounds import WARM_UP_STEPS
from benchmarks.stage import Stage, staging
from benchmarks.targets import Figure, Target, median, ratio, report
from benchmarks.trial import require

WORKLOAD = "embedded"
LIBRARIES = ("pydantic-ai", "openai-agents")


def to_better_library(row: str) -> Figure:
    peers = [median(row, CPU, name) for name in LIBRARIES]
    return ratio(median(row), lambda results: min(peer(results) for peer in peers))


TARGETS = tuple(
    Target(WORKLOAD, f"CPU {what}, against the better library", limit, to_better_library(row))
    for row, what, limit in [
        ("first answer", "to the first answer", 0.35),
        ("embedded step", "of a step", 0.12),
    ]
)


def launch(name: str, home: Path, url: str) -> Launch:
    """The program on one library. Each is on its defaults, so nod alone keeps a record."""
    if name == NOD.name:
        return launch_nod(home, url, [sys.executable, HERE / "nod_notes.py"])
    module = name.replace("-", "_")
    env = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "MODEL": "mock"}
    return [part(module) / "bin/python", HERE / f"peers/{module}_notes.py"], env


def ask(program: Driver, stage: Stage, script: Callable[[bytes], list[dict]]) -> str:
    stage.script = script
    program.send_line("Read the notes.")
    return program.listen()


def run(name: str, stage: Stage, results: Results) -> None:
    """Start the program, have it answer, and then have it read a note at each step."""
    (home := stage.folder / name).mkdir(exist_ok=True)
    command, env = launch(name, home, stage.url)
    spawned = time.perf_counter()
    with spawn(command, cwd=stage.workspace, env={"HOME": str(home), **env}) as program:
        pid = program.process.pid
        answer = ask(program, stage, lambda _: [{"content": "Hello"}])
        results.add("first answer", name, Stopwatch(pid, 0, spawned).read())
        require(answer == "Hello", f"the answer came as {answer!r}")

        settle(pid)
        reader, watch = Reader(NOD, pid, stage.files(results.steps), ()), Stopwatch.start(pid)
        ask(program, stage, reader)
        results.add("embedded step", name, at_rest(watch, per=results.steps))
        require(not reader.complaint, reader.complaint)


def measure(names: list[str], steps: int, runs: int) -> Results:
    """The programs take turns, after a small round whose figures are dropped."""
    results = Results(steps)
    with staging() as stage:
        for round_ in [Results(WARM_UP_STEPS), *[results] * runs]:
            for name in names:
                try:
                    run(name, stage, round_)
                except AgentError as error:
                    results.failures[WORKLOAD, name] = str(error)
    return results


def main() -> int:
    """Print the figures and the targets. Fail if a target is missed or a program failed."""
    names = [NOD.name, *LIBRARIES]
    parser = argparse.ArgumentParser("python -m benchmarks.embedded", description=__doc__)
    parser.add_argument("--libraries", nargs="+", choices=names, default=names)
    parser.add_argument("--runs", type=int, default=5, help="rounds to count (5)")
    parser.add_argument("--steps", type=int, default=200, help="calls in a turn (200)")
    options = parser.parse_args()
    if min(options.runs, options.steps) < 1:
        parser.error("every number must be at least 1")
    return report(measure(options.libraries, options.steps, options.runs), TARGETS)


if __name__ == "__main__":
    sys.exit(main())
