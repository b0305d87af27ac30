"""The scripted agent: it answers the client's calls, and hands each prompt to a performer.

It serves even a call that it did not advertise, so that one fault does not end the conversation.
"""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.core.connection import Wire
from nod_conformance.core.profile import SIGN_INS, Offer
from nod_conformance.core.samples import REPLAY
from nod_conformance.core.sessions import Sessions
from nod_conformance.core.transcript import Json, Line
from nod_protocol import ErrorCode

MOST_REFUSALS = 5
MOST_PAGES = 60
"""Asked for in a row. Past this, a client is going round in circles, and gets an error."""
VERSION = version("nod-agent")

_GUARDED = ("session/new", "session/load", "session/resume", "session/prompt")

Performer = Callable[["ScriptedAgent", Line], Awaitable[None]]


class ScriptedAgent:
    def __init__(
        self, wire: Wire, offer: Offer, scratch: Path, perform: Performer, tasks: TaskGroup
    ) -> None:
        self.wire = wire
        self.sessions = Sessions(offer, scratch)
        self.signed_in = False
        self._offer = offer
        self._perform = perform
        self._tasks = tasks
        self._one_turn = anyio.Lock()
        self._refusals = 0
        self._pages = 0

    def on_call(self, call: Line) -> None:
        if not call.is_request:
            return
        self._pages = self._pages + 1 if call.method == "session/list" else 0
        if self._pages > MOST_PAGES:
            self._fail(call, ErrorCode.INVALID_REQUEST, "The list has ended many times over")
        elif call.method in _GUARDED and self._refuses():
            self._fail(call, ErrorCode.AUTH_REQUIRED, "Authentication required")
        elif call.method == "initialize":
            self._tasks.start_soon(self._initialize, call)
        elif call.method == "session/prompt":
            self._tasks.start_soon(self._prompt, call)
        elif call.method in ("session/new", "session/load", "session/resume"):
            self._open(call)
        elif (result := self._result(call.method, call.params)) is not None:
            self.wire.respond(call, result=result)
        else:
            self._fail(call, ErrorCode.METHOD_NOT_FOUND, "Method not found")

    def cancel_of(self, prompt: Line) -> Line | None:
        """The client's call that stopped this turn."""
        calls = self.wire.transcript.calls("session/cancel", "session/close")
        return next((call for call in calls if call.number > prompt.number), None)

    async def _initialize(self, call: Line) -> None:
        self.sessions.booleans = self.wire.transcript.client_offers("session.configOptions.boolean")
        if self._offer.delay:
            await anyio.sleep(self._offer.delay)
        result = {
            "protocolVersion": self._offer.version,
            "agentCapabilities": self._offer.capabilities,
            "authMethods": self._sign_ins(),
            "agentInfo": {"name": "nod-scripted-agent", "version": VERSION},
        }
        self.wire.respond(call, result=result)

    async def _prompt(self, call: Line) -> None:
        async with self._one_turn:
            await self._perform(self, call)
            reason = "cancelled" if self.cancel_of(call) else "end_turn"
            self.wire.respond(call, result={"stopReason": reason})

    def _open(self, call: Line) -> None:
        session_id = self.sessions.open(call.params)

        def send(updates: tuple[Json, ...]) -> None:
            for update in updates:
                self.wire.notify("session/update", {"sessionId": session_id, "update": update})

        result = self.sessions.settings()
        if call.method == "session/new":
            send(self._offer.early_updates)
            result = {"sessionId": session_id, **result}
        elif call.method == "session/load":
            send(REPLAY)
        self.wire.respond(call, result=result)
        send(self._offer.idle_updates)

    def _result(self, method: str, params: Json) -> Json | None:
        match method:
            case "authenticate" | "logout":
                self.signed_in, self._refusals = method == "authenticate", 0
            case "session/list":
                return self.sessions.page(params.get("cursor"))
            case "session/set_config_option":
                self.sessions.set(params.get("configId"), params.get("value"))
                return {"configOptions": self.sessions.options()}
            case "session/set_mode":
                self.sessions.set("mode", params.get("modeId"))
            case "session/delete":
                self.sessions.forget(str(params.get("sessionId")))
            case "session/close" | "session/cancel":
                pass
            case _:
                return None
        return {}

    def _sign_ins(self) -> list[Json]:
        kind = self._offer.sign_in
        if kind == "terminal" and not self.wire.transcript.client_offers("auth.terminal"):
            return []
        return [SIGN_INS[kind]] if kind else []

    def _refuses(self) -> bool:
        """Until the client signs in, but not for ever: one that only tries again is let through."""
        if self.signed_in or not self._sign_ins():
            return False
        self._refusals += 1
        return self._refusals <= MOST_REFUSALS

    def _fail(self, call: Line, code: ErrorCode, message: str) -> None:
        self.wire.respond(call, error={"code": code.value, "message": message})
