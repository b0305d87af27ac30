"""The scripted agent and its turns, as ACP v2 has them."""

from functools import partial
from typing import Any

from nod_conformance.clients.v1.samples import chunk, tool_update, update
from nod_conformance.clients.v2 import profiles, samples
from nod_conformance.core.agent import VERSION, ScriptedAgent
from nod_conformance.core.transcript import Json, Line, advertises, as_list, dig
from nod_conformance.core.turn import Turn
from nod_protocol import ErrorCode

PING = "_nod/ping"
_REPLAY_PING_SECONDS = 2
_V1_NAMES = {"auth/login": "authenticate", "auth/logout": "logout"}


class V2Agent(ScriptedAgent):
    """It also serves the methods of version 1, which the audits report afterwards."""

    profile: profiles.V2Profile

    def __post_init__(self) -> None:
        super().__post_init__()
        self.children: set[str] = set()
        self._working_on: Line | None = None
        self._message_ids: dict[tuple[str, str], str] = {}
        self._echoes: list[tuple[str, Json]] = []

    def on_call(self, call: Line) -> None:
        asked, version = call.params.get("protocolVersion"), self.profile.version
        if call.method == "initialize" and call.is_request and asked in range(version):
            data = {"requested": asked, "supported": [version]}
            error = {"code": ErrorCode.UNSUPPORTED_PROTOCOL_VERSION.value, "data": data}
            self.connection.respond(call, error=error | {"message": "Unsupported version"})
        elif call.method == "session/close" and call.is_request and self._is_busy(call):
            self.tasks.start_soon(self._close_when_idle, call)
        else:
            super().on_call(call)

    def cancel_call(self, prompt: Line) -> Line | None:
        """Cancelling a child does not cancel its parent's work."""
        calls = self.connection.transcript.calls("session/cancel", "session/close")
        later = (call for call in calls if call.number > prompt.number)
        return next((call for call in later if call.session_id not in self.children), None)

    def initialize_result(self) -> Json:
        roots = "session.additionalDirectories"
        self.sessions.lists_roots = advertises(self.profile.capabilities, roots)
        self.sessions.supports_booleans = True
        return {
            "protocolVersion": self.profile.version,
            "info": {"name": "nod-scripted-agent", "version": VERSION},
            "capabilities": self.profile.capabilities,
            "authMethods": self.auth_methods(),
        }

    def auth_methods(self) -> list[Json]:
        if self.profile.sign_in == "agent":
            return [profiles.UNKNOWN_SIGN_IN, profiles.AGENT_SIGN_IN]
        is_offered = self.profile.sign_in and self.client_supports("auth.terminal")
        return [profiles.TERMINAL_SIGN_IN] if is_offered else []

    def open_session(self, call: Line) -> None:
        session_id = self.sessions.open(call.params)
        if call.method != "session/new":
            self.tasks.start_soon(self._resume, call)
            return
        self.connection.send_updates(session_id, *self.profile.early_updates)
        result = {"sessionId": session_id, "configOptions": self.options()}
        self.connection.respond(call, result=result)
        self.connection.send_updates(session_id, *self.profile.idle_updates)

    async def run_prompt(self, call: Line) -> None:
        send = partial(self.connection.send_updates, call.session_id)
        is_first = call is self.connection.transcript.calls("session/prompt")[0]
        if self.profile.rejects_first_prompt and is_first:
            self.reject(call, ErrorCode.INTERNAL_ERROR, "The prompt could not be stored")
            return
        key = (call.session_id, str(call.params.get("idempotencyKey") or call.number))
        is_retry = key in self._message_ids
        id_ = self._message_ids.setdefault(key, self.connection.vary.id("message"))
        steps = {
            "echo": partial(self._echo, call, id_),
            "answer": partial(self.connection.respond, call, result={"messageId": id_}),
            "running": partial(send, samples.state("running")),
            "idle": partial(send, samples.state("idle", **self.profile.ending)),
        }
        if is_retry:
            steps["answer"]()
        elif self._working_on and self._is_busy(call) and not self.cancel_call(self._working_on):
            steps["echo"]()  # It joins the work that is running.
            steps["answer"]()
        else:
            async with self.turn_lock:
                self._working_on = call
                for step in self.profile.opening:
                    await self.connection.vary.pause()
                    steps[step]()
                await self.on_prompt(self, call)
                if self.cancel_call(call):
                    self._withdraw_requests(call)
                    send(samples.state("idle", stopReason="cancelled"))
                else:
                    steps["idle"]()
                if "answer" not in self.profile.opening:
                    steps["answer"]()
                self._working_on = None

    def result(self, method: str, params: Json) -> Json | None:
        send = partial(self.connection.send_updates, str(params.get("sessionId")))
        if method == "tool_call/cancel":
            send(tool_update(str(params.get("toolCallId")), status="cancelled", capabilities=None))
        elif method == "terminal/cancel":
            ended: Json = {"exitStatus": {"signal": "SIGTERM"}, "capabilities": None}
            send(samples.terminal(str(params.get("terminalId")), **ended))
        else:
            return super().result(_V1_NAMES.get(method, method), params)
        return {}

    def options(self) -> list[Json]:
        return config_options(super().options())

    def _is_busy(self, call: Line) -> bool:
        return self._working_on is not None and self._working_on.session_id == call.session_id

    def _echo(self, prompt: Line, id_: str) -> None:
        echo = update("user_message", messageId=id_, content=as_list(prompt.params.get("prompt")))
        self._echoes.append((prompt.session_id, echo))
        self.connection.send_updates(prompt.session_id, echo)

    def _withdraw_requests(self, prompt: Line) -> None:
        for line in self.connection.transcript.lines[prompt.number :]:
            if line.sender == "agent" and line.is_request and not self.connection.response_to(line):
                self.connection.notify("$/cancel_request", {"requestId": line.body["id"]})

    async def _close_when_idle(self, call: Line) -> None:
        async with self.turn_lock:
            self.connection.respond(call, result={})

    async def _resume(self, call: Line) -> None:
        send, style = partial(self.connection.send_updates, call.session_id), self.profile.replay
        if (cursor := call.params.get("replayFrom")) is not None:
            if dig(cursor, "type") != "start":
                self.reject(call, ErrorCode.INVALID_PARAMS, "The only replay cursor is start")
                return
            if style != "empty":
                send(*samples.HISTORY, *(e for id_, e in self._echoes if id_ == call.session_id))
            if style == "broken":
                self.reject(call, ErrorCode.INTERNAL_ERROR, "The rest of the history is lost")
                return
            send(samples.REPLAY_COMPLETE)
            if style == "checked":
                ping = self.connection.request(PING, {"sessionId": call.session_id})
                is_answered = partial(self.connection.response_to, ping)
                await self.connection.wait_for(is_answered, _REPLAY_PING_SECONDS)
        send(samples.state("running" if self._is_busy(call) else "idle"))
        self.connection.respond(call, result={"configOptions": self.options()})


