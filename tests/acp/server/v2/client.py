"""A raw v2 client for the real process. It applies patches, and checks their rules as it reads."""

import base64
import json
from collections import defaultdict

from nod_protocol.acp import v2
from tests.support.client import PATIENCE, Client

INFO = {"name": "test", "version": "1"}
FINAL = ("completed", "failed", "cancelled")
MESSAGES = ("user_message", "agent_message", "agent_thought", "session_message")


class Shown:
    """One session as an editor would show it."""

    def __init__(self):
        self.messages, self.calls, self.terminals = {}, {}, {}
        self.states = []

    def apply(self, update):
        kind, fields = update["sessionUpdate"], dict(update)
        if kind.removesuffix("_chunk") in MESSAGES:
            new = {"role": kind.removesuffix("_chunk"), "content": []}
            message = self.messages.setdefault(update["messageId"], new)
            assert message["role"] == new["role"]
            is_chunk, content = kind.endswith("_chunk"), update["content"]
            message["content"] = [*message["content"], content] if is_chunk else content
        elif kind == "tool_call_update":
            call = self.calls.setdefault(update["toolCallId"], {"status": "pending"})
            assert call["status"] not in FINAL
            assert call["status"] == "pending" or update.get("status") != "pending"
            call |= fields
            links = [it["terminalId"] for it in call.get("content", ()) if it["type"] == "terminal"]
            assert set(links) <= set(self.terminals)
        elif kind == "tool_call_content_chunk":
            self.calls[update["toolCallId"]].setdefault("content", []).append(update["content"])
        elif kind == "terminal_update":
            if "output" in fields:
                fields["output"] = base64.b64decode(update["output"]["data"]).decode()
            self.terminals.setdefault(update["terminalId"], {}).update(fields)
        elif kind == "terminal_output_chunk":
            terminal = self.terminals[update["terminalId"]]
            assert "exitStatus" not in terminal
            terminal["output"] += base64.b64decode(update["data"]).decode()
        elif kind == "state_update":
            self.states.append(update.get("stopReason") or update["state"])
            if update["state"] == "idle":
                assert all(it["status"] in FINAL for it in self.calls.values()) or self.may_wait
                running = [id_ for id_, it in self.terminals.items() if "exitStatus" not in it]
                assert running == [it["terminalId"] for it in update.get("background", ())]

    may_wait = False

    @property
    def chat(self):
        """Each message that has any content: its role and its text."""
        return [
            (each["role"].split("_")[0], "".join(it.get("text", "") for it in each["content"]))
            for each in self.messages.values()
            if each["content"]
        ]


class ClientV2(Client):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.sessions = defaultdict(Shown)

    @property
    def shown(self):
        return self.sessions[self.session]

    def next(self):
        line = self._lines.get(timeout=PATIENCE)
        assert line, self.process.stderr.read().decode()
        self.seen.append(message := json.loads(line))
        if (method := message.get("method")) is not None:
            params = v2.METHODS[method].parse_params(message["params"], lenient=False)
            if "id" in message:
                self._answer(message)
            elif method == "session/update":
                assert not isinstance(params.update, v2.OtherSessionUpdate | v2.OtherStateUpdate)
                self.sessions[params.session_id].apply(message["params"]["update"])
        elif "result" in message:
            v2.METHODS[self._methods[message["id"]]].parse_result(message["result"], lenient=False)
        return message

    def initialize(self, **capabilities):
        return self.call("initialize", protocolVersion=2, info=INFO, capabilities=capabilities)

    def resume(self, session, *, replay=True, **more):
        """The updates that came before the response."""
        self.sessions.clear()
        first, cursor = len(self.updates()), {"replayFrom": {"type": "start"}} if replay else {}
        self.load(session, "session/resume", **cursor, **more)
        return self.updates()[first:]

    def start_prompt(self, prompt="go", **more):
        blocks = [{"type": "text", "text": prompt}] if isinstance(prompt, str) else prompt
        return self.start("session/prompt", sessionId=self.session, prompt=blocks, **more)

    def say(self, prompt="go", **more):
        return self.finish(self.start_prompt(prompt, **more))["messageId"]

    def wait(self, condition):
        while not condition():
            self.next()

    def idle(self):
        """Wait until the session is, and give the stop reason."""
        self.wait(lambda: self.shown.states[-1] not in ("running", "requires_action"))
        return self.shown.states[-1]

    def prompt(self, prompt="go", **more):
        before = len(self.shown.states)
        self.say(prompt, **more)
        self.wait(lambda: len(self.shown.states) > before)
        return self.idle()

    def question(self):
        """The next permission request, which is left open."""
        self.handlers["session/request_permission"] = lambda params: None
        return self.until(lambda message: message.get("method") == "session/request_permission")

    def answer(self, question, option="allow"):
        outcome = {"outcome": "selected", "optionId": option}
        self.send({"id": question["id"], "result": {"outcome": outcome}})

    def output(self, text):
        """Wait until a terminal shows `text`, and give its id."""

        def found():
            terminals = (it for each in self.sessions.values() for it in each.terminals.values())
            return next((it["terminalId"] for it in terminals if text in it["output"]), None)

        self.wait(found)
        return found()


def spawn(world):
    world.clients.append(client := ClientV2(["acp", "--v2"], cwd=world.workspace, env=world.env))
    return client


def connect(world, **capabilities):
    (client := spawn(world)).initialize(**capabilities)
    return client


def session(world, *steps, **capabilities):
    if steps:
        world.script(*steps)
    (client := connect(world, **capabilities)).new()
    return client
