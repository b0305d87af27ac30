"""One handler for each method that an agent serves."""

from contextlib import suppress
from dataclasses import dataclass, field

import anyio

from nod import Agent, Session, SessionBusy, SessionNotFound, Turn
from nod.acp.server import selectors
from nod.acp.server.content import to_parts
from nod.acp.server.errors import as_rpc_errors, invalid
from nod.acp.server.handshake import ClientFeatures, initialize_response
from nod.acp.server.session import AcpSession
from nod.acp.server.setup import Setup, absolute, session_options
from nod.acp.server.user import ClientUser
from nod.base.background_tasks import BackgroundTasks
from nod.base.keyed_locks import KeyedLocks
from nod.rpc import Peer
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

MAX_OPEN_SESSIONS = 500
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

    def __init__(
        self, agent: Agent, peer: Peer, features: ClientFeatures, tasks: BackgroundTasks
    ) -> None:
        self._tasks = tasks
        self._agent = agent
        self._peer = peer
        self._features = features
        self._sessions: dict[str, AcpSession] = {}
        self._prompt: _Prompt | None = None
        self._locks = KeyedLocks()
        """A request waits for an earlier open or close of its own session, and for no other's."""
        self._opening = 0

    async def initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        self._features = ClientFeatures.of(params)
        return initialize_response(self._features)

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
        async with self._locks.hold(params.session_id):
            opened = self._find(params.session_id)
            del self._sessions[params.session_id]
            with as_rpc_errors():
                await opened.session.detach()
        return acp.CloseSessionResponse()

    async def delete_session(self, params: acp.DeleteSessionRequest) -> acp.DeleteSessionResponse:
        await self._stop(params.session_id)
        async with self._locks.hold(params.session_id):
            self._sessions.pop(params.session_id, None)
            with as_rpc_errors(), suppress(SessionNotFound):  # ACP: deleting twice succeeds.
                await self._agent.delete_session(params.session_id)
        return acp.DeleteSessionResponse()

    async def set_mode(self, params: acp.SetSessionModeRequest) -> acp.SetSessionModeResponse:
        opened = await self._find_in_order(params.session_id)
        with as_rpc_errors():
            await selectors.choose_mode(opened.session, params.mode_id, "modeId")
        await opened.update(
            acp.ConfigOptionUpdate(config_options=selectors.options(opened.session))
        )
        return acp.SetSessionModeResponse()

    async def set_config_option(
        self, params: acp.SetSessionConfigOptionRequest
    ) -> acp.SetSessionConfigOptionResponse:
        opened = await self._find_in_order(params.session_id)
        with as_rpc_errors():
            if params.config_id == "model":
                await selectors.choose_model(opened.session, params.value)
            elif params.config_id == "mode":
                await selectors.choose_mode(opened.session, params.value, "value")
                await opened.update(acp.CurrentModeUpdate(current_mode_id=opened.session.mode))
            else:
                raise invalid("configId", "must be model or mode.")
        return acp.SetSessionConfigOptionResponse(config_options=selectors.options(opened.session))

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
            opened = await self._find_in_order(params.session_id)
            with as_rpc_errors():
                async with opened.prompt(parts) as prompt.turn:
                    if prompt.cancelled:
                        prompt.cancel()
                    return acp.PromptResponse(stop_reason=await opened.relay(prompt.turn))
        finally:
            prompt.answered.set()
            if self._prompt is prompt:
                self._prompt = None

    async def cancel(self, params: acp.CancelNotification) -> None:
        if self._prompt is not None and self._prompt.session_id == params.session_id:
            self._prompt.cancel()
        elif params.session_id in self._sessions:  # The turn may be another client's.
            self._sessions[params.session_id].session.cancel()

    async def find_session(self, session_id: str) -> Session:
        """One that is open on this connection."""
        return (await self._find_in_order(session_id)).session

    def hang_up(self) -> None:
        """The client will send nothing more."""
        if self._prompt is not None:
            self._prompt.cancel()

    async def detach_all(self) -> None:
        with anyio.CancelScope(shield=True):
            while self._sessions:
                await self._sessions.popitem()[1].session.detach()

    async def _open(self, params: Setup) -> AcpSession:
        user = ClientUser(acp.RemoteClient(LimitedChannel(self._peer)), self._features)
        options = session_options(params, user)
        async with self._locks.hold(session_id := getattr(params, "session_id", None)):
            old = self._sessions.get(session_id or "")
            if len(self._sessions) + self._opening >= MAX_OPEN_SESSIONS and old is None:
                message = f"{MAX_OPEN_SESSIONS} sessions are open. Close one with session/close."
                raise RpcError(ErrorCode.INVALID_REQUEST, message)
            self._opening += 1
            try:
                with as_rpc_errors():
                    if session_id is None:
                        session = await self._agent.new_session(**options)
                    elif self._is_prompting(session_id) and old and old.session.is_busy:
                        raise SessionBusy(f"The session {session_id} is busy: it is in a turn.")
                    else:
                        session = await self._agent.open_session(session_id, **options)
            finally:
                self._opening -= 1
            opened = AcpSession(session, self._peer, self._features, self._tasks)
            user.opened = self._sessions[session.id] = opened
            if old is not None:
                with anyio.CancelScope(shield=True):
                    await old.session.detach()
            with as_rpc_errors():
                await opened.start(replay=isinstance(params, acp.LoadSessionRequest))
        return opened

    def _is_prompting(self, session_id: str) -> bool:
        return self._prompt is not None and self._prompt.session_id == session_id

    async def _stop(self, session_id: str) -> None:
        if (prompt := self._prompt) is not None and prompt.session_id == session_id:
            prompt.cancel()
            await prompt.answered.wait()

    async def _find_in_order(self, session_id: str) -> AcpSession:
        async with self._locks.hold(session_id):
            return self._find(session_id)

    def _find(self, session_id: str) -> AcpSession:
        if session_id not in self._sessions:
            message = f"The session {session_id[:200]!r} is not open. Load it, or make a new one."
            raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, message)
        return self._sessions[session_id]
