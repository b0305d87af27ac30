"""A v1 client's handle on a connected agent."""

from typing import Any

import anyio

from nod.acp.client.channel import CheckedChannel
from nod.acp.client.errors import NotAdvertised
from nod.acp.client.v1.pending_requests import PendingRequests
from nod.acp.client.v1.session_roots import SessionRoots
from nod_protocol.acp import v1
from nod_protocol.acp.extensions import ExtensionMethod


class AgentConnection(v1.RemoteAgent):
    """An initialized agent, with one typed method for each of the protocol's.

    `channel` carries extension methods: give it to a generated `AgentCaller`.
    """

    channel: CheckedChannel
    initialized: v1.InitializeResponse
    """The agent's response to `initialize`."""

    def __init__(
        self, channel: CheckedChannel, roots: SessionRoots, pending: PendingRequests
    ) -> None:
        super().__init__(channel)
        self._roots = roots
        self._pending = pending

    def supports(self, capability: str | ExtensionMethod[Any, Any]) -> bool:
        """Whether the agent advertised a path like `sessionCapabilities.list`, or an extension."""
        return self.channel.supports(capability)

    async def initialize(self, params: v1.InitializeRequest) -> v1.InitializeResponse:
        self.initialized = await self.channel.initialize(v1.methods.INITIALIZE, params, 1)
        return self.initialized

    async def authenticate(self, params: v1.AuthenticateRequest) -> v1.AuthenticateResponse:
        offered = self.initialized.auth_methods
        if params.method_id not in [it.id for it in offered if isinstance(it, v1.AuthMethodAgent)]:
            raise NotAdvertised("authenticate", f"a sign-in {params.method_id!r} of the agent type")
        return await super().authenticate(params)

    async def new_session(self, params: v1.NewSessionRequest) -> v1.NewSessionResponse:
        with self._roots.opening(params):
            response = await super().new_session(params)
            self._roots.opened(params, response.session_id)
            return response

    async def load_session(self, params: v1.LoadSessionRequest) -> v1.LoadSessionResponse:
        with self._roots.opening(params):
            response = await super().load_session(params)
            self._roots.opened(params, params.session_id)
            return response

    async def resume_session(self, params: v1.ResumeSessionRequest) -> v1.ResumeSessionResponse:
        with self._roots.opening(params):
            response = await super().resume_session(params)
            self._roots.opened(params, params.session_id)
            return response

    async def prompt(self, params: v1.PromptRequest) -> v1.PromptResponse:
        """Run a turn. Cancelling the wait, as a timeout does, cancels the turn."""
        with self._pending.turn(params.session_id):
            try:
                return await super().prompt(params)
            except anyio.get_cancelled_exc_class():
                with anyio.move_on_after(1, shield=True):
                    await self.cancel(v1.CancelNotification(session_id=params.session_id))
                raise

    async def cancel(self, params: v1.CancelNotification) -> None:
        """Stop the turn, and answer the session's open requests as cancelled."""
        self._pending.cancel(params.session_id)
        await super().cancel(params)

    async def close_session(self, params: v1.CloseSessionRequest) -> v1.CloseSessionResponse:
        self.channel.check("session/close", params)
        self._pending.cancel(params.session_id)
        return await super().close_session(params)
