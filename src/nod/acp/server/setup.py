"""What `session/new`, `session/load` and `session/resume` ask for, as a session's options."""

import os
from typing import Any

from nod import SessionOptions
from nod.acp.server.errors import invalid
from nod_protocol import Model
from nod_protocol.record import SystemPrompt
from nod_protocol.settings import McpServer, RemoteServer, StdioServer


def session_options(request: Model) -> SessionOptions:
    """The request is read as JSON, in which the versions agree."""
    params = request.model_dump()
    options = SessionOptions(
        cwd=absolute("cwd", params["cwd"]),
        directories=[
            absolute("additionalDirectories", path)
            for path in params.get("additionalDirectories", ())
        ],
        mcp_servers=dict(map(_mcp, params.get("mcpServers", ()))),
    )
    if "systemPrompt" in params:
        options["system_prompt"] = _system_prompt(**params["systemPrompt"])
    return options


def absolute(field: str, path: str) -> str:
    if not os.path.isabs(path) or "\0" in path:
        raise invalid(field, f"must be an absolute path, and {path[:200]!r} is not one.")
    return path


def _mcp(server: dict[str, Any]) -> tuple[str, McpServer]:
    def named(field: str) -> dict[str, str]:
        return {each["name"]: each["value"] for each in server.get(field, ())}

    match server:
        case {"type": ("http" | "sse") as kind, "name": str(name), "url": str(url)}:
            return name, RemoteServer(type=kind, url=url, headers=named("headers"))
        case {"name": str(name), "command": command} if server.get("type", "stdio") == "stdio":
            return name, StdioServer(command=command, args=server.get("args", []), env=named("env"))
    raise invalid("mcpServers", "may only have the types stdio and http.")


def _system_prompt(mode: str, content: list[dict[str, Any]], **_: object) -> SystemPrompt:
    texts = [block["text"] for block in content if block["type"] == "text"]
    if mode not in ("append", "override"):
        raise invalid("systemPrompt.mode", "must be append or override.")
    if not texts or len(texts) < len(content):
        raise invalid("systemPrompt.content", "must be one or more text blocks.")
    return SystemPrompt.model_validate({"mode": mode, "text": "\n\n".join(texts)})
