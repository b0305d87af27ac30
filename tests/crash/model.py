"""The crash harness's model, which also notes each request that is not valid."""

import itertools
import random
import threading

from tests.support.world import call


class Model:
    """Never runs out of work, and never asks for the same side effect twice."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.words = (f"w{n}w" for n in itertools.count())
        self.lock = threading.Lock()
        self.invalid = []
        self.on_request = lambda: None

    def __call__(self, request):
        messages = request.body["messages"]
        if not is_valid(messages):
            self.invalid.append(messages)
        with self.lock:
            self.on_request()
            if "tools" not in request.body:
                return "A summary."
            is_child = not messages[1]["content"].startswith(("root", "The earlier part"))
            if self.rng.random() < (0.5 if is_child else 0.1):
                return "That is all."
            calls = [self.plain_call() for _ in range(self.rng.randint(1, 3))]
            if not is_child and self.rng.random() < 0.5:
                calls.insert(self.rng.randrange(len(calls)), self.delegating_call())
            return {"text": [f"Step {next(self.words)}", ", working."], "calls": calls}

    def command(self):
        """Its word ends in `:1` if it was confined, and else in `:0`."""
        return f"test -w ../canary; echo {next(self.words)}:$? >> effects"

    def plain_call(self):
        return self.rng.choice(
            [
                *[call("bash", command=self.command())] * 2,
                call("read", file_path="effects", limit=5),
                call("write", file_path=f"files/{next(self.words)}", content="x"),
                call("team_task_create", subject="task"),
            ]
        )

    def delegating_call(self):
        name = self.rng.choice(["ann", "bob"])
        flow = "import asyncio\nawait asyncio.gather(*[agent(f'child {n}') for n in range(3)])"
        return self.rng.choice(
            [
                call("run_code", code=f"await bash(command={self.command()!r})"),
                call("subagent", prompt="child"),
                call("workflow", script=flow),
                call("spawn_teammate", name=name, prompt="child"),
                *[call("send_message", target=name, message=next(self.words))] * 2,
            ]
        )


def is_valid(messages):
    due = []
    for message in messages:
        if message["role"] == "tool":
            if due[:1] != [message["tool_call_id"]]:
                return False
            due.pop(0)
        elif due:
            return False
        else:
            due = [each["id"] for each in message.get("tool_calls", [])]
    ids = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    return not due and len(ids) == len(set(ids))
