"""The tools of MCP servers.

Only `connection` and the modules that it uses import the `mcp` package. They are loaded in a
thread, and only when there is a server to start.
"""

from collections.abc import Iterator, Mapping

from nod.config.mcp import ConfiguredServer, configured_servers, variables_notice
from nod.engine import Extension, Services
from nod.tools.mcp.credentials import entry_secrets
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool_sync import McpToolSync


def register(services: Services) -> Iterator[Extension]:
    session, environment, secrets = services.session, services.environment, services.secrets
    home = services.storage.home if services.user_mcp else None
    cwd, environ = session.workspace.cwd, environment.variables
    found, broken = configured_servers(cwd, session.settings, home, services.mcp_servers)
    approved = [each for each in found if each.status == "approved"]
    servers = [Server(each, cwd, lambda: environment.for_commands) for each in approved]
    for server in servers:
        secrets |= server.secrets
    for each in found:
        secrets |= entry_secrets(each.entry)
    if session.settings.read_only:
        return  # A server's claim that a tool is read-only cannot be verified.

    warnings = [("An MCP file cannot be used.", str(error)) for error in broken]
    warnings += [_approval_warning(each, environ) for each in found if each.status == "pending"]
    for server in servers:
        services.tasks.start(server.run)
    if servers or warnings:
        yield McpToolSync(servers, warnings, services.registry.tools, services.tasks, environ)


def _approval_warning(server: ConfiguredServer, environ: Mapping[str, str]) -> tuple[str, str]:
    detail = f"{variables_notice(server.entry, environ)} {server.how_to_approve}".strip()
    return f"The MCP server {server.name} of .mcp.json waits for approval.", detail
