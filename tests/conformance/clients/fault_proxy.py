"""A proxy between a correct client and the agent, which injects one fault.

    fault_proxy.py [PACKAGE:]FAULT FOLDER AGENT [ARGUMENT...]

It uses the standard library alone, so that it starts quickly.
"""

import contextlib
import importlib
import json
import os
import subprocess
import sys
import threading


class FaultProxy:
    """Passes messages on unchanged. A fault replaces one of these methods."""

    def __init__(self):
        self.requests = {}
        self.methods = {}
        self.state = {}
        self.agent = None
        self._locks = threading.Lock(), threading.Lock()

    def start(self, command):
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def lines_from_agent(self):
        return self.agent.stdout

    def read(self, line):
        try:
            return json.loads(line)
        except ValueError:
            return None

    def from_agent(self, message):
        self.to_client(message)

    def from_client(self, message):
        self.to_agent(message)

    def encode(self, message):
        return json.dumps(message, ensure_ascii=False).encode() + b"\n"

    def agent_ended(self):
        self.crash()

    def to_agent(self, message):
        data = message if isinstance(message, bytes) else self.encode(message)
        with self._locks[0], contextlib.suppress(ValueError):  # It is closed, after a crash.
            self.agent.stdin.write(data)
            self.agent.stdin.flush()

    def to_client(self, message):
        with self._locks[1]:
            sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
            sys.stdout.buffer.flush()

    def answer(self, request, **outcome):
        self.to_agent({"jsonrpc": "2.0", "id": request.get("id"), **outcome})

    def call(self, method, params, **envelope):
        self.to_agent(
            {"jsonrpc": "2.0", "id": "extra", "method": method, "params": params} | envelope
        )

    def request_of(self, message):
        """The agent's request that a message from the client answers."""
        return {} if "method" in message else self.requests.get(message.get("id"), {})

    def crash(self, code=1):
        """It reaps the agent first, since the client would wait seconds for an orphan."""
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self.agent.stdin.close()
            self.agent.wait(2)
        os._exit(code)

    def run(self, command):
        self.agent = self.start(command)
        if os.environ.get("NOD_SIGN_IN") or "--nod-sign-in" in command:
            sys.exit(self.agent.wait())
        threading.Thread(target=self._listen, daemon=True).start()
        for line in sys.stdin.buffer:
            message = json.loads(line)
            if "method" in message and "id" in message:
                self.methods[message["id"]] = message["method"]
            self.from_client(message)
        self.crash(0)

    def _listen(self):
        for line in self.lines_from_agent():
            if message := self.read(line):
                if "method" in message and "id" in message:
                    self.requests[message["id"]] = message
                elif isinstance(result := message.get("result"), dict):
                    self.state |= result
                self.from_agent(message)
        self.agent_ended()


if __name__ == "__main__":
    package, _, name = sys.argv[1].rpartition(":")
    fault = importlib.import_module(package or "faults").FAULTS[name]
    os.chdir(sys.argv[2])
    type("Faulty", (FaultProxy,), fault.methods)().run(sys.argv[3:])
