"""The memory of one `nod serve` with 1,000 open sessions, of which 100 stream a turn at once."""

import argparse
import asyncio
import json
import os
import secrets
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.measuring import tree_cpu
from benchmarks.model import serving, tool_call

TARGET_MIB = 500
WORDS = 500


class Client:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = count()
        self.words: Counter[str] = Counter()

    async def call(self, method: str, **params: object) -> dict:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        await self._socket.send(json.dumps(request))
        while "method" in (message := json.loads(await self._socket.recv())):
            update = message["params"]["update"]
            if update["sessionUpdate"] == "agent_message_chunk":
                self.words[message["params"]["sessionId"]] += len(update["content"]["text"].split())
        if "error" in message:
            sys.exit(f"{method} failed: {message['error']}")
        return message["result"]

    async def turn(self, session: str) -> None:
        prompt = [{"type": "text", "text": "Read the notes, and tell me of them."}]
        result = await self.call("session/prompt", sessionId=session, prompt=prompt)
        if (result["stopReason"], self.words[session]) != ("end_turn", WORDS):
            sys.exit(f"A turn ended as {result}, with {self.words[session]} of {WORDS} words.")


def report(stage: str, pid: int) -> float:
    """Gives the most memory that the process has had, in MiB."""
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    now, peak = (int(status[name].split()[0]) / 1024 for name in ("VmRSS", "VmHWM"))
    process = psutil.Process(pid)
    counts = f"{process.num_fds():7}{process.num_threads():9}{len(process.children()):10}"
    print(f"{stage:34}{now:8.0f}{peak:9.0f}{counts}{tree_cpu(pid):7.1f}", flush=True)
    return peak


async def load(url: str, token: str, pid: int, cwd: Path, sessions: int, turns: int) -> float:
    """Each client has a connection and its share of the sessions. Every session has one turn."""
    clients: dict[Client, list[str]] = {}
    print(f"{'':34}{'RSS MiB':>8}{'peak':>9}{'files':>7}{'threads':>9}{'children':>10}{'CPU s':>7}")
    report("Listening", pid)
    for _ in range(turns):
        headers = {"Authorization": f"Bearer {token}"}
        client = Client(await connect(url, additional_headers=headers, ping_interval=None))
        await client.call("initialize", protocolVersion=1)
        clients[client] = [
            (await client.call("session/new", cwd=str(cwd), mcpServers=[]))["sessionId"]
            for _ in range(sessions // turns)
        ]
    report(f"{sessions:,} sessions open", pid)
    start = time.perf_counter()
    for at in range(sessions // turns):
        await asyncio.gather(*(client.turn(own[at]) for client, own in clients.items()))
    seconds = time.perf_counter() - start
    peak = report(f"After a turn in each, {turns} at once", pid)
    print(f"\n{sessions * WORDS / seconds:,.0f} chunks a second reached the clients.")
    return peak


def measure(folder: Path, sessions: int, turns: int) -> float:
    everyone = asyncio.Barrier(turns)

    async def reply(body: bytes) -> list[dict]:
        if json.loads(body)["messages"][-1]["role"] != "tool":
            return [tool_call("read", "call_1", path="notes.txt")]
        await everyone.wait()  # So all the replies do stream at once.
        return [{"content": "word "}] * WORDS

    (cwd := folder / "workspace").mkdir()
    (cwd / "notes.txt").write_text("A line of the notes.\n" * 200)
    token = secrets.token_urlsafe()
    command = [sys.executable, "-m", "nod", "serve", "--listen", "127.0.0.1:0"]
    command += ["--max-user-sessions", str(sessions), "--max-user-connections", str(turns)]
    with serving(reply) as base_url:
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "NOD_SERVE_TOKEN": token}
        env |= {"NOD_BASE_URL": base_url, "NOD_MODEL": "mock"}
        with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE) as server:
            try:
                url = server.stdout.readline().decode().split()[-1].replace("http", "ws", 1)
                return asyncio.run(load(url, token, server.pid, cwd, sessions, turns))
            finally:
                server.terminate()


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.serve", description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000, help="open sessions (1000)")
    parser.add_argument("--turns", type=int, default=100, help="turns at once (100)")
    options = parser.parse_args()
    if not 0 < options.turns <= options.sessions or options.sessions % options.turns:
        parser.error("--sessions must be a multiple of --turns")
    with TemporaryDirectory() as folder:
        peak = measure(Path(folder).resolve(), options.sessions, options.turns)
    print(f"The peak was {peak:.0f} MiB, and the target is at most {TARGET_MIB}.")
    return 0 if peak <= TARGET_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
