"""A task, and how an attempt at it is judged."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from evaluation.sandbox import Sandbox, sandbox

CHECK_SECONDS = 20


@dataclass(frozen=True)
class Task:
    name: str
    prompts: str | tuple[str, ...]
    """Several are the turns of one session."""
    files: dict[str, str]
    solution: str
    """A shell script that does the task, and prints its answer."""
    answer: str = ""
    """A regular expression that the last answer must hold."""
    wrong_answer: str = ""
    """One that it must not hold, so that naming every candidate is no answer."""
    check: str = ""
    """A shell script that judges the files which the solution changes, if others would do too."""

    @property
    def turns(self) -> tuple[str, ...]:
        return (self.prompts,) if isinstance(self.prompts, str) else self.prompts

    def fault(self, attempt: Sandbox, answer: str) -> str | None:
        """What is wrong with the workspace or the answer, if anything."""
        with sandbox(self.files) as solved:
            solved.run(["bash", "-ec", self.solution], CHECK_SECONDS).check_returncode()
            wanted = _texts(solved.workspace)
        found = _texts(attempt.workspace)
        for name in sorted({*wanted, *self.files}):
            if name not in wanted:
                if name in found:
                    return f"{name} is still there"
            elif name not in found:
                return f"{name} is missing"
            elif wanted[name] == _trimmed(self.files.get(name, "")) != found[name]:
                return f"{name} should not have changed"
            elif not self.check and found[name] != wanted[name]:
                return f"{name} is wrong"
        if self.check and not _passes(attempt, self.check):
            return "the check fails"
        if not re.search(self.answer, answer, re.IGNORECASE):
            return "the answer is missing"
        if self.wrong_answer and re.search(self.wrong_answer, answer, re.IGNORECASE):
            return "the answer is wrong"
        return None


def _passes(attempt: Sandbox, check: str) -> bool:
    try:
        return attempt.run(["bash", "-ec", check], CHECK_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def _texts(folder: Path) -> dict[str, str]:
    return {
        str(path.relative_to(folder)): _trimmed(path.read_text(errors="replace"))
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


def _trimmed(text: str) -> str:
    """Blank lines and spaces at the ends of lines make no difference."""
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())
