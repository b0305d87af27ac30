"""The client's handle on a connected agent."""

from typing import Any

import anyio

from nod.acp.client.capabilities import AgentCapabilities
from nod.acp.client.errors import AgentGone, UnsupportedVersion
from nod.acp.client.pending_requests import PendingRequests
from nod.acp.client.process import AgentProcess
from nod.acp.client.session_roots import OpenSessionRequest, SessionRoots
from nod.rpc import ConnectionClosed, Peer
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol.acp import v1
from nod_protocol.acp.extensions import ExtensionMethod

PROTOCOL_VERSION = 1


class AgentConnection(v1.RemoteAgent):
    """An initialized agent, with one typed method for each of the protocol's.

    `channel` carries extension methods: give it to a generated `AgentCaller`.
    """

    initialized: v1.InitializeResponse
    """The agent's response to `initialize`."""

    def __init__(self, channel: "CheckedChannel", pending: PendingRequests) -> None:
        super().__init__(channel)
        self._checked = channel
        self._pending = pending

    def supports(self, capability: str | ExtensionMethod[Any, Any]) -> bool:
        """Whether the agent advertised a path like `sessionCapabilities.list`, or an extension."""
        return self._checked.capabilities.includes(capability)

    async def initialize(self, params: v1.InitializeRequest) -> v1.InitializeResponse:
        response = await super().initialize(params)
        if response.protocol_version != PROTOCOL_VERSION:
            raise UnsupportedVersion(response.protocol_version, PROTOCOL_VERSION)
        self.initialized, self._checked.capabilities = response, AgentCapabilities(response)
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
        self._checked.capabilities.check("session/close", params)
        self._pending.cancel(params.session_id)
        return await super().close_session(params)


class CheckedChannel:
    """Sends only what the agent advertised, and raises `AgentGone` when it disconnects."""

    def __init__(self, peer: Peer, roots: SessionRoots, process: AgentProcess | None) -> None:
        self.capabilities = AgentCapabilities(
            v1.InitializeResponse(protocol_version=PROTOCOL_VERSION)
        )
        self._peer = peer
        self._roots = roots
        self._process = process

    async def request(self, method: str, params: Any) -> Any:
        self.capabilities.check(method, params)
        try:
            if not isinstance(params, OpenSessionRequest):
                return await self._peer.request(method, params)
            with self._roots.opening(params):
                result = await self._peer.request(method, params)
                self._roots.opened(params, result)
                return result
        except ConnectionClosed:
            details = await self._process.exit_details() if self._process else ""
            raise AgentGone(method, details) from None

    async def notify(self, method: str, params: Any) -> None:
        """One that is too long is refused here, since the agent cannot say that it dropped it."""
        await LimitedChannel(self._peer).notify(method, params)
