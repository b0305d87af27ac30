"""Wrappers for the client's handlers, which track child sessions and cancelled turns."""

from dataclasses import dataclass
from typing import Any

from nod.acp.client.errors import require_mode
from nod.acp.client.v1.pending_requests import PendingRequests
from nod.acp.client.v1.session_roots import SessionRoots
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1


@dataclass
class ClientHandlers:
    """Stands in for `client` in its dispatcher."""

    client: v1.Client
    capabilities: v1.ClientCapabilities
    roots: SessionRoots
    pending: PendingRequests
    built_in: list[object]
    """Objects whose handlers replace the client's, such as `LocalFiles`."""

    def __getattr__(self, name: str) -> Any:
        owner = next((each for each in self.built_in if hasattr(each, name)), self.client)
        return getattr(owner, name)

    async def session_update(self, params: v1.SessionNotification) -> None:
        if isinstance(params.update, v1.SubagentUpdate):
            self.roots.add_child(params.session_id, params.update)
        await self.client.session_update(params)

    async def request_permission(
        self, params: v1.RequestPermissionRequest
    ) -> v1.RequestPermissionResponse:
        if not self.pending.is_cancelled(params.session_id):
            with self.pending.scopes.open(params.session_id):
                answer = await self.client.request_permission(params)
                if not self.pending.is_cancelled(params.session_id):
                    return answer
        return v1.RequestPermissionResponse(outcome=v1.CancelledOutcome())

    async def create_elicitation(
        self, params: v1.CreateElicitationRequest
    ) -> v1.CreateElicitationResponse:
        require_mode(self.capabilities.elicitation, params.mode)
        session_id: str | None = getattr(params, "session_id", None)
        if not self.pending.is_cancelled(session_id):
            with self.pending.scopes.open(session_id):
                return await self.client.create_elicitation(params)
        raise RpcError(ErrorCode.REQUEST_CANCELLED, "The turn was cancelled.")
