"""Both sides of the Agent Client Protocol. The messages are in `nod_protocol.acp`."""

from typing import TYPE_CHECKING

from nod.base.lazy_imports import lazy_attributes

__all__ = [
    "AgentConnection",
    "AgentConnectionV2",
    "AgentGone",
    "NotAdvertised",
    "UnsupportedVersion",
    "connect",
    "run_agent",
    "serve",
    "spawn",
]

if TYPE_CHECKING:
    from nod.acp.client.connecting import connect, spawn
    from nod.acp.client.errors import AgentGone, NotAdvertised, UnsupportedVersion
    from nod.acp.client.v1.connection import AgentConnection
    from nod.acp.client.v2.connection import AgentConnectionV2
    from nod.acp.own_agent import run_agent
    from nod.acp.server import serve
else:
    __getattr__ = lazy_attributes(
        __name__,
        {
            "nod.acp.client.connecting": "connect spawn",
            "nod.acp.client.errors": "AgentGone NotAdvertised UnsupportedVersion",
            "nod.acp.client.v1.connection": "AgentConnection",
            "nod.acp.client.v2.connection": "AgentConnectionV2",
            "nod.acp.own_agent": "run_agent",
            "nod.acp.server": "serve",
        },
    )
