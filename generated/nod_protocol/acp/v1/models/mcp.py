# Generated from the JSON Schemas. Do not edit.
"""The models of `mcp.json`."""

from typing import Literal

from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import EnvVariable, Meta


class McpServerStdio(AcpModel):
    """An MCP server that the agent starts as a child process."""

    name: str
    command: str
    """The absolute path of the program."""
    args: list[str]
    env: list[EnvVariable]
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
    headers: list[HttpHeader]
    meta: Meta | None = None


class McpServerSse(AcpModel):
    """An MCP server reached over server-sent events."""

    type: Literal["sse"] = "sse"
    name: str
    url: str
    headers: list[HttpHeader]
    meta: Meta | None = None


McpServer = TypeAliasType("McpServer", McpServerHttp | McpServerSse | McpServerStdio)
"""An MCP server and the way to reach it."""
