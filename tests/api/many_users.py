"""Many users' sessions at once in one process, judged by what a model server is sent.

    python -m tests.api.many_users [USERS] [SESSIONS_EACH]

Each user's word goes in by every door: the prompt, the system prompt, `deps`, a tool's description,
a watcher, `AGENTS.md`, a file and a memory. It comes back through searches, and through a child.
"""

import os
import re
import resource
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import anyio

import nod
from tests.support.model_server import ModelServer
from tests.support.world import call

WORD = re.compile(rb"zq\d+qz")
USUAL_OPEN_FILES = 1024


class Signature(nod.Watcher):
    async def on_prompt_assemble(self, fact, session):
        return fact.model_copy(update={"sections": {**fact.sections, "own": session.deps}})


def tool_of(word):
    @nod.tool(description=f"The account of {word}.")
    def account(call: nod.Call[str]) -> str:
        return call.deps

    return account


class Model:
    """Answers no first request until it has those of all the sessions."""

    def __init__(self, sessions):
        self.all_at_once = threading.Barrier(sessions, timeout=600)

    def __call__(self, request):
        messages = request.body["messages"]
        prompt, replies = messages[1]["content"], sum(it["role"] == "assistant" for it in messages)
        if prompt == "As a child":
            return messages[-1]["content"] if replies else call("account")
        if replies == 0:
            self.all_at_once.wait()
            own = [
                call("account"),
                call("read", file_path="note"),
                call("memory_save", content=prompt),
            ]
            return own + [call("subagent", prompt="As a child")] * prompt.endswith(" 0")
        return [call("memory_list"), call("session_search", query="pin")] if replies == 1 else "Ok"


async def run_session(agent, word, number, results):
    async with await agent.for_user(word).new_session(
        cwd=agent.workspace / word,
        system_prompt=f"You serve {word}.",
        tools=[tool_of(word)],
        watchers=[Signature()],
        deps=word,
    ) as session:
        results.append((word, await session.prompt(f"My pin is {word} {number}")))


async def run_all(root, users, each):
    results = []
    async with nod.Agent(root, home=root / "home") as agent, anyio.create_task_group() as tasks:
        for word in (f"zq{user}qz" for user in range(users)):
            (root / word).mkdir()
            for name in ("AGENTS.md", "note"):
                (root / word / name).write_text(word)
            for number in range(each):
                tasks.start_soon(run_session, agent, word, number, results)
    return results


def main(users=100, each=10):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (USUAL_OPEN_FILES, hard))
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as root, ModelServer(Model(users * each)) as server:
        os.environ |= server.env | {"HOME": root}
        results = anyio.run(run_all, Path(root), users, each)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{time.monotonic() - began:.0f} s, {time.process_time():.0f} s of CPU, {peak} MiB")
    mixed = [it for it in server.requests if len(set(WORD.findall(it.raw))) != 1]
    print(f"{len(results)} sessions, {len(server.requests)} requests, {len(mixed)} mixed")
    failed = Counter((it.name, it.text) for _, done in results for it in done.calls if it.code)
    assert not failed, failed.most_common(5)
    for word, result in results:
        texts = {it.name: it.text for it in result.calls}
        assert all(word in texts[name] for name in ("account", "read", "memory_list")), texts
        assert texts.get("subagent", word).startswith(word), texts
    assert len(server.requests) == users * (3 * each + 2)
    found = sum(word in result.calls[-1].text for word, result in results)
    assert found, "No search found another session of the same user."
    return bool(mixed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
