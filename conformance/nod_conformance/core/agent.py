"""The scripted agent: it responds to the client's calls, and passes each prompt to a handler.

It also serves methods that it did not advertise, so that one fault does not end the conversation.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.core.connection import Connection
from nod_conformance.core.profile import AUTH_METHODS, AgentProfile
from nod_conformance.core.samples import HISTORY
from nod_conformance.core.sessions import Sessions
from nod_conformance.core.transcript import Json, Line
from nod_protocol import ErrorCode

MAX_AUTH_REFUSALS = 5
MAX_LIST_PAGES = 60
"""Consecutive `session/list` requests. After that the client is looping, and gets an error."""
VERSION = version("nod-agent")

OPEN_METHODS = ("session/new", "session/load", "session/resume")
_NEED_AUTH = (*OPEN_METHODS, "session/prompt")

PromptHandler = Callable[["ScriptedAgent", Line], Awaitable[None]]


@dataclass
class ScriptedAgent:
    connection: Connection
    profile: AgentProfile
    scratch: Path
    on_prompt: PromptHandler
    tasks: TaskGroup

    def __post_init__(self) -> None:
        self.sessions = Sessions(self.profile, self.scratch)
        self.signed_in = False
        self._client_supports = self.connection.transcript.client_supports
        self._turn_lock = anyio.Lock()
        self._refusals = self._pages = 0

    def on_call(self, call: Line) -> None:
        if not call.is_request:
            return
        self._pages = self._pages + 1 if call.method == "session/list" else 0
        if self._pages > MAX_LIST_PAGES:
            self._reject(call, ErrorCode.INVALID_REQUEST, "The list has ended many times over")
        elif call.method in _NEED_AUTH and self._demands_auth():
            self._reject(call, ErrorCode.AUTH_REQUIRED, "Authentication required")
        elif call.method == "initialize":
            self.tasks.start_soon(self._initialize, call)
        elif call.method == "session/prompt":
            self.tasks.start_soon(self._prompt, call)
        elif call.method in OPEN_METHODS:
            self._open_session(call)
        elif (result := self._result(call.method, call.params)) is not None:
            self.connection.respond(call, result=result)
        else:
            self._reject(call, ErrorCode.METHOD_NOT_FOUND, "Method not found")

    def cancel_call(self, prompt: Line) -> Line | None:
        """The `session/cancel` or `session/close` that followed this prompt, if any."""
        calls = self.connection.transcript.calls("session/cancel", "session/close")
        return next((call for call in calls if call.number > prompt.number), None)

    async def _initialize(self, call: Line) -> None:
        self.sessions.supports_booleans = self._client_supports("session.configOptions.boolean")
        if self.profile.delay:
            await anyio.sleep(self.profile.delay)
        result = {
            "protocolVersion": self.profile.version,
            "agentCapabilities": self.profile.capabilities,
            "authMethods": self._auth_methods(),
            "agentInfo": {"name": "nod-scripted-agent", "version": VERSION},
        }
        self.connection.respond(call, result=result)

    async def _prompt(self, call: Line) -> None:
        async with self._turn_lock:
            await self.on_prompt(self, call)
            reason = "cancelled" if self.cancel_call(call) else "end_turn"
            self.connection.respond(call, result={"stopReason": reason})

    def _open_session(self, call: Line) -> None:
        session_id = self.sessions.open(call.params)
        send = partial(self.connection.send_updates, session_id)
        result = self.sessions.settings()
        if call.method == "session/new":
            send(*self.profile.early_updates)
            result = {"sessionId": session_id, **result}
        elif call.method == "session/load":
            send(*HISTORY)
        self.connection.respond(call, result=result)
        send(*self.profile.idle_updates)

    def _result(self, method: str, params: Json) -> Json | None:
        match method:
            case "authenticate" | "logout":
                self.signed_in, self._refusals = method == "authenticate", 0
                if self.connection.transcript.calls("auth/status"):
                    self.connection.notify("auth/status_update", self._auth_status())
            case "auth/status":
                return self._auth_status()
            case "session/set_title":
                title = str(params.get("title")).strip()
                self.sessions.titles[str(params.get("sessionId"))] = title
                return {"title": title}
            case "session/list":
                return self.sessions.page(params.get("cursor"))
            case "session/set_config_option":
                self.sessions.set(params.get("configId"), params.get("value"))
                return {"configOptions": self.sessions.options()}
            case "session/set_mode":
                self.sessions.set("mode", params.get("modeId"))
            case "session/delete":
                self.sessions.delete(str(params.get("sessionId")))
            case "session/close" | "session/cancel":
                pass
            case _:
                return None
        return {}

    def _auth_methods(self) -> list[Json]:
        kind = self.profile.sign_in
        if kind == "terminal" and not self._client_supports("auth.terminal"):
            return []
        return [AUTH_METHODS[kind]] if kind else []

    def _auth_status(self) -> Json:
        if not self.profile.sign_in:
            return {"state": "not_required"}
        return {"state": "authenticated" if self.signed_in else "unauthenticated"}

    def _demands_auth(self) -> bool:
        """True until the client signs in, or has been refused `MAX_AUTH_REFUSALS` times."""
        if self.signed_in or not self._auth_methods():
            return False
        self._refusals += 1
        return self._refusals <= MAX_AUTH_REFUSALS

    def _reject(self, call: Line, code: ErrorCode, message: str) -> None:
        self.connection.respond(call, error={"code": code.value, "message": message})
