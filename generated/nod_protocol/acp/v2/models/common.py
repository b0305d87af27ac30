# Generated from the JSON Schemas. Do not edit.
"""The models of `common.json`."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel

Meta = TypeAliasType("Meta", dict[str, Any] | None)
"""Extension data that the protocol passes along and never interprets."""


RequestId = TypeAliasType("RequestId", str | int)
"""The id that pairs a JSON-RPC request with its response."""


class EnvVariable(AcpModel):
    """One environment variable for a child process."""

    name: str
    value: str
    meta: Meta | None = None


class ErrorObject(AcpModel):
    """Why a JSON-RPC request failed."""

    model_config = ConfigDict(extra="allow")
    code: int
    """A JSON-RPC or ACP error code, or one of the sender's own."""
    message: str
    """The failure in one short sentence."""
    data: Any | None = None
    """Any further detail."""


SupportedItem = TypeAliasType("SupportedItem", Annotated[int, Field(ge=0, le=65535)])


class UnsupportedProtocolVersionErrorData(AcpModel):
    """The detail of error -32022: the two sides share no version."""

    requested: Annotated[int, Field(ge=0, le=65535)]
    """What the client asked for."""
    supported: list[SupportedItem]
    """What the agent speaks."""
    meta: Meta | None = None


class SessionNotFoundErrorData(AcpModel):
    """The detail of error -32002, when the missing thing is a session."""

    session_id: str
    meta: Meta | None = None


class CancelRequestNotification(AcpModel):
    """Asks the other side to give up a request that is still open."""

    request_id: RequestId
    meta: Meta | None = None
