"""The tools of MCP servers.

Only `connection` and the modules that it uses import the `mcp` package. They are loaded in a
thread, and only when there is a server to start.
"""

from collections.abc import Iterator, Mapping

from nod.config.mcp import Configured, configured_servers, variables_sent
from nod.engine import Part, SessionContext
from nod.tools.mcp.credentials import entry_secrets
from nod.tools.mcp.roster import Roster
from nod.tools.mcp.server import Server


def equip(session: SessionContext) -> Iterator[Part]:
    home = session.home if session.user_mcp else None
    cwd = session.workspace.cwd
    found, broken = configured_servers(cwd, session.settings, home, session.mcp_servers)
    approved = [each for each in found if each.standing == "approved"]
    servers = [Server(each, cwd, lambda: session.command_environ) for each in approved]
    for server in servers:
        session.secrets |= server.secrets
    for each in found:
        session.secrets |= entry_secrets(each.entry)
    if session.settings.read_only:
        return  # Nothing but a server's own word says that its tools change nothing.

    warnings = [("An MCP file cannot be used.", str(error)) for error in broken]
    warnings += [_pending(each, session.environ) for each in found if each.standing == "pending"]
    for server in servers:
        session.background.start(server.run)
    if servers or warnings:
        yield Roster(servers, warnings)


def _pending(server: Configured, environ: Mapping[str, str]) -> tuple[str, str]:
    detail = f"{variables_sent(server.entry, environ)} {server.how_to_approve}".strip()
    return f"The MCP server {server.name} of .mcp.json waits for approval.", detail