def config_options(options: list[Json]) -> list[Json]:
    """A profile's options as version 2 sends them, with `configId` for `id`."""
    return [{"configId" if k == "id" else k: v for k, v in each.items()} for each in options]


class V2Turn(Turn):
    agent: V2Agent
    _message_id = ""

    def chunk(self, words: str) -> Json:
        self._message_id = self._message_id or self.vary.id("message")
        return chunk(words, messageId=self._message_id)

    def say(self, words: str, cue: str | None = None) -> None:
        """Each is a new message, since a client adds a chunk to its message, wherever that is."""
        self._message_id = ""
        super().say(words, cue)

    def update(self, *updates: Json, session_id: str | None = None) -> None:
        announced = (each for each in updates if each["sessionUpdate"] == "subagent_update")
        self.agent.children.update(each["sessionId"] for each in announced)
        super().update(*updates, session_id=session_id)

    def supports(self, capability: str) -> bool:
        """Every client of version 2 has subagents."""
        return capability == "subagents" or super().supports(capability)

    def ask_permission(self, title: str, **params: Any) -> Line:
        call = {"toolCallId": self.vary.id("call"), "title": title, "kind": "other"}
        self.update(update("tool_call_update", **call), session_id=params.get("sessionId"))
        subject = {"type": "tool_call", "toolCall": call}
        fields = {"title": title, "subject": subject, "options": self.permission_options()}
        return self.request("session/request_permission", **fields | params)

    def ping_candidates(self) -> list[tuple[str, Json]]:
        fields = {"title": "Are you there? Choose any.", "options": self.permission_options()}
        return [(PING, {}), ("session/request_permission", fields)]
