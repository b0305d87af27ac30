"""One handler for each method that an agent serves."""

from contextlib import suppress

import anyio

from nod import Agent, Session, SessionBusy, SessionNotFound
from nod.acp.server import selectors
from nod.acp.server.content import to_parts
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.handshake import ClientFeatures, initialize_response
from nod.acp.server.listing import used_sessions
from nod.acp.server.prompts import Prompts
from nod.acp.server.session import AcpSession
from nod.acp.server.setup import Setup, session_options
from nod.acp.server.sign_in import SignInStatus
from nod.acp.server.user import ClientUser
from nod.base.background_tasks import BackgroundTasks
from nod.base.keyed_locks import KeyedLocks
from nod.rpc import Peer
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

MAX_OPEN_SESSIONS = 500
"""Each holds a descriptor, and a process usually has 1,024."""


class Server(acp.Agent):
    """A session stays open until it is closed, since editors keep several threads. The active one
    is whichever was prompted last, and one prompt runs at a time."""

    def __init__(
        self, agent: Agent, peer: Peer, features: ClientFeatures, tasks: BackgroundTasks
    ) -> None:
        self.tasks = tasks
        self._agent = agent
        self._peer = peer
        self._features = features
        self._sessions: dict[str, AcpSession] = {}
        self.prompts = Prompts(self._find_in_order)
        self._locks = KeyedLocks()
        """A request waits for an earlier open or close of its own session, and for no other's."""
        self._opening = 0
        self._sign_in = SignInStatus(agent, acp.RemoteClient(peer))

    async def initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        self._features = ClientFeatures.of(params)
        return initialize_response(self._features)

    async def authenticate(self, params: acp.AuthenticateRequest) -> acp.AuthenticateResponse:
        return self._sign_in.authenticate(params.method_id, self._features)

    async def auth_status(self, params: acp.AuthStatusRequest) -> acp.AuthStatusResponse:
        return self._sign_in.status()

    async def logout(self, params: acp.LogoutRequest) -> acp.LogoutResponse:
        raise RpcError.method_not_found("logout")

    async def new_session(self, params: acp.NewSessionRequest) -> acp.NewSessionResponse:
        opened = await self._open(params)
        modes = selectors.modes(opened.session)
        return acp.NewSessionResponse(
            session_id=opened.session.id, modes=modes, config_options=opened.selectors.options()
        )

    async def load_session(self, params: acp.LoadSessionRequest) -> acp.LoadSessionResponse:
        opened = await self._open(params)
        modes = selectors.modes(opened.session)
        return acp.LoadSessionResponse(modes=modes, config_options=opened.selectors.options())

    async def resume_session(self, params: acp.ResumeSessionRequest) -> acp.ResumeSessionResponse:
        opened = await self._open(params)
        modes = selectors.modes(opened.session)
        return acp.ResumeSessionResponse(modes=modes, config_options=opened.selectors.options())

    async def list_sessions(self, params: acp.ListSessionsRequest) -> acp.ListSessionsResponse:
        with as_rpc_errors():
            return await used_sessions(self._agent, params, self._sessions)

    async def close_session(self, params: acp.CloseSessionRequest) -> acp.CloseSessionResponse:
        await self.prompts.stop(params.session_id)
        async with self._locks.hold(params.session_id):
            opened = self._find(params.session_id)
            del self._sessions[params.session_id]
            with as_rpc_errors():
                await opened.detach()
        return acp.CloseSessionResponse()

    async def delete_session(self, params: acp.DeleteSessionRequest) -> acp.DeleteSessionResponse:
        await self.prompts.stop(params.session_id)
        async with self._locks.hold(params.session_id):
            if opened := self._sessions.pop(params.session_id, None):
                opened.stop_watching()
            with as_rpc_errors(), suppress(SessionNotFound):  # ACP: deleting twice succeeds.
                await self._agent.delete_session(params.session_id)
        return acp.DeleteSessionResponse()

    async def set_title(self, params: acp.SetSessionTitleRequest) -> acp.SetSessionTitleResponse:
        with as_rpc_errors():
            title = await self._agent.set_title(params.session_id, params.title)
        if opened := self._sessions.get(params.session_id):
            await opened.caught_up()
        return acp.SetSessionTitleResponse(title=title)

    async def set_mode(self, params: acp.SetSessionModeRequest) -> acp.SetSessionModeResponse:
        opened = await self._find_in_order(params.session_id)
        with as_rpc_errors():
            selectors.choose_mode(opened.session, params.mode_id, "modeId")
            options = opened.selectors.options()
            await opened.session.flush()
        await opened.update(acp.ConfigOptionUpdate(config_options=options))
        return acp.SetSessionModeResponse()

    async def set_config_option(
        self, params: acp.SetSessionConfigOptionRequest
    ) -> acp.SetSessionConfigOptionResponse:
        opened = await self._find_in_order(params.session_id)
        with as_rpc_errors():
            await selectors.choose(opened.session, params.config_id, params.value)
            opened.selectors.options()  # The response tells of the change, so no update does.
            await opened.session.flush()
        if params.config_id == "mode":
            await opened.update(acp.CurrentModeUpdate(current_mode_id=opened.session.mode))
        return acp.SetSessionConfigOptionResponse(config_options=opened.selectors.options())

    async def prompt(self, params: acp.PromptRequest) -> acp.PromptResponse:
        parts = to_parts(params.prompt)
        prompt = self.prompts.accept(params.session_id)
        try:
            return acp.PromptResponse(stop_reason=await self.prompts.run(prompt, parts))
        finally:
            await self._sign_in.tell_change()

    async def cancel(self, params: acp.CancelNotification) -> None:
        self.prompts.cancel(params.session_id)
        opened = self._sessions.get(params.session_id)
        if opened and not self.prompts.of(params.session_id):  # It may be another client's turn.
            opened.session.cancel()

    async def find_session(self, session_id: str) -> Session:
        """One that is open on this connection."""
        return (await self._find_in_order(session_id)).session

    def hang_up(self) -> None:
        """The client will send nothing more."""
        self.prompts.cancel()

    async def detach_all(self) -> None:
        with anyio.CancelScope(shield=True):
            while self._sessions:
                await self._sessions.popitem()[1].detach()

    async def _open(self, params: Setup) -> AcpSession:
        user = ClientUser(acp.RemoteClient(LimitedChannel(self._peer)), self._features)
        options = session_options(params, user)
        await self._sign_in.tell_change()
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
                    elif self.prompts.of(session_id) and old and old.session.is_busy:
                        raise SessionBusy(f"The session {session_id} is busy: it is in a turn.")
                    else:
                        session = await self._agent.open_session(session_id, **options)
            finally:
                self._opening -= 1
            opened = AcpSession(session, self._peer, self._features, self.tasks)
            user.opened = self._sessions[session.id] = opened
            if old is not None:
                with anyio.CancelScope(shield=True):
                    await old.detach()
            with as_rpc_errors():
                await opened.start(replay=isinstance(params, acp.LoadSessionRequest))
        return opened

    async def _find_in_order(self, session_id: str) -> AcpSession:
        async with self._locks.hold(session_id):
            return self._find(session_id)

    def _find(self, session_id: str) -> AcpSession:
        if session_id not in self._sessions:
            message = f"The session {session_id[:200]!r} is not open. Load it, or make a new one."
            raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, message)
        return self._sessions[session_id]
