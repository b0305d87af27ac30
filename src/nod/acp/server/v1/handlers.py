"""One handler for each method that an agent serves."""

from typing import Any

from nod import Agent, Session, SessionBusy, SessionOptions
from nod.acp.server import selectors
from nod.acp.server.content import to_parts
from nod.acp.server.errors import as_rpc_errors, invalid
from nod.acp.server.handshake import SIGN_IN_METHOD, ClientFeatures, initialize_response
from nod.acp.server.open_sessions import OpenSessions
from nod.acp.server.remote import Remote
from nod.acp.server.setup import session_options
from nod.acp.server.sign_in import ADVICE, SignInStatus
from nod.acp.server.v1.prompts import Prompts
from nod.acp.server.v1.session import AcpSession
from nod.acp.server.v1.user import ClientUser
from nod.base.background_tasks import BackgroundTasks
from nod.rpc import Peer
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

Setup = acp.NewSessionRequest | acp.LoadSessionRequest | acp.ResumeSessionRequest


class Server(acp.Agent):
    """A turn belongs to its `session/prompt` request. `Prompts` limits how many run at once."""

    def __init__(
        self,
        agent: Agent,
        peer: Peer,
        features: ClientFeatures,
        tasks: BackgroundTasks,
        remote: Remote | None,
    ) -> None:
        self.tasks = tasks
        self._peer = peer
        self._is_remote = remote is not None
        self._features = features
        self.sessions: OpenSessions[AcpSession] = OpenSessions(agent, remote)
        self.prompts = Prompts(self.sessions.find, is_remote=self._is_remote)
        self._sign_in = SignInStatus(agent, acp.RemoteClient(peer))

    async def initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        self._features = ClientFeatures.of(params)
        return initialize_response(self._features)

    async def authenticate(self, params: acp.AuthenticateRequest) -> acp.AuthenticateResponse:
        """With the older form of a terminal sign-in, a client calls this once that has run."""
        if params.method_id != SIGN_IN_METHOD or not self._features.terminal_auth_by_meta:
            raise invalid("methodId", f"names no sign-in that works here. {ADVICE}")
        if self._sign_in.agent.sign_in.state == "unauthenticated":
            raise RpcError(ErrorCode.AUTH_REQUIRED, f"There is no key yet. {ADVICE}")
        return acp.AuthenticateResponse()

    async def auth_status(self, params: acp.AuthStatusRequest) -> acp.AuthStatusResponse:
        return self._sign_in.status()

    async def logout(self, params: acp.LogoutRequest) -> acp.LogoutResponse:
        raise RpcError.method_not_found("logout")

    async def new_session(self, params: acp.NewSessionRequest) -> acp.NewSessionResponse:
        opened = await self._open(params)
        return acp.NewSessionResponse(session_id=opened.session.id, **_settings(opened))

    async def load_session(self, params: acp.LoadSessionRequest) -> acp.LoadSessionResponse:
        opened = await self._open(params)
        return acp.LoadSessionResponse(meta=opened.running_meta, **_settings(opened))

    async def resume_session(self, params: acp.ResumeSessionRequest) -> acp.ResumeSessionResponse:
        opened = await self._open(params)
        return acp.ResumeSessionResponse(meta=opened.running_meta, **_settings(opened))

    async def list_sessions(self, params: acp.ListSessionsRequest) -> acp.ListSessionsResponse:
        return await self.sessions.list_used(params.cwd, params.cursor)

    async def close_session(self, params: acp.CloseSessionRequest) -> acp.CloseSessionResponse:
        await self.prompts.stop(params.session_id)
        async with self.sessions.holding(params.session_id):
            opened = self.sessions.require(params.session_id)
            del self.sessions.views[params.session_id]
            await opened.detach()
        return acp.CloseSessionResponse()

    async def delete_session(self, params: acp.DeleteSessionRequest) -> acp.DeleteSessionResponse:
        await self.prompts.stop(params.session_id)
        await self.sessions.delete(params.session_id)
        return acp.DeleteSessionResponse()

    async def set_title(self, params: acp.SetSessionTitleRequest) -> acp.SetSessionTitleResponse:
        title = await self.sessions.set_title(params.session_id, params.title)
        return acp.SetSessionTitleResponse(title=title)

    async def set_mode(self, params: acp.SetSessionModeRequest) -> acp.SetSessionModeResponse:
        opened = await self.sessions.find(params.session_id)
        with as_rpc_errors():
            selectors.choose_mode(opened.session, params.mode_id, "modeId")
            options = opened.selectors.options()
            await opened.session.flush()
        await opened.update(acp.ConfigOptionUpdate(config_options=options))
        return acp.SetSessionModeResponse()

    async def set_config_option(
        self, params: acp.SetSessionConfigOptionRequest
    ) -> acp.SetSessionConfigOptionResponse:
        opened = await self.sessions.find(params.session_id)
        await opened.selectors.choose(params.config_id, params.value)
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
        opened = self.sessions.views.get(params.session_id)
        if opened and not self.prompts.of(params.session_id):  # It may be another client's turn.
            opened.session.cancel()

    def dispatcher(self) -> acp.AgentDispatcher:
        return acp.AgentDispatcher(self)

    def hang_up(self) -> None:
        """The client will send nothing more."""
        self.prompts.hang_up()

    async def _open(self, params: Setup) -> AcpSession:
        user = ClientUser(acp.RemoteClient(LimitedChannel(self._peer)), self._features)
        options = session_options(params) | SessionOptions(
            on_permission=user.approve, on_question=user.ask, editor=user.editor
        )

        def view_of(session: Session) -> AcpSession:
            user.opened = AcpSession(
                session, self._peer, self._features, self.tasks, self._is_remote
            )
            return user.opened

        await self._sign_in.tell_change()
        async with self.sessions.holding(session_id := getattr(params, "session_id", None)) as old:
            if old and old.session.is_busy and self.prompts.of(old.session.id):
                raise SessionBusy(f"The session {session_id} is busy: it is in a turn.")
            opened = await self.sessions.open(session_id, options, view_of)
            await opened.start(replay=isinstance(params, acp.LoadSessionRequest))
            if opened.session.pending:
                opened.ask_about_pending(user.approve)
        return opened


def _settings(opened: AcpSession) -> dict[str, Any]:
    return {"modes": selectors.modes(opened.session), "config_options": opened.selectors.options()}
