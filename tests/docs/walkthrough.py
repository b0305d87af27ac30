"""Does what docs/extensions.md tells its reader to do."""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[2] / "docs/extensions.md"

_BLOCK = r"(?:(?:Replace|Write) `([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```"


class Step(NamedTuple):
    file: str
    language: str
    text: str


def steps():
    return [Step(*each) for each in re.findall(_BLOCK, PAGE.read_text(), re.DOTALL | re.MULTILINE)]


def follow(world, run):
    """Writes each file, and runs the commands that `run` picks. Gives what each printed."""
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    printed = {}
    for step in steps():
        assert step.file or step.language != "python", "Name the file that the block goes in."
        if step.file:
            world.write(step.file, step.text)
        for command in filter(run, step.text.splitlines()) if step.language == "sh" else ():
            done = subprocess.run(
                command.split(), cwd=world.workspace, env=world.env, capture_output=True, text=True
            )
            assert (done.returncode, done.stderr) == (0, ""), done.stdout
            printed[command] = done.stdout
    return printed
