"""One handler for each method that an agent serves."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio

from nod.acp.server import selectors
from nod.acp.server.content import to_parts
from nod.acp.server.errors import as_rpc_errors, invalid
from nod.acp.server.handshake import ClientFeatures, greeting
from nod.acp.server.line_limit import LimitedChannel
from nod.acp.server.session import AcpSession
from nod.acp.server.setup import Setup, absolute, session_options
from nod.acp.server.user import ClientUser
from nod.api.agent import Agent
from nod.api.turn import Turn
from nod.base.errors import SessionNotFound
from nod.rpc import Peer
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

MOST_SESSIONS = 500
"""Each holds a descriptor, and a process usually has 1,024."""


@dataclass
class _Prompt:
    """The connection's one running prompt. It can be cancelled before its turn has begun."""

    session_id: str
    turn: Turn | None = None
    cancelled: bool = False
    answered: anyio.Event = field(default_factory=anyio.Event)

    def cancel(self) -> None:
        self.cancelled = True
        if self.turn is not None:
            self.turn.cancel()


class Server(acp.Agent):
    """A session stays open until it is closed, since editors keep several threads. The active one
    is whichever was prompted last, and one prompt runs at a time."""

    def __init__(self, agent: Agent, peer: Peer, features: ClientFeatures) -> None:
        self._agent = agent
        self._peer = peer
        self._features = features
        self._threads: dict[str, AcpSession] = {}
        self._prompt: _Prompt | None = None
        self._locks: dict[str | None, anyio.Lock] = {}
        self._opening = 0

    async def initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        self._features = ClientFeatures.of(params)
        return greeting(self._features)

    async def authenticate(self, params: acp.AuthenticateRequest) -> acp.AuthenticateResponse:
        raise invalid(
            "methodId", "names no sign-in that works here. Run `nod login` in a terminal."
        )

    async def logout(self, params: acp.LogoutRequest) -> acp.LogoutResponse:
        raise RpcError.method_not_found("logout")

    async def new_session(self, params: acp.NewSessionRequest) -> acp.NewSessionResponse:
        session = (await self._open(params)).session
        return acp.NewSessionResponse(
            session_id=session.id,
            modes=selectors.modes(session),
            config_options=selectors.options(session),
        )

    async def load_session(self, params: acp.LoadSessionRequest) -> acp.LoadSessionResponse:
        session = (await self._open(params)).session
        return acp.LoadSessionResponse(
            modes=selectors.modes(session), config_options=selectors.options(session)
        )

    async def resume_session(self, params: acp.ResumeSessionRequest) -> acp.ResumeSessionResponse:
        session = (await self._open(params)).session
        return acp.ResumeSessionResponse(
            modes=selectors.modes(session), config_options=selectors.options(session)
        )

    async def list_sessions(self, params: acp.ListSessionsRequest) -> acp.ListSessionsResponse:
        cwd = None if params.cwd is None else absolute("cwd", params.cwd)
        with as_rpc_errors():
            page = await self._agent.list_sessions(cwd=cwd, cursor=params.cursor)
        sessions = [
            acp.SessionInfo(
                session_id=each.id,
                cwd=each.cwd,
                title=each.title,
                updated_at=each.updated,
                additional_directories=list(each.directories) or None,
            )
            for each in page.sessions
        ]
        return acp.ListSessionsResponse(sessions=sessions, next_cursor=page.next_cursor)

    async def close_session(self, params: acp.CloseSessionRequest) -> acp.CloseSessionResponse:
        await self._stop(params.session_id)
        async with self._in_order(params.session_id):
            thread = self._thread(params.session_id)
            del self._threads[params.session_id]
            with as_rpc_errors():
                await thread.session.close()
        return acp.CloseSessionResponse()

    async def delete_session(self, params: acp.DeleteSessionRequest) -> acp.DeleteSessionResponse:
        await self._stop(params.session_id)
        async with self._in_order(params.session_id):
            self._threads.pop(params.session_id, None)
            with as_rpc_errors(), suppress(SessionNotFound):  # ACP: deleting twice succeeds.
                await self._agent.delete_session(params.session_id)
        return acp.DeleteSessionResponse()

    async def set_mode(self, params: acp.SetSessionModeRequest) -> acp.SetSessionModeResponse:
        thread = await self._thread_in_order(params.session_id)
        with as_rpc_errors():
            selectors.choose_mode(thread.session, params.mode_id, "modeId")
        await thread.update(
            acp.ConfigOptionUpdate(config_options=selectors.options(thread.session))
        )
        return acp.SetSessionModeResponse()

    async def set_config_option(
        self, params: acp.SetSessionConfigOptionRequest
    ) -> acp.SetSessionConfigOptionResponse:
        thread = await self._thread_in_order(params.session_id)
        with as_rpc_errors():
            if params.config_id == "model":
                selectors.choose_model(thread.session, params.value)
            elif params.config_id == "mode":
                selectors.choose_mode(thread.session, params.value, "value")
                await thread.update(acp.CurrentModeUpdate(current_mode_id=thread.session.mode))
            else:
                raise invalid("configId", "must be model or mode.")
        return acp.SetSessionConfigOptionResponse(config_options=selectors.options(thread.session))

    async def prompt(self, params: acp.PromptRequest) -> acp.PromptResponse:
        previous = self._prompt
        if previous is not None and not previous.cancelled:
            message = f"A prompt is already running, in {previous.session_id}. Wait, or cancel it."
            raise RpcError(ErrorCode.INVALID_REQUEST, message)
        parts = to_parts(params.prompt)
        self._prompt = prompt = _Prompt(params.session_id)
        try:
            if previous is not None:
                await previous.answered.wait()
            thread = await self._thread_in_order(params.session_id)
            with as_rpc_errors():
                async with thread.session.stream(parts) as prompt.turn:
                    if prompt.cancelled:
                        prompt.cancel()
                    return acp.PromptResponse(stop_reason=await thread.relay(prompt.turn))
        finally:
            prompt.answered.set()
            if self._prompt is prompt:
                self._prompt = None

    async def cancel(self, params: acp.CancelNotification) -> None:
        if self._prompt is not None and self._prompt.session_id == params.session_id:
            self._prompt.cancel()

    def hang_up(self) -> None:
        """The client will send nothing more."""
        if self._prompt is not None:
            self._prompt.cancel()

    async def close_all(self) -> None:
        while self._threads:
            await self._threads.popitem()[1].session.close()

    async def _open(self, params: Setup) -> AcpSession:
        user = ClientUser(acp.RemoteClient(LimitedChannel(self._peer)), self._features)
        options = session_options(params, user)
        async with self._in_order(session_id := getattr(params, "session_id", None)):
            is_open = session_id in self._threads
            if len(self._threads) + self._opening >= MOST_SESSIONS and not is_open:
                message = f"{MOST_SESSIONS} sessions are open. Close one with session/close."
                raise RpcError(ErrorCode.INVALID_REQUEST, message)
            self._opening += 1
            try:
                with as_rpc_errors():
                    if session_id is None:
                        session = await self._agent.new_session(**options)
                    else:
                        session = await self._agent.open_session(session_id, **options)
            finally:
                self._opening -= 1
            thread = AcpSession(session, self._peer, self._features)
            user.thread = self._threads[session.id] = thread
            if isinstance(params, acp.LoadSessionRequest):
                await thread.replay()
        thread.greet()
        return thread

    async def _stop(self, session_id: str) -> None:
        if (prompt := self._prompt) is not None and prompt.session_id == session_id:
            prompt.cancel()
            await prompt.answered.wait()

    async def _thread_in_order(self, session_id: str) -> AcpSession:
        async with self._in_order(session_id):
            return self._thread(session_id)

    @asynccontextmanager
    async def _in_order(self, session_id: str | None) -> AsyncIterator[None]:
        """A request waits for an earlier open or close of its own session, and for no other's."""
        lock = self._locks.setdefault(session_id, anyio.Lock(fast_acquire=True))
        try:
            async with lock:
                yield
        finally:
            if not lock.locked() and self._locks.get(session_id) is lock:
                del self._locks[session_id]

    def _thread(self, session_id: str) -> AcpSession:
        if session_id not in self._threads:
            message = f"The session {session_id[:200]!r} is not open. Load it, or make a new one."
            raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, message)
        return self._threads[session_id]
