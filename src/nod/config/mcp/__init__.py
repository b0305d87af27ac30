"""Files of MCP servers, as nod and other agents write them, and approvals of a project's."""

from nod.config.mcp.files import PROJECT_FILE, USER_FILE, editing_servers
from nod.config.mcp.servers import ConfiguredServer, configured_servers, passed_over, save_approval
from nod.config.mcp.variables import (
    expand,
    helper_variables,
    referenced_variables,
    variables_notice,
)

__all__ = [
    "PROJECT_FILE",
    "USER_FILE",
    "ConfiguredServer",
    "configured_servers",
    "editing_servers",
    "expand",
    "helper_variables",
    "passed_over",
    "referenced_variables",
    "save_approval",
    "variables_notice",
]
