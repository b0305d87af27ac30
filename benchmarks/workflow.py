"""A workflow of 1,000 children, 50 at once, through `nod acp` on a model with 200 ms of latency."""

import asyncio
import os
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import agents
from benchmarks.driver import spawn
from benchmarks.measuring import tree_cpu, tree_memory
from benchmarks.model import serving, tool_call

CHILDREN, AT_ONCE, LATENCY = 1000, 50, 0.2
MAX_MIB = 200

SCRIPT = """
import asyncio
answers = await asyncio.gather(*[agent(f"Task {n}") for n in range(args)])
answers.count("ok")
"""


async def reply(body: bytes) -> list[dict]:
    last = body[-1000:]
    if b'"content":"Task ' in last:
        await asyncio.sleep(LATENCY)
        return [{"content": "ok"}]
    if size := re.search(rb'"content":"Run (\d+)"}]', last):
        arguments = {"script": SCRIPT, "args": int(size[1]), "concurrency": AT_ONCE}
        return [tool_call("workflow", f"run{int(size[1])}", **arguments)]
    return [{"content": "done"}]


def mib(pid: int, field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def open_records(pid: int) -> int:
    return sum(os.readlink(fd).endswith(".jsonl") for fd in Path(f"/proc/{pid}/fd").iterdir())


def main() -> int:
    samples: list[float] = []

    async def sample_and_reply(body: bytes) -> list[dict]:
        """The sandbox's process ends with the workflow, so it is weighed as the last child runs."""
        if b'"Task %d"' % (CHILDREN - 1) in body[-1000:]:
            samples.append(tree_memory(pid) - mib(pid, "VmRSS"))
        return await reply(body)

    with TemporaryDirectory() as folder, serving(sample_and_reply) as url:
        env = {"HOME": folder, "NOD_HOME": f"{folder}/home", "NOD_BASE_URL": url, "NOD_MODEL": "m"}
        with spawn(agents.nod(), cwd=Path(folder), env=env) as agent:
            pid = agent.process.pid
            agent.request("initialize", protocolVersion=1)
            session = agent.request("session/new", cwd=folder, mcpServers=[])["sessionId"]

            def run(children: int) -> None:
                prompt = [{"type": "text", "text": f"Run {children}"}]
                agent.request("session/prompt", sessionId=session, prompt=prompt)
                if f"{children}\\n[Agents: {children} ran" not in str(agent.notifications[-4:]):
                    sys.exit(f"The workflow failed: {agent.notifications[-4:]}")

            run(AT_ONCE)  # Imports and connections, which a first turn pays for whatever it does.
            before, cpu, started = mib(pid, "VmRSS"), tree_cpu(pid), time.perf_counter()
            run(CHILDREN)
            seconds, cpu = time.perf_counter() - started, tree_cpu(pid) - cpu
            peak, after, records = mib(pid, "VmHWM"), mib(pid, "VmRSS"), open_records(pid)

    peak += max(samples)
    ideal = CHILDREN / AT_ONCE * LATENCY
    met = peak <= MAX_MIB and records == 1
    print(__doc__)
    print(f"time    {seconds:.2f} s, {seconds / ideal:.2f} times the ideal {ideal:.0f} s")
    print(f"CPU     {1000 * cpu / CHILDREN:.1f} ms a child")
    print(f"memory  {before:.0f} MiB before, {after:.0f} after, {peak:.0f} at the peak")
    print(f"records open afterwards: {records}")
    print(f"target: {MAX_MIB} MiB and 1 record: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
