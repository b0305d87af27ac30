"""One agent's try at one task."""

import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from evaluation.agents import Agent, Model, read_entries
from evaluation.sandbox import sandbox
from evaluation.task import Task

TURN_SECONDS = 180


@dataclass(frozen=True)
class Attempt:
    fault: str | None
    """None if the task was solved."""
    input_tokens: int
    output_tokens: int
    seconds: float


def attempt(agent: Agent, model: Model, task: Task, transcripts: Path) -> Attempt:
    """The agent's own files of the session are left in the folder `transcripts`."""
    with sandbox(task.files) as place:
        environ, fault, errors = agent.set_up(place, model), None, ""
        start = time.monotonic()
        try:
            for turn, prompt in enumerate(task.turns):
                command = agent.command(model, prompt, is_first=turn == 0)
                errors = place.run(command, TURN_SECONDS, environ).stderr
        except subprocess.TimeoutExpired:
            fault = f"no answer in {TURN_SECONDS} s"
        seconds = time.monotonic() - start

        shutil.rmtree(transcripts, ignore_errors=True)
        transcripts.mkdir(parents=True)
        saved = [Path(shutil.copy(path, transcripts)) for path in place.home.glob(agent.sessions)]
        replies = [reply for path in saved for reply in agent.replies(read_entries(path))]
        if not fault and not any(reply.input_tokens or reply.text for reply in replies):
            raise RuntimeError(f"{agent.name} got no reply from {model.id}: {errors.strip()}")
        return Attempt(
            fault or task.fault(place, replies[-1].text),
            sum(reply.input_tokens for reply in replies),
            sum(reply.output_tokens for reply in replies),
            seconds,
        )
