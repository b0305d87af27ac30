"""A raw ACP client for the real `nod acp` process. It shares no code with the server.

Every line that nod sends is checked strictly against the schema as it is read.
"""

import itertools
import json
import queue
import subprocess
import sys
import threading
from contextlib import suppress

from nod_protocol.acp.v1 import METHODS

NOD = [sys.executable, "-m", "nod"]
PATIENCE = 60


class Failed(Exception):
    """An error response."""

    def __init__(self, error):
        super().__init__(error)
        self.code, self.message, self.data = error["code"], error["message"], error.get("data")


def choose(option, **more):
    """A handler of permission requests that always selects `option`."""
    return lambda params: {"outcome": {"outcome": "selected", "optionId": option, **more}}


class Client:
    def __init__(self, args, *, cwd, env, command=NOD, start=subprocess.Popen):
        pipe = subprocess.PIPE
        self.process = start(
            [*command, *args], cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe
        )
        self.cwd = cwd
        self.seen = []
        """Every message from nod that has been looked at, in order."""
        self.handlers = {"session/request_permission": choose("allow")}
        """By method. One gives a result, raises `Failed`, or returns None to stay silent."""
        self.session = None
        self.reading = threading.Event()
        """Clear it to be a slow reader."""
        self.reading.set()
        self._ids = itertools.count(1)
        self._methods = {}
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
            self.reading.wait()
        self._lines.put(b"")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *messages):
        """All in one write."""
        lines = (json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
        self.write("".join(lines).encode())

    def request(self, method, **params):
        """A request for `send`."""
        self._methods[id_ := next(self._ids)] = method
        return {"id": id_, "method": method, "params": params}

    def start(self, method, **params):
        self.send(request := self.request(method, **params))
        return request["id"]

    def next(self):
        """The next message. A request is answered first. Raises EOFError when nod has gone."""
        line = self._lines.get(timeout=PATIENCE)
        if not line.endswith(b"\n"):
            self._lines.put(b"")
            raise EOFError(self.process.stderr.read().decode())
        self.seen.append(message := json.loads(line))
        if (method := message.get("method")) is not None:
            METHODS[method].parse_params(message["params"], lenient=False)
            if "id" in message:
                self._answer(message)
        elif "result" in message and self._methods.get(message["id"]) in METHODS:
            METHODS[self._methods[message["id"]]].parse_result(message["result"], lenient=False)
        return message

    def _answer(self, request):
        try:
            result = self.handlers[request["method"]](request["params"])
        except Failed as failed:
            self.send({"id": request["id"], "error": failed.args[0]})
        else:
            if result is not None:
                self.send({"id": request["id"], "result": result})

    def until(self, condition):
        while not condition(message := self.next()):
            pass
        return message

    def until_update(self, **fields):
        def fits(message):
            return fields.items() <= message.get("params", {}).get("update", {}).items()

        return self.until(fits)["params"]["update"]

    def finish(self, id_):
        def answers(message):
            return "method" not in message and message["id"] == id_

        response = next(filter(answers, self.seen), None) or self.until(answers)
        if "error" in response:
            raise Failed(response["error"])
        return response["result"]

    def call(self, method, **params):
        return self.finish(self.start(method, **params))

    def initialize(self, **capabilities):
        return self.call("initialize", protocolVersion=1, clientCapabilities=capabilities)

    def new(self, **params):
        result = self.call("session/new", **{"cwd": str(self.cwd), "mcpServers": [], **params})
        self.session = result["sessionId"]
        return result

    def load(self, session, method="session/load", **params):
        params = {"sessionId": session, "cwd": str(self.cwd), "mcpServers": [], **params}
        result = self.call(method, **params)
        self.session = session
        return result

    def start_prompt(self, prompt="go"):
        blocks = [{"type": "text", "text": prompt}] if isinstance(prompt, str) else prompt
        return self.start("session/prompt", sessionId=self.session, prompt=blocks)

    def prompt(self, prompt="go"):
        return self.finish(self.start_prompt(prompt))["stopReason"]

    def cancel(self):
        self.send({"method": "session/cancel", "params": {"sessionId": self.session}})

    def received(self, method):
        return [message["params"] for message in self.seen if message.get("method") == method]

    def updates(self, *kinds):
        updates = (params["update"] for params in self.received("session/update"))
        return [update for update in updates if not kinds or update["sessionUpdate"] in kinds]

    def text(self, kind="agent_message_chunk"):
        return "".join(update["content"].get("text", "") for update in self.updates(kind))

    def calls(self):
        """Each tool call as an editor would show it now."""
        calls = {}
        for update in self.updates("tool_call", "tool_call_update"):
            is_new = update["sessionUpdate"] == "tool_call"
            assert is_new == (update["toolCallId"] not in calls), update
            calls.setdefault(update["toolCallId"], {}).update(update)
        return list(calls.values())

    def close(self):
        """End the input, and give nod's exit code."""
        self.reading.set()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def dispose(self):
        self.close()
        self._reader.join(PATIENCE)
        self.process.stdout.close()
        self.process.stderr.close()
