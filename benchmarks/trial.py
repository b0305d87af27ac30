"""One agent's part in one round. A single process serves all the workloads that it can."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from benchmarks.agents import Agent
from benchmarks.driver import AgentError, Driver, spawn
from benchmarks.measuring import Figures, Stopwatch, settle
from benchmarks.stage import Stage

TEXT = "agent_message_chunk"


def require(condition: object, complaint: str) -> None:
    """Work that was not done is a failure, however fast it was."""
    if not condition:
        raise AgentError(complaint)


class Process:
    """An agent that has just been started, and has answered `initialize`."""

    def __init__(self, driver: Driver, stage: Stage, spawned: float) -> None:
        self.driver, self.stage, self.pid = driver, stage, driver.process.pid
        self.since_spawn = Stopwatch(self.pid, 0, spawned)
        self.hello = driver.request("initialize", protocolVersion=1, clientCapabilities={})
        self.to_initialize = self.since_spawn.read()
        self.to_first_chunk: Figures = {}

    def new_session(self) -> str:
        place = {"cwd": str(self.stage.workspace), "mcpServers": []}
        return self.driver.request("session/new", **place)["sessionId"]

    def load(self, session: str) -> None:
        place = {"cwd": str(self.stage.workspace), "mcpServers": []}
        self.driver.request("session/load", sessionId=session, **place)

    def begin_turn(self, session: str, text: str = "Hello") -> None:
        prompt = [{"type": "text", "text": text}]
        self.driver.ask("session/prompt", sessionId=session, prompt=prompt)

    def end_turn(self, reason: str = "end_turn") -> None:
        response = self.driver.listen()
        require(response["stopReason"] == reason, f"the turn ended with {response['stopReason']}")

    def require_text(self, pieces: Sequence[str]) -> None:
        text = "".join(update["content"]["text"] for update in self.driver.updates(TEXT))
        require(text == "".join(pieces), f"the reply came as {text[:200]!r}, {len(text):,} long")

    def first_turn(self) -> None:
        self.stage.script = lambda _: [{"content": "Hello"}]
        self.begin_turn(self.new_session())
        early = self.driver.listen(until=lambda: self.driver.updates(TEXT))
        self.to_first_chunk = self.since_spawn.read()
        require(early is None, "the first turn ended with no text")
        self.end_turn()
        self.require_text(["Hello"])

    def stopwatch(self) -> Stopwatch:
        """Start measuring, once earlier work has died down."""
        settle(self.pid)
        return Stopwatch.start(self.pid)


class Trial:
    """`steps` is the length of a turn of reads; every other size is a multiple of it."""

    def __init__(self, stage: Stage, agent: Agent, steps: int) -> None:
        self.stage, self.agent, self.steps = stage, agent, steps
        self._running = ExitStack()

    def home(self, purpose: str = "home") -> Path:
        """It lasts from round to round, so an agent sets itself up only in the warm-up."""
        return self.stage.folder / self.agent.name / purpose

    @contextmanager
    def start(self, home: Path | None = None, **settings: str) -> Iterator[Process]:
        (home := home or self.home()).mkdir(parents=True, exist_ok=True)
        command, env = self.agent.launch(home, self.stage.url, **settings)
        spawned = time.perf_counter()
        with spawn(command, cwd=self.stage.workspace, env={"HOME": str(home), **env}) as driver:
            yield Process(driver, self.stage, spawned)

    @cached_property
    def warm(self) -> Process:
        """The process of this round, which has served one turn."""
        process = self._running.enter_context(self.start())
        process.first_turn()
        return process

    def close(self) -> None:
        """Stop the process. A later workload gets a new one."""
        self._running.close()
        vars(self).pop("warm", None)
