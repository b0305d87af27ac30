# Generated from the JSON Schemas. Do not edit.
"""The client's side of the protocol: its stubs, its dispatcher, and a typed caller for it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from nod_protocol.acp.v2 import methods, models
from nod_protocol.calling import Channel, Dispatcher, Extensions, Route, call
from nod_protocol.errors import RpcError


class Client(Extensions, ABC):
    """Every method that the client handles. Leaving one out is a type error."""

    @abstractmethod
    async def session_update(self, params: models.UpdateSessionNotification) -> None:
        """`session/update`. Report something that happened in a session."""

    @abstractmethod
    async def request_permission(
        self, params: models.RequestPermissionRequest
    ) -> models.RequestPermissionResponse:
        """`session/request_permission`. Ask the user whether something may go ahead."""

    @abstractmethod
    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        """`elicitation/create`. Ask the user for input, in a form or on a web page."""

    @abstractmethod
    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        """`elicitation/complete`. Report that the work on a web page is done."""

    @abstractmethod
    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        """`auth/status_update`. Report that the sign-in status has changed."""


class BaseClient(Client):
    """Only the baseline methods are abstract. The optional ones answer "method not found"."""

    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        raise RpcError.method_not_found("elicitation/create")

    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        raise RpcError.method_not_found("elicitation/complete")

    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        raise RpcError.method_not_found("auth/status_update")


class ClientDispatcher(Dispatcher):
    """Routes incoming messages to the client's handlers."""

    def __init__(self, client: Client) -> None:
        super().__init__(
            client,
            Route(methods.SESSION_UPDATE, client.session_update),
            Route(methods.REQUEST_PERMISSION, client.request_permission),
            Route(methods.CREATE_ELICITATION, client.create_elicitation),
            Route(methods.COMPLETE_ELICITATION, client.complete_elicitation),
            Route(methods.AUTH_STATUS_UPDATE, client.auth_status_update),
        )


class RemoteClient(Client):
    """A typed proxy for the client at the other end of a channel."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    async def session_update(self, params: models.UpdateSessionNotification) -> None:
        await self.channel.notify(methods.SESSION_UPDATE.name, params)

    async def request_permission(
        self, params: models.RequestPermissionRequest
    ) -> models.RequestPermissionResponse:
        return await call(self.channel, methods.REQUEST_PERMISSION, params)

    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        return await call(self.channel, methods.CREATE_ELICITATION, params)

    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        await self.channel.notify(methods.COMPLETE_ELICITATION.name, params)

    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        await self.channel.notify(methods.AUTH_STATUS_UPDATE.name, params)
