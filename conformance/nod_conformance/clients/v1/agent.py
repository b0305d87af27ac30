"""The scripted agent and its turns, as ACP v1 has them."""

from functools import partial
from typing import Any

from nod_conformance.clients.v1 import samples
from nod_conformance.clients.v1.profiles import AUTH_METHODS
from nod_conformance.core.agent import VERSION, ScriptedAgent
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json, Line, advertises
from nod_conformance.core.turn import Turn


class V1Agent(ScriptedAgent):
    def initialize_result(self) -> Json:
        roots = "sessionCapabilities.additionalDirectories"
        self.sessions.lists_roots = advertises(self.profile.capabilities, roots)
        return {
            "protocolVersion": self.profile.version,
            "agentCapabilities": self.profile.capabilities,
            "authMethods": self.auth_methods(),
            "agentInfo": {"name": "nod-scripted-agent", "version": VERSION},
        }

    def auth_methods(self) -> list[Json]:
        kind = self.profile.sign_in
        if kind == "terminal" and not self.client_supports("auth.terminal"):
            return []
        return [AUTH_METHODS[kind]] if kind else []

    def open_session(self, call: Line) -> None:
        session_id = self.sessions.open(call.params)
        send = partial(self.connection.send_updates, session_id)
        result = self._settings()
        if call.method == "session/new":
            send(*self.profile.early_updates)
            result = {"sessionId": session_id, **result}
        elif call.method == "session/load":
            send(*samples.HISTORY)
        self.connection.respond(call, result=result)
        send(*self.profile.idle_updates)

    async def run_prompt(self, call: Line) -> None:
        async with self.turn_lock:
            await self.on_prompt(self, call)
            reason = "cancelled" if self.cancel_call(call) else "end_turn"
            self.connection.respond(call, result={"stopReason": reason})

    def _settings(self) -> Json:
        modes = [{"id": mode, "name": mode.capitalize()} for mode in MODES]
        current = mode if (mode := self.sessions.values["mode"]) in MODES else MODES[0]
        state = {"modes": {"currentModeId": current, "availableModes": modes}}
        return state | ({"configOptions": self.options()} if self.profile.options else {})


class V1Turn(Turn):
    def chunk(self, words: str) -> Json:
        return samples.chunk(words)

    def ask_permission(self, title: str, **params: Any) -> Line:
        call = {"toolCallId": self.vary.id("call"), "title": title, "kind": "other"}
        self.update({"sessionUpdate": "tool_call", **call}, session_id=params.get("sessionId"))
        params = {"toolCall": call, "options": self.permission_options(), **params}
        return self.request("session/request_permission", **params)

    def ping_candidates(self) -> list[tuple[str, Json]]:
        call = {"toolCallId": "ping", "title": "Are you there? Choose any option."}
        pings: list[tuple[str, Json]] = [
            ("_nod/ping", {}),
            (
                "session/request_permission",
                {"toolCall": call, "options": self.permission_options()},
            ),
        ]
        if self.supports("fs.readTextFile"):
            if not (path := self.folder / "ping.txt").exists():
                path.write_bytes(b"ping")
            pings.insert(0, ("fs/read_text_file", {"path": str(path)}))
        return pings
