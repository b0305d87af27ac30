# Generated from the JSON Schemas. Do not edit.
"""The models of `common.json`."""

from typing import Any

from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel

Meta = TypeAliasType("Meta", dict[str, Any] | None)
"""Extension data that the protocol passes along and never interprets."""


RequestId = TypeAliasType("RequestId", str | int | None)
"""The id that pairs a JSON-RPC request with its response."""


class EnvVariable(AcpModel):
    """One environment variable for a child process."""

    name: str
    value: str
    meta: Meta | None = None


class ErrorObject(AcpModel):
    """Why a JSON-RPC request failed."""

    code: int
    """A JSON-RPC or ACP error code, or one of the sender's own."""
    message: str
    """The failure in one short sentence."""
    data: Any | None = None
    """Any further detail."""


class CancelRequestNotification(AcpModel):
    """Asks the other side to give up a request that is still open."""

    request_id: RequestId
    meta: Meta | None = None
