"""A v2 client's handle on a connected agent."""

from typing import Any

import anyio

from nod.acp.client.channel import CheckedChannel
from nod.acp.client.errors import NotAdvertised
from nod.acp.client.v2.session_states import SessionStates, Stop
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v2
from nod_protocol.acp.extensions import ExtensionMethod


class AgentConnectionV2(v2.RemoteAgent):
    """An initialized agent, with one typed method for each of the protocol's.

    `channel` carries extension methods: give it to a generated `AgentCaller`.
    """

    channel: CheckedChannel
    initialized: v2.InitializeResponse
    """The agent's response to `initialize`."""

    def __init__(self, channel: CheckedChannel, states: SessionStates) -> None:
        super().__init__(channel)
        self._states = states

    def supports(self, capability: str | ExtensionMethod[Any, Any]) -> bool:
        """Whether the agent advertised a path like `session.delete`, or an extension."""
        return self.channel.supports(capability)

    def state(self, session_id: str) -> v2.StateUpdate:
        """The last state that the agent reported for a session. It starts idle."""
        return self._states.state(session_id)

    async def closed(self) -> None:
        """Return once the agent has gone, and its last update has been handled."""
        await self.channel.peer.ended()

    async def run(self, params: v2.PromptRequest) -> Stop:
        """Send a prompt, and give the state in which the session next goes idle.

        Cancelling the wait, as a timeout does, cancels the session's work.
        """
        try:
            accepted = await self.prompt(params)
            stop = await self._states.stop_after(params.session_id, accepted.message_id)
        except anyio.get_cancelled_exc_class():
            with anyio.move_on_after(1, shield=True):
                await self.cancel(v2.CancelSessionNotification(session_id=params.session_id))
            raise
        if stop is None:
            raise await self.channel.gone("the work on a prompt")
        return stop

    async def initialize(self, params: v2.InitializeRequest) -> v2.InitializeResponse:
        self.initialized = await self.channel.initialize(v2.methods.INITIALIZE, params, 2)
        return self.initialized

    async def login(self, params: v2.LoginAuthRequest) -> v2.LoginAuthResponse:
        offered = self.initialized.auth_methods or ()
        ids = [each.method_id for each in offered if isinstance(each, v2.AuthMethodAgent)]
        if params.method_id not in ids:
            raise NotAdvertised("auth/login", f"a sign-in {params.method_id!r} of the agent type")
        return await super().login(params)

    async def logout(self, params: v2.LogoutAuthRequest) -> v2.LogoutAuthResponse:
        if not self.initialized.auth_methods:
            raise NotAdvertised("auth/logout", "a way to sign in")
        return await super().logout(params)

    async def resume_session(self, params: v2.ResumeSessionRequest) -> v2.ResumeSessionResponse:
        response = await super().resume_session(params)
        self._states.settle(params.session_id)  # No stop will follow the messages of a replay.
        return response

    async def close_session(self, params: v2.CloseSessionRequest) -> v2.CloseSessionResponse:
        """A session that the agent does not know counts as closed."""
        try:
            return await super().close_session(params)
        except RpcError as error:
            if error.code != ErrorCode.RESOURCE_NOT_FOUND:
                raise
            return v2.CloseSessionResponse()
