"""One handler for each method that an agent serves."""

from typing import Any

from nod import Agent, SessionOptions
from nod.acp.server.content import to_parts
from nod.acp.server.errors import as_rpc_errors, invalid
from nod.acp.server.handshake import ClientFeatures, unsupported_version
from nod.acp.server.open_sessions import OpenSessions, not_open
from nod.acp.server.remote import Remote
from nod.acp.server.setup import session_options
from nod.acp.server.sign_in import ADVICE, SignInStatus
from nod.acp.server.v2 import conversion, work
from nod.acp.server.v2.calls import OpenCall
from nod.acp.server.v2.conversion import convert
from nod.acp.server.v2.handshake import client_features, initialize_response
from nod.acp.server.v2.opening import Opener
from nod.acp.server.v2.prompts import Prompts
from nod.acp.server.v2.session import AcpSession
from nod.base.background_tasks import BackgroundTasks
from nod.rpc import Peer
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1
from nod_protocol.acp import v2 as acp


class Server(acp.Agent):
    """No turn belongs to a request, so any number of sessions may work at once."""

    def __init__(
        self,
        agent: Agent,
        peer: Peer,
        features: ClientFeatures,
        tasks: BackgroundTasks,
        remote: Remote | None,
    ) -> None:
        self._agent = agent
        self._tasks = tasks
        self._is_remote = remote is not None
        self.sessions: OpenSessions[AcpSession] = OpenSessions(agent, remote)
        self._opener = Opener(self.sessions, peer, features, tasks)
        self._prompts = Prompts(self.sessions)
        self._sign_in = SignInStatus(agent, v1.RemoteClient(peer))

    async def initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        if params.protocol_version < acp.PROTOCOL_VERSION:
            raise unsupported_version(params.protocol_version, [acp.PROTOCOL_VERSION])
        self._opener.features = client_features(params, is_remote=self._is_remote)
        return initialize_response(self._opener.features)

    async def login(self, params: acp.LoginAuthRequest) -> acp.LoginAuthResponse:
        """nod's one way to sign in is in a terminal, which the client runs itself."""
        raise invalid("methodId", f"names no sign-in that works here. {ADVICE}")

    async def logout(self, params: acp.LogoutAuthRequest) -> acp.LogoutAuthResponse:
        if not self._opener.features.terminal_auth:  # It could not sign in again.
            raise RpcError.method_not_found("auth/logout")
        with as_rpc_errors():
            await self._agent.sign_out()
        await self._sign_in.tell_change()
        return acp.LogoutAuthResponse()

    async def auth_status(self, params: acp.AuthStatusRequest) -> acp.AuthStatusResponse:
        return convert(acp.AuthStatusResponse, self._sign_in.status())

    async def new_session(self, params: acp.NewSessionRequest) -> acp.NewSessionResponse:
        view, chosen = await self._open(None, session_options(params), replay=False)
        return acp.NewSessionResponse(session_id=view.session.id, **chosen)

    async def resume_session(self, params: acp.ResumeSessionRequest) -> acp.ResumeSessionResponse:
        if isinstance(params.replay_from, acp.OtherReplayFrom):
            raise invalid("replayFrom.type", "must be start.")
        replay = params.replay_from is not None
        _, chosen = await self._open(params.session_id, session_options(params), replay=replay)
        return acp.ResumeSessionResponse(**chosen)

    async def list_sessions(self, params: acp.ListSessionsRequest) -> acp.ListSessionsResponse:
        page = await self.sessions.list_used(params.cwd, params.cursor)
        return convert(acp.ListSessionsResponse, page)

    async def close_session(self, params: acp.CloseSessionRequest) -> acp.CloseSessionResponse:
        await self._prompts.stop(params.session_id)
        async with self.sessions.holding(params.session_id) as view:
            if view is not None:
                await work.stop_all(view)
                del self.sessions.views[params.session_id]
                await view.detach()
        return acp.CloseSessionResponse()

    async def delete_session(self, params: acp.DeleteSessionRequest) -> acp.DeleteSessionResponse:
        await self._prompts.stop(params.session_id)
        async with self.sessions.holding(params.session_id) as view:
            if view is not None:
                await work.stop_all(view)
        await self.sessions.delete(params.session_id)
        return acp.DeleteSessionResponse()

    async def set_title(self, params: acp.SetSessionTitleRequest) -> acp.SetSessionTitleResponse:
        title = await self.sessions.set_title(params.session_id, params.title)
        return acp.SetSessionTitleResponse(title=title)

    async def set_config_option(
        self, params: acp.SetSessionConfigOptionRequest
    ) -> acp.SetSessionConfigOptionResponse:
        view = await self.sessions.find(params.session_id)
        if isinstance(params, acp.SetOtherOptionRequest):
            raise invalid("type", "must be id or boolean.")
        await view.selectors.choose(params.config_id, params.value)
        options = conversion.config_options(view.selectors.options())
        return acp.SetSessionConfigOptionResponse(config_options=options)

    async def prompt(self, params: acp.PromptRequest) -> acp.PromptResponse:
        parts = to_parts(params.prompt)
        self._tasks.start(self._sign_in.tell_change)
        id_ = await self._prompts.accept(params.session_id, parts, params.idempotency_key)
        return acp.PromptResponse(message_id=id_)

    async def cancel(self, params: acp.CancelSessionNotification) -> None:
        self._prompts.scopes.cancel(params.session_id)
        if view := self.sessions.views.get(params.session_id):
            work.cancel_commands(view)
            view.session.cancel()

    async def cancel_tool_call(
        self, params: acp.CancelToolCallRequest
    ) -> acp.CancelToolCallResponse:
        view, call = self._find_call(params.session_id, params.tool_call_id)
        if not (call and call.started):
            raise invalid("toolCallId", "names no call that is running.")
        with as_rpc_errors():
            view.session.cancel_call(params.tool_call_id, params.session_id)
        return acp.CancelToolCallResponse()

    async def cancel_terminal(
        self, params: acp.CancelTerminalRequest
    ) -> acp.CancelTerminalResponse:
        owner, id_ = params.session_id, params.terminal_id
        view, call = self._find_call(owner, id_)
        if (owner, id_) not in view.jobs.live and (call is None or call.command is None):
            raise invalid("terminalId", "names no terminal that is running.")
        with as_rpc_errors():
            if process := view.session.process(id_, owner):
                view.spawn(process.stop)
            else:  # It is still starting.
                view.session.cancel_call(id_, owner)
        return acp.CancelTerminalResponse()

    def dispatcher(self) -> acp.AgentDispatcher:
        return _Dispatcher(self)

    def hang_up(self) -> None:
        """The client will send nothing more. Its turns belong to their sessions, and go on."""

    async def _open(
        self, session_id: str | None, options: SessionOptions, *, replay: bool
    ) -> tuple[AcpSession, dict[str, Any]]:
        """Also gives what the user can pick, for the response."""
        view = await self._opener.open(session_id, options, replay=replay)
        self._tasks.start(self._sign_in.tell_change)
        return view, {
            "config_options": conversion.config_options(view.selectors.options()),
            "available_commands": conversion.commands(view.selectors.commands()),
        }

    def _find_call(self, session_id: str, call_id: str) -> tuple[AcpSession, OpenCall | None]:
        """In an open session or one of its children. A teammate's job outlasts its turn."""
        for view in self.sessions.views.values():
            if node := view.tree.find(session_id):
                return view, node.calls.open.get(call_id)
            if view.jobs.of(session_id):
                return view, None
        raise not_open(session_id)


class _Dispatcher(acp.AgentDispatcher):
    async def handle_request(self, method: str, params: Any) -> Any:
        """An error names the session that was not found."""
        try:
            return await super().handle_request(method, params)
        except RpcError as error:
            if error.code == ErrorCode.RESOURCE_NOT_FOUND and "sessionId" in params:
                error.data = {"sessionId": params["sessionId"]}
            raise
