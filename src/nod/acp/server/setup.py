"""What `session/new`, `session/load` and `session/resume` ask for, as a session's options."""

import os

from nod import SessionOptions
from nod.acp.server.errors import invalid
from nod.acp.server.user import ClientUser
from nod_protocol.acp import v1 as acp
from nod_protocol.record import SystemPrompt
from nod_protocol.settings import McpServer, RemoteServer, StdioServer

Setup = acp.NewSessionRequest | acp.LoadSessionRequest | acp.ResumeSessionRequest


def session_options(params: Setup, user: ClientUser) -> SessionOptions:
    options = SessionOptions(
        cwd=absolute("cwd", params.cwd),
        directories=[
            absolute("additionalDirectories", path) for path in params.additional_directories or ()
        ],
        on_permission=user.approve,
        on_question=user.ask,
        editor=user.editor,
        mcp_servers={server.name: _mcp(server) for server in params.mcp_servers or ()},
    )
    if params.system_prompt:
        options["system_prompt"] = _system_prompt(params.system_prompt)
    return options


def absolute(field: str, path: str) -> str:
    if not os.path.isabs(path) or "\0" in path:
        raise invalid(field, f"must be an absolute path, and {path[:200]!r} is not one.")
    return path


def _mcp(server: acp.McpServer) -> McpServer:
    if isinstance(server, acp.McpServerStdio):
        env = {variable.name: variable.value for variable in server.env}
        return StdioServer(command=server.command, args=server.args, env=env)
    headers = {header.name: header.value for header in server.headers}
    return RemoteServer(type=server.type, url=server.url, headers=headers)


def _system_prompt(given: acp.SystemPrompt) -> SystemPrompt:
    texts = [block.text for block in given.content if isinstance(block, acp.TextContent)]
    if given.mode not in ("append", "override"):
        raise invalid("systemPrompt.mode", "must be append or override.")
    if not texts or len(texts) < len(given.content):
        raise invalid("systemPrompt.content", "must be one or more text blocks.")
    return SystemPrompt.model_validate({"mode": given.mode, "text": "\n\n".join(texts)})
