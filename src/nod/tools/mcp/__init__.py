"""The tools, prompts, resources and instructions of MCP servers.

Only `connection`, `login` and the modules that they use import the `mcp` package. They are loaded
in a thread, and only when there is a server to start.
"""

from collections.abc import Iterator

from nod.config.mcp import configured_servers
from nod.engine import Extension, Services
from nod.tools.mcp.command import McpCommand
from nod.tools.mcp.context import ServerContext
from nod.tools.mcp.credentials import unapproved_secrets
from nod.tools.mcp.tool_sync import McpToolSync


def register(services: Services) -> Iterator[Extension]:
    session, storage, environment = services.session, services.storage, services.environment
    cwd, user_home = session.workspace.cwd, storage.home if services.user_mcp else None
    found, errors = configured_servers(cwd, session.settings, user_home, services.mcp_servers)
    context = ServerContext(
        cwd=cwd,
        environ=lambda: environment.for_commands,
        home=None if storage.owner.type == "user" else storage.home,
        personal_home=storage.personal_home,
        tasks=services.tasks,
        secrets=services.secrets,
        session=session,
        user=services.user,
    )
    sync = McpToolSync(context, services.registry, services.commands_changed, errors)
    for each in found:
        if each.status == "approved":
            sync.add(each)
        else:
            context.secrets |= unapproved_secrets(each.entry)
            sync.unapproved[each.name] = each
    services.registry.commands["mcp"] = McpCommand(sync).command
    if session.settings.read_only:
        return  # A server's claim that a tool is read-only cannot be verified.

    for server in sync.servers.values():
        server.start()
    if found or errors:
        yield sync
