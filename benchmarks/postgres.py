"""What a step costs on PostgreSQL, as a ratio to files. The model answers at once."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

import nod
from benchmarks.measuring import Spread
from nod.testing import ScriptedModel, call
from tests.support.postgres import running_cluster

TARGET_RATIO = 2
STEPS_PER_TURN = 20
KINDS = ("read", "write", "bash")


def step(kind: str, number: int) -> dict[str, object]:
    """No two are alike, or the turn would be stopped as a loop."""
    return {
        "read": call("read", file_path="notes.txt", offset=number + 1, limit=20),
        "write": call("write", file_path=f"out/{os.urandom(8).hex()}.txt", content="Text\n"),
        "bash": call("bash", command=f"echo {number} > out.txt"),
    }[kind]


async def timed_turn(folder: Path, store: nod.Store | None, kind: str) -> float:
    """The wall milliseconds of one step, in a new session. With no store, the home's files."""
    model = ScriptedModel([*(step(kind, number) for number in range(STEPS_PER_TURN)), "Done."])
    settings = {"permissions": {"allow": ["bash", "write"]}, "snapshots": False}
    async with nod.Agent(
        folder / "workspace", home=folder / "home", store=store, model=model, settings=settings
    ) as agent:
        session = await agent.new_session()
        began = time.perf_counter()
        result = await session.prompt("Go on.")
        seconds = time.perf_counter() - began
    assert [each.code for each in result.calls] == [None] * STEPS_PER_TURN
    return 1000 * seconds / (STEPS_PER_TURN + 1)


async def compare(folder: Path, store: nod.Store, kind: str, runs: int) -> float:
    """Print one row, and give its ratio. The two take turns, so that both meet the same load."""
    _, *rounds = [
        [await timed_turn(folder, each, kind) for each in (None, store)] for _ in range(runs + 1)
    ]
    files, postgres = (Spread.of(each[column] for each in rounds).median for column in (0, 1))
    print(f"{kind:8}{files:8.2f}{postgres:12.2f}{postgres / files:7.2f}")
    return postgres / files


def main() -> int:
    """Print the measurements, and fail if the target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15, help="turns of each kind (default: 15)")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be at least 1")

    print(f"Milliseconds for a step with one call, median of {runs} turns. Both sync to one disk.")
    print(f"{'call':8}{'files':>8}{'PostgreSQL':>12}{'ratio':>7}")
    with (
        TemporaryDirectory() as folder,
        running_cluster(fsync=True) as cluster,
        nod.PostgresStore(cluster.url()) as store,
    ):
        os.environ["HOME"] = folder
        os.environ.pop("NOD_STORE", None)
        (workspace := Path(folder, "workspace")).mkdir()
        (workspace / "notes.txt").write_text("A line of notes.\n" * 100)
        worst = max(anyio.run(compare, Path(folder), store, kind, runs) for kind in KINDS)
    met = worst <= TARGET_RATIO
    print(f"at most {worst:.2f} times, target {TARGET_RATIO}: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
