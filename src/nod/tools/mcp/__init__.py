"""The tools, prompts, resources and instructions of MCP servers.

Only `connection`, `login` and the modules that they use import the `mcp` package. They are loaded
in a thread, and only when there is a server to start.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from nod.base.errors import SettingsError
from nod.config.mcp import ConfiguredServer, configured_servers
from nod.engine import Command, Extension, Services

if TYPE_CHECKING:
    from nod.tools.mcp.tool_sync import McpToolSync

_HINT = "[approve|reject|reconnect|login|logout NAME]"


def register(services: Services) -> Iterator[Extension]:
    session, storage = services.session, services.storage
    cwd, user_home = session.workspace.cwd, storage.home if services.user_mcp else None
    found, errors = configured_servers(cwd, session.settings, user_home, services.mcp_servers)
    get_sync = cache(partial(_tool_sync, services, found, errors))
    services.registry.commands["mcp"] = Command(
        "Show the MCP servers, or approve or sign in to one",
        hint=_HINT,
        run=partial(_run_command, get_sync),
    )
    if not found and not errors:
        return
    sync = get_sync()  # Also in a read-only session, which must know the entries' secrets.
    if session.settings.read_only:
        return  # A server's claim that a tool is read-only cannot be verified.

    for server in sync.servers.values():
        server.start()
    yield sync


def _tool_sync(
    services: Services, found: list[ConfiguredServer], errors: list[SettingsError]
) -> "McpToolSync":
    from nod.tools.mcp.context import ServerContext
    from nod.tools.mcp.credentials import unapproved_secrets
    from nod.tools.mcp.tool_sync import McpToolSync

    session, storage, environment = services.session, services.storage, services.environment
    context = ServerContext(
        cwd=session.workspace.cwd,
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
    return sync


async def _run_command(get_sync: Callable[[], "McpToolSync"], rest: str) -> str:
    from nod.tools.mcp.command import McpCommand

    return await McpCommand(get_sync(), _HINT).run(rest)
