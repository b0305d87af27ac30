# Generated from the JSON Schemas. Do not edit.
"""Your own ACP methods. For each side, a stub to subclass and a caller for the other side."""

from abc import abstractmethod

from nod_protocol.acp.extensions import (
    Caller,
    Connection,
    Extension,
    ExtensionMethod,
    Session,
    SessionConnection,
    Shape,
)

from . import models

STEER: ExtensionMethod[models.SteeringRequest, models.SteeringResponse] = ExtensionMethod(
    name="_session/steering",
    handler="steer",
    params=Shape(models.SteeringRequest, models.SCHEMAS, "SteeringRequest", lists_meta=True),
    result=Shape(models.SteeringResponse, models.SCHEMAS, "SteeringResponse"),
    capability=("_meta", "steering", "supported"),
)


class AgentExtension(Extension[SessionConnection[Session]]):
    """The methods that the agent handles. Give a subclass to `serve` or `run_agent`."""

    __side__ = "agent"
    __methods__ = (STEER,)

    @abstractmethod
    async def steer(self, params: models.SteeringRequest) -> models.SteeringResponse:
        """`_session/steering`. Add a message to the running turn, whose `session/prompt` stays open."""


class AgentCaller(Caller):
    """Calls the methods of the agent at the other end of a channel."""

    async def steer(self, params: models.SteeringRequest) -> models.SteeringResponse:
        """`_session/steering`. Add a message to the running turn, whose `session/prompt` stays open."""
        return await STEER.request(self._channel, params)


class ClientExtension(Extension[Connection]):
    """The methods that the client handles. Give a subclass to `spawn` or `connect`."""

    __side__ = "client"
    __methods__ = ()


class ClientCaller(Caller):
    """Calls the methods of the client at the other end of a channel."""
