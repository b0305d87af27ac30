"""The scripted agent: it responds to the client's calls, and passes each prompt to a handler.

It also serves methods that it did not advertise, so that one fault does not end the conversation.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.core.connection import Connection
from nod_conformance.core.profile import AgentProfile
from nod_conformance.core.sessions import Sessions
from nod_conformance.core.transcript import Json, Line
from nod_protocol import ErrorCode

MAX_AUTH_REFUSALS = 5
MAX_LIST_PAGES = 60
"""Consecutive `session/list` requests. After that the client is looping, and gets an error."""
VERSION = version("nod-agent")
OPEN_METHODS = ("session/new", "session/load", "session/resume")

PromptHandler = Callable[["ScriptedAgent", Line], Awaitable[None]]


@dataclass
class ScriptedAgent(ABC):
    """Each protocol version has a subclass."""

    connection: Connection
    profile: AgentProfile
    scratch: Path
    on_prompt: PromptHandler
    tasks: TaskGroup

    def __post_init__(self) -> None:
        self.sessions = Sessions(self.profile, self.scratch, self.connection.vary)
        self.signed_in = False
        self.client_supports = self.connection.transcript.client_supports
        self.turn_lock = anyio.Lock()
        self._refusals = self._pages = 0

    def on_call(self, call: Line) -> None:
        if not call.is_request:
            return
        self._pages = self._pages + 1 if call.method == "session/list" else 0
        if self._pages > MAX_LIST_PAGES:
            self.reject(call, ErrorCode.INVALID_REQUEST, "The list has ended many times over")
        elif call.method in (*OPEN_METHODS, "session/prompt") and self._demands_auth():
            self.reject(call, ErrorCode.AUTH_REQUIRED, "Authentication required")
        elif call.method == "initialize":
            self.tasks.start_soon(self._initialize, call)
        elif call.method == "session/prompt":
            self.tasks.start_soon(self.run_prompt, call)
        elif call.method in OPEN_METHODS:
            self._after_a_pause(lambda: self.open_session(call))
        elif (result := self.result(call.method, call.params)) is not None:
            self._after_a_pause(lambda: self.connection.respond(call, result=result))
        else:
            self.reject(call, ErrorCode.METHOD_NOT_FOUND, "Method not found")

    def cancel_call(self, prompt: Line) -> Line | None:
        """The `session/cancel` or `session/close` that followed this prompt, if any."""
        calls = self.connection.transcript.calls("session/cancel", "session/close")
        return next((call for call in calls if call.number > prompt.number), None)

    @abstractmethod
    def initialize_result(self) -> Json: ...

    @abstractmethod
    def auth_methods(self) -> list[Json]:
        """The ways to sign in that this client is offered."""

    @abstractmethod
    def open_session(self, call: Line) -> None:
        """Respond to one of `OPEN_METHODS`."""

    @abstractmethod
    async def run_prompt(self, call: Line) -> None:
        """Respond to a prompt, and run `on_prompt` as its turn."""

    def options(self) -> list[Json]:
        """The config options, as this version sends them."""
        return self.sessions.options()

    def result(self, method: str, params: Json) -> Json | None:
        """The result of any other request, or None if there is no such method."""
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
                return {"configOptions": self.options()}
            case "session/set_mode":
                self.sessions.set("mode", params.get("modeId"))
            case "session/delete":
                self.sessions.delete(str(params.get("sessionId")))
            case "session/close" | "session/cancel":
                pass
            case _:
                return None
        return {}

    def _auth_status(self) -> Json:
        if not self.profile.sign_in:
            return {"state": "not_required"}
        return {"state": "authenticated" if self.signed_in else "unauthenticated"}

    async def _initialize(self, call: Line) -> None:
        self.sessions.supports_booleans = self.client_supports("session.configOptions.boolean")
        await anyio.sleep(self.profile.delay)
        await self.connection.vary.pause()
        self.connection.respond(call, result=self.initialize_result())

    def _after_a_pause(self, respond: Callable[[], None]) -> None:
        """So responses may also overtake one another, as JSON-RPC allows."""

        async def run() -> None:
            await self.connection.vary.pause()
            respond()

        self.tasks.start_soon(run)

    def _demands_auth(self) -> bool:
        """True until the client signs in, or has been refused `MAX_AUTH_REFUSALS` times."""
        if self.signed_in or not self.auth_methods():
            return False
        self._refusals += 1
        return self._refusals <= MAX_AUTH_REFUSALS

    def reject(self, call: Line, code: ErrorCode, message: str) -> None:
        self.connection.respond(call, error={"code": code.value, "message": message})
