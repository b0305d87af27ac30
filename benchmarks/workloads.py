"""The work that is measured. Each workload checks that it was done, and yields rows of figures."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks import homes
from benchmarks.agents import ECHO, FLOOR, NOD, PEERS
from benchmarks.measuring import Figures, Spread, at_rest, rest, settle
from benchmarks.model import STALL
from benchmarks.reading import read_files
from benchmarks.trial import TEXT, Process, Trial, require

Rows = Iterator[tuple[str, Figures]]

CHARACTERS, TOOLS, UPDATES, CALLS = "characters", "tools", "updates", "calls replayed"
USUAL_RUNS = 3
CANCELS = 5
FIRST_LOAD_STEPS = 3
FEW_SESSIONS = 100


def start(trial: Trial) -> Rows:
    process = trial.warm
    yield "initialize", process.to_initialize
    yield "first chunk", process.to_first_chunk
    yield "one turn", at_rest(process.since_spawn)


def request(trial: Trial) -> Rows:
    yield "request", _first_request(trial.warm)
    if trial.agent.name == NOD.name:
        with trial.start(trial.home("minimal"), preset="minimal") as process:
            yield "minimal request", _first_request(process)


def cancel(trial: Trial) -> Rows:
    process, stalled = trial.warm, threading.Event()
    trial.stage.script = lambda _: stalled.set() or [{"content": "Let me think"}, STALL]
    session, samples = process.new_session(), []
    for _ in range(CANCELS):
        stalled.clear()
        process.begin_turn(session)
        require(stalled.wait(30), "it did not call the model")
        watch = process.stopwatch()
        process.driver.send(method="session/cancel", params={"sessionId": session})
        process.end_turn("cancelled")
        samples.append(watch.read())
    yield "cancel", {unit: Spread.of(one[unit] for one in samples).median for unit in samples[0]}


def load(trial: Trial) -> Rows:
    if trial.warm.hello.get("agentCapabilities", {}).get("loadSession"):
        yield "load", _load(trial, _saved(trial, trial.steps), trial.steps)
    else:
        yield "load", {CALLS: 0}


def step(trial: Trial) -> Rows:
    process = trial.warm
    session = process.new_session()
    watch = process.stopwatch()
    read_files(trial.agent, process, session, range(trial.steps))
    yield "step", at_rest(watch, per=trial.steps)


def relay(trial: Trial) -> Rows:
    process, words = trial.warm, [f"w{number} " for number in range(100 * trial.steps)]
    deltas = [{"content": word} for word in words]
    trial.stage.script = lambda _: deltas
    session = process.new_session()
    watch = process.stopwatch()
    process.begin_turn(session, f"Count to {len(words)}")
    process.end_turn()
    figures = watch.read()
    process.require_text(words)
    yield "relay", {**figures, UPDATES: len(process.driver.updates(TEXT))}


def growth(trial: Trial) -> Rows:
    early, late = trial.steps // 10, trial.steps * 10
    # The late span is wider, to take in its share of rare costs such as a full collection.
    spans = (
        range(early - early // 2, early + (early + 1) // 2),
        range(late - early * 5, late + early * 5),
    )
    figures = read_files(trial.agent, trial.warm, trial.warm.new_session(), *spans)
    yield from zip(("early step", "late step"), figures, strict=True)


def long_load(trial: Trial) -> Rows:
    trial.close()  # So that the garbage of a long turn is not collected during a load.
    for times in (1, 10, 100):
        session = homes.lengthen(trial.home() / ".nod", _saved(trial, trial.steps), times)
        figures = _load(trial, session, trial.steps * times)
        trial.warm.driver.request("session/delete", sessionId=session)
        yield f"load x{times}", figures


def listing(trial: Trial) -> Rows:
    for row, count in (("few", FEW_SESSIONS), ("many", max(50 * trial.steps, FEW_SESSIONS))):
        if not (home := trial.home(f"{count} sessions")).exists():
            homes.fill(home / ".nod", trial.stage.workspace, sessions=count, entries=10)
            with trial.start(home) as process:
                _first_page(process)  # This one builds the index.
        with trial.start(home) as process:
            yield f"list {row}", _first_page(process)


@dataclass(frozen=True)
class Workload:
    run: Callable[[Trial], Rows]
    agents: tuple[str, ...]
    runs: int = USUAL_RUNS
    """Rounds for the agents that start quickly. A peer has the usual at most."""

    def rounds(self, agent: str) -> int:
        return min(self.runs, USUAL_RUNS) if agent in (p.name for p in PEERS) else self.runs


FULL = (NOD.name, *(peer.name for peer in PEERS))

# In this order, so that what fills a process's memory comes after what it could slow down.
WORKLOADS = {
    "start": Workload(start, (*FULL, ECHO.name, FLOOR.name), runs=11),
    "request": Workload(request, FULL, runs=1),
    "cancel": Workload(cancel, FULL),
    "load": Workload(load, FULL),
    "step": Workload(step, FULL),
    "relay": Workload(relay, (*FULL, ECHO.name)),
    "growth": Workload(growth, (NOD.name,)),
    "long-load": Workload(long_load, (NOD.name,)),
    "listing": Workload(listing, (NOD.name,), runs=11),
}


def _first_request(process: Process) -> Figures:
    bodies: list[str] = []
    process.stage.script = lambda body: bodies.append(body.decode()) or [{"content": "Hello"}]
    process.begin_turn(process.new_session())
    process.end_turn()
    require(bodies, "it did not call the model")
    return {CHARACTERS: len(bodies[0]), TOOLS: len(json.loads(bodies[0])["tools"])}


def _saved(trial: Trial, steps: int) -> str:
    """A session of reads from a process that has ended, so that no load finds it in memory."""
    saved, name = trial.stage.saved, trial.agent.name
    if missing := [size for size in (FIRST_LOAD_STEPS, steps) if (name, size) not in saved]:
        with trial.start() as process:
            for size in missing:
                session = process.new_session()
                read_files(trial.agent, process, session, range(size))
                saved[name, size] = session
            settle(process.pid)
    return saved[name, steps]


def _load(trial: Trial, session: str, steps: int) -> Figures:
    """Load a short session, so that the code for it is warm, and then measure this one."""
    process = trial.warm
    process.load(trial.stage.saved[trial.agent.name, FIRST_LOAD_STEPS])
    rest(process.pid)  # Or the indexing of an earlier turn would count.
    watch = process.stopwatch()
    process.load(session)
    figures = watch.read()
    calls = {update["toolCallId"] for update in process.driver.updates("tool_call")}
    # A peer may replay less, and is then left out of the comparison.
    require(len(calls) == steps or trial.agent.name != NOD.name, f"it replayed {len(calls)} calls")
    return {**figures, CALLS: len(calls)}


def _first_page(process: Process) -> Figures:
    made = process.new_session()
    page = process.driver.request("session/list")
    figures = process.since_spawn.read()
    full = page["sessions"][0]["sessionId"] == made and "nextCursor" in page
    require(full, "the first page is not a full one that starts with the new session")
    process.driver.request("session/delete", sessionId=made)
    return figures
