"""The resident memory of `nod acp`: as it resumes a long record, and as a session grows long."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks import agents
from benchmarks.driver import AgentError, Driver, spawn
from benchmarks.measuring import rest
from benchmarks.model import serving, tool_call
from benchmarks.responsiveness import Scene, long_record, new_scene
from benchmarks.trial import TEXT, require

RECORD_MEGABYTES, MAX_PEAK_TO_RECORD = 100, 2.5
TURNS, MAX_GROWTH = 10_000, 1.2
WINDOW_TOKENS = 128_000
NOTES = 50


@contextmanager
def started(scene: Scene) -> Iterator[Driver]:
    with spawn(agents.nod(), cwd=scene.cwd, env=scene.env) as driver:
        driver.request("initialize", protocolVersion=1, clientCapabilities={})
        yield driver


def megabytes(driver: Driver, field: str) -> float:
    """`VmRSS` or its peak, `VmHWM`, once the work that nod puts off, its index, is done too."""
    rest(pid := driver.process.pid)
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 / 10**6 for line in lines if line.startswith(field))


def prompt(driver: Driver, session: str, text: str) -> str:
    blocks = [{"type": "text", "text": text}]
    reason = driver.request("session/prompt", sessionId=session, prompt=blocks)["stopReason"]
    require(reason == "end_turn", f"a turn ended with {reason}")
    return "".join(update["content"]["text"] for update in driver.updates(TEXT))


def new_session(driver: Driver, scene: Scene) -> str:
    return driver.request("session/new", cwd=str(scene.cwd), mcpServers=[])["sessionId"]


def record_of(scene: Scene, session: str) -> bytes:
    [path] = scene.home.glob(f"sessions/*/{session}.jsonl")
    return path.read_bytes()


def show(label: str, figure: float, unit: str = "MB") -> None:
    print(f"  {label:<48}{figure:>9,.1f} {unit}", flush=True)


def judge(label: str, ratio: float, target: float) -> bool:
    verdict = "met" if ratio <= target else "MISSED"
    print(f"  {label:<48}{ratio:>9.2f}    target: at most {target}: {verdict}", flush=True)
    return ratio <= target


def resume(scene: Scene, scale: float) -> bool:
    """The worst case: the record has no summary, so all of it is replayed and sent to the model."""
    session = long_record(scene, max(round(RECORD_MEGABYTES * scale), 1))
    record = record_of(scene, session)
    size, calls = len(record) / 10**6, record.count(b'"kind":"tool/result"')
    with started(scene) as driver:
        prompt(driver, new_session(driver, scene), "Hello")
        idle = megabytes(driver, "VmRSS")
        driver.request("session/load", sessionId=session, cwd=str(scene.cwd), mcpServers=[])
        replayed = len(driver.updates("tool_call"))
        require(replayed == calls, f"it replayed {replayed:,} of {calls:,} calls")
        loaded = megabytes(driver, "VmHWM")
        prompt(driver, session, "Go on.")
        sent = scene.last_request.count(b'"role":"tool"')
        require(sent == calls, f"the model got {sent:,} of {calls:,} results")
        listed = driver.request("session/list", cwd=str(scene.cwd))["sessions"]
        require(listed[0]["sessionId"] == session, "the session was not indexed")
        peak = megabytes(driver, "VmHWM")
    print(f"Resuming a record of {size:,.0f} MB, with {calls:,} calls and no summary")
    show("idle, after one short turn", idle)
    show("peak through session/load and its replay", loaded)
    show("peak through one prompt, and the index", peak)
    show("added over the idle process", peak - idle)
    return judge("peak, to the record's size", peak / size, MAX_PEAK_TO_RECORD)


def long_session(scene: Scene, scale: float) -> bool:
    """Each turn has a prompt of 200 characters, a read of 1 kB and a reply of 500."""
    late = max(round(TURNS * scale), 10)
    early, steps, resident = late // 10, count(), {}

    def words(kind: str, turn: int, length: int) -> str:
        return (f"{kind} {turn} goes on. " * length)[:length]

    async def reply(body: bytes) -> list[dict]:
        if b'"tools":' not in body:
            return [{"content": words("Summary", 0, 4000)}]
        turn, has_read = divmod(next(steps), 2)
        read = tool_call("read", f"call_{turn:024}", file_path=f"{turn % NOTES}.txt")
        return [{"content": words("Reply", turn, 500)} if has_read else read]

    for number in range(NOTES):
        (scene.cwd / f"{number}.txt").write_text(f"{words('Note', number, 63)}\n" * 16)
    scene.settings(limits={"window": WINDOW_TOKENS})
    with serving(reply) as scene.url, started(scene) as driver:
        session = new_session(driver, scene)
        for turn in range(late):
            said = prompt(driver, session, words("Prompt", turn, 200))
            require(said == words("Reply", turn, 500), f"turn {turn} was answered {said[:80]!r}")
            read = driver.updates("tool_call_update")[-1]
            require(read["status"] == "completed", f"the read of turn {turn} failed: {read}")
            if turn + 1 in (early, late):
                resident[turn + 1] = megabytes(driver, "VmRSS")
    record = record_of(scene, session)
    summaries = record.count(b'"supersedes":')
    require(record.count(b'"kind":"turn/end"') == late, "the record lacks turns")
    require(summaries >= late // 500, f"only {summaries} summaries were made")
    print(f"One session with {summaries:,} summaries, whose record is {len(record) / 10**6:.0f} MB")
    for turns, figure in resident.items():
        show(f"resident after {turns:,} turns", figure)
    return judge("the later, to the earlier", resident[late] / resident[early], MAX_GROWTH)


WORKS = {"resume": resume, "long-session": long_session}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.memory", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument(
        "--scale", type=float, default=1, help="of the sizes; the targets are set for 1"
    )
    options = parser.parse_args()
    print(__doc__)
    verdicts = [measure(name, options.scale) for name in options.only]
    return 0 if all(verdicts) else 1


def measure(name: str, scale: float) -> bool:
    try:
        with new_scene() as scene:
            return WORKS[name](scene, scale)
    except (AgentError, TimeoutError) as error:
        print(f"{name} FAILED: {error!r}", flush=True)
        return False


if __name__ == "__main__":
    sys.exit(main())
