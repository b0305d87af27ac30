"""What the sandbox adds to a command, in a small workspace and in one of 100,000 files."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

import nod
from benchmarks.measuring import Spread, tree_cpu
from nod.providers.script import ScriptedModel

TARGET_MS = 30
COMMANDS_PER_TURN = 10
FILES_PER_FOLDER = 10


def fill(workspace: Path, files: int) -> None:
    """A repository with instructions, a secret file, and `files` others."""
    subprocess.run(["git", "init", "-q", str(workspace)], check=True)
    (workspace / "AGENTS.md").write_text("Be brief.\n")
    (workspace / ".env").write_text("NAME=value\n")
    for number in range(files // FILES_PER_FOLDER):
        folder = workspace / f"package{number // 100}" / f"module{number % 100}"
        folder.mkdir(parents=True)
        for name in range(FILES_PER_FOLDER):
            (folder / f"file{name}.py").touch()
    subprocess.run(["git", "add", "AGENTS.md"], cwd=workspace, check=True)


def turn_of(number: int) -> list[dict[str, object]]:
    """Each command writes a file, so that the sandbox has a change to look at."""
    commands = (f"echo {number} {each} > out.txt" for each in range(COMMANDS_PER_TURN))
    calls = [{"name": "bash", "arguments": {"command": command}} for command in commands]
    return [{"calls": calls}, {"text": "Done."}]


async def timed_turn(session: nod.Session, *, sandboxed: bool) -> tuple[float, float]:
    """The wall and CPU milliseconds of one command. The CPU is that of all the processes."""
    await session.set_sandbox(sandboxed)
    earlier, cpu, began = len(session.entries), tree_cpu(os.getpid()), time.perf_counter()
    await session.prompt("Go on.")
    wall, cpu = time.perf_counter() - began, tree_cpu(os.getpid()) - cpu
    results = [each.data for each in session.entries[earlier:] if each.kind == "tool/result"]
    facts = [each.details["command_result"] for each in results]
    assert [(it["exit_code"], it["confined"]) for it in facts] == [(0, sandboxed)] * len(facts)
    return 1000 * wall / len(facts), 1000 * cpu / len(facts)


async def compare(folder: Path, files: int, runs: int) -> float:
    """Print the rows of one workspace, and give the wall milliseconds that the sandbox adds."""
    fill(workspace := folder / "workspace", files)
    model = ScriptedModel([reply for turn in range(2 * runs + 2) for reply in turn_of(turn)])
    settings = {"permissions": {"allow": ["bash"]}, "snapshots": False}
    async with nod.Agent(workspace, home=folder / "home", model=model, settings=settings) as agent:
        session = await agent.new_session()
        first, *rounds = [
            [await timed_turn(session, sandboxed=on) for on in (False, True)]
            for _ in range(runs + 1)
        ]
    added = []
    for column, unit in enumerate(("wall", "CPU")):
        plain, confined = (Spread.of(it[on][column] for it in rounds).median for on in (0, 1))
        once = (first[1][column] - confined) * COMMANDS_PER_TURN
        added.append(confined - plain)
        print(
            f"{files:8,} {unit:5}{plain:7.1f}{confined:10.1f}{added[-1]:7.1f}"
            f"{confined / plain:7.2f}{once:8.0f}"
        )
    return added[0]


def main() -> int:
    """Print the measurements, and fail if the target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="turns of each kind (default: 9)")
    parser.add_argument("--files", type=int, default=100_000, help="in the large workspace")
    options = parser.parse_args()
    if min(options.runs, options.files) < 1:
        parser.error("every number must be at least 1")

    print(f"Milliseconds for a command, median of {options.runs} turns. `once` is for a session.")
    print(f"{'files':>8}{'plain':>13}{'confined':>10}{'added':>7}{'ratio':>7}{'once':>8}")
    added = []
    for files in (100, options.files):
        with TemporaryDirectory() as folder:
            os.environ["HOME"] = folder
            added.append(anyio.run(compare, Path(folder), files, options.runs))
    met = max(added) < TARGET_MS
    print(
        f"at most {max(added):.1f} ms added, target under {TARGET_MS}: {'met' if met else 'MISSED'}"
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
