"""A user's machine in a temporary folder: a workspace, a home, and the ways to run nod there."""

import itertools
import json
import os
import subprocess
import time

import nod
from nod.providers.script import ScriptedModel
from tests.support.client import NOD, PATIENCE, Client


def call(tool, /, **arguments):
    """One call in a scripted reply."""
    return {"name": tool, "arguments": arguments}


def replies(*steps):
    """A script. A step is a text, a `call`, a list of calls, or a whole reply."""

    def reply(step):
        if isinstance(step, str):
            return {"text": step}
        if isinstance(step, list):
            return {"calls": step}
        return {"calls": [step]} if "name" in step else step

    return [reply(step) for step in steps]


class World:
    def __init__(self, root):
        self.root = root
        self.workspace = root / "my prøject"
        self.user_home = root / "user"
        self.home = self.user_home / ".nod"
        self.workspace.mkdir()
        self.user_home.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.user_home), "LANG": "C.UTF-8"}
        self.clients = []
        self._scripts = itertools.count()

    def write(self, name, content):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def settings(self, **settings):
        self.home.mkdir(exist_ok=True)
        (self.home / "settings.json").write_text(json.dumps(settings))

    def script(self, *steps, children=None, **answers):
        """Select the scripted model for the processes that start from now on."""
        path = self.root / f"script-{next(self._scripts)}.json"
        by_prompt = {prompt: replies(*theirs) for prompt, theirs in (children or {}).items()}
        path.write_text(json.dumps({"replies": replies(*steps), "children": by_prompt, **answers}))
        self.env["NOD_MODEL"] = f"script/{path}"
        return self.env["NOD_MODEL"]

    def spawn(self, *args, cwd=None, **options):
        """`nod acp`, or nod with `args`, before `initialize`."""
        client = Client(args or ["acp"], cwd=cwd or self.workspace, env=self.env, **options)
        self.clients.append(client)
        return client

    def connect(self, *args, **capabilities):
        client = self.spawn(*args)
        client.initialize(**capabilities)
        return client

    def session(self, *args, **capabilities):
        """`nod acp`, initialized and with a new session."""
        client = self.connect(*args, **capabilities)
        client.new()
        return client

    def run(self, *args, input="", **options):
        """A command of nod, to its end."""
        options = {"cwd": self.workspace, "env": self.env, "timeout": PATIENCE, **options}
        return subprocess.run([*NOD, *args], input=input, text=True, capture_output=True, **options)

    def agent(self, *steps, **options):
        """The user's own agent in this process, playing `steps` unless it is given a model."""
        model = {"model": ScriptedModel(replies(*steps))} if steps else {}
        return nod.Agent(
            self.workspace, **{"home": self.home, "personal": True, **model, **options}
        )

    def wait_for(self, path):
        """The line that a command writes to `path`."""
        deadline = time.monotonic() + PATIENCE
        while not (path.exists() and path.read_text().endswith("\n")):
            assert time.monotonic() < deadline, f"{path} was never written"
            time.sleep(0.01)
        return path.read_text()

    def record_path(self, session):
        [path] = self.home.glob(f"sessions/*/{session}.jsonl")
        return path

    def record(self, session, *kinds):
        """A session's entries as they are on disk; with `kinds`, the data of those."""
        entries = list(map(json.loads, self.record_path(session).read_bytes().splitlines()))
        return [each["data"] for each in entries if each["kind"] in kinds] if kinds else entries

    def results(self, session):
        return self.record(session, "tool/result")
