# Generated from the JSON Schemas. Do not edit.
"""The models of `mcp.json`."""

from typing import Literal

from pydantic import ConfigDict
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import EnvVariable, Meta


class OtherMcpServer(AcpModel):
    """An MCP server with a transport that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class McpServerStdio(AcpModel):
    """An MCP server that the agent starts as a child process."""

    type: Literal["stdio"] = "stdio"
    name: str
    command: str
    """The absolute path of the program."""
    args: list[str] | None = None
    env: list[EnvVariable] | None = None
    meta: Meta | None = None


class HttpHeader(AcpModel):
    """A header to send with each request to an MCP server."""

    name: str
    value: str
    meta: Meta | None = None


class McpServerHttp(AcpModel):
    """An MCP server reached over streamable HTTP."""

    type: Literal["http"] = "http"
    name: str
    url: str
    headers: list[HttpHeader] | None = None
    meta: Meta | None = None


McpServer = TypeAliasType("McpServer", McpServerHttp | McpServerStdio | OtherMcpServer)
"""An MCP server and the way to reach it."""
