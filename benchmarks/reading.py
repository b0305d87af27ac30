"""A turn in which the model reads file after file, with the agent's own tool."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.agents import Agent
from benchmarks.measuring import Figures, Stopwatch
from benchmarks.model import tool_call
from benchmarks.trial import Process, require


@dataclass
class Reader:
    """The model's side. A step runs from one request's arrival to the next one's."""

    agent: Agent
    pid: int
    files: Sequence[Path]
    spans: Sequence[range]
    done: int = -1
    complaint: str = "the turn ended early"
    watches: dict[range, Stopwatch] = field(default_factory=dict)
    figures: dict[range, Figures] = field(default_factory=dict)

    def __call__(self, body: bytes) -> list[dict]:
        self.done += 1
        for span in self.spans:
            if self.done == span.stop:
                self.figures[span] = self.watches[span].read(per=len(span))
            if self.done == span.start:
                self.watches[span] = Stopwatch.start(self.pid)
        if self.done and not _holds(body, self.files[self.done - 1]):
            self.complaint = f"read {self.done} did not bring the file to the model"
        elif self.done < len(self.files):
            arguments = {self.agent.path_argument: str(self.files[self.done])}
            return [tool_call(self.agent.read_tool, f"call_{self.done:06}", **arguments)]
        else:
            self.complaint = "" if _holds(body, self.files[0]) else "it dropped the early reads"
        return [{"content": "Done"}]


def read_files(agent: Agent, process: Process, session: str, *spans: range) -> list[Figures]:
    """Read as far as the last span reaches, and give the cost of one step in each."""
    files = process.stage.files(spans[-1].stop)
    process.stage.script = reader = Reader(agent, process.pid, files, spans)
    process.begin_turn(session, "Read the notes.")
    process.end_turn()
    require(not reader.complaint, reader.complaint)
    return [reader.figures[span] for span in spans]


def _holds(body: bytes, file: Path) -> bool:
    # Line by line, as most agents number them; and from the end, where the newest result is.
    return all(body.rfind(line) >= 0 for line in file.read_bytes().splitlines())
