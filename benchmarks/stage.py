"""What every agent shares in a run: one model, whose part a workload writes, and one workspace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.model import serving

Script = Callable[[bytes], list[dict]]
"""From a request's body to the deltas of the model's reply."""


@dataclass
class Stage:
    folder: Path
    url: str = ""
    script: Script = lambda _: [{"content": "Hello"}]
    saved: dict[tuple[str, int], str] = field(default_factory=dict)
    """The ids of sessions that are kept for loading, by agent and number of steps."""

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    def files(self, count: int) -> list[Path]:
        """Files of 1,024 bytes, with no line in common."""
        paths = [self.workspace / "notes" / f"{number:05}.txt" for number in range(count)]
        for path in paths:
            if not path.exists():
                lines = (f"This is line {line} of note {path.stem} " for line in range(16))
                path.write_text("".join(line.ljust(63, "x") + "\n" for line in lines))
        return paths

    async def reply(self, body: bytes) -> list[dict]:
        # A request with no tools is an agent's own errand, such as a title for the session.
        return self.script(body) if b'"tools":' in body else [{"content": "A title"}]


@contextmanager
def staging() -> Iterator[Stage]:
    with TemporaryDirectory(prefix="bench-") as folder:
        stage = Stage(Path(folder).resolve())
        (stage.workspace / "notes").mkdir(parents=True)
        with serving(stage.reply) as stage.url:
            yield stage
