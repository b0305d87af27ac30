"""Wrappers for the client's handlers, which follow states and answer withdrawn requests."""

from dataclasses import dataclass
from typing import Any

import anyio

from nod.acp.client.errors import require_mode
from nod.acp.client.v2.session_states import SessionStates
from nod_protocol.acp import v2


@dataclass
class ClientHandlers:
    """Stands in for `client` in its dispatcher."""

    client: v2.Client
    capabilities: v2.ClientCapabilities
    states: SessionStates

    def __getattr__(self, name: str) -> Any:
        return getattr(self.client, name)

    async def session_update(self, params: v2.UpdateSessionNotification) -> None:
        try:
            await self.client.session_update(params)
        finally:
            self.states.apply(params)

    async def request_permission(
        self, params: v2.RequestPermissionRequest
    ) -> v2.RequestPermissionResponse:
        try:
            return await self.client.request_permission(params)
        except anyio.get_cancelled_exc_class():
            # The protocol wants this outcome for a withdrawn request, and not error -32800.
            # If the whole connection is being cancelled, the next wait raises again.
            return v2.RequestPermissionResponse(outcome=v2.CancelledPermissionOutcome())

    async def create_elicitation(
        self, params: v2.CreateElicitationRequest
    ) -> v2.CreateElicitationResponse:
        require_mode(self.capabilities.elicitation, params.mode)
        return await self.client.create_elicitation(params)
