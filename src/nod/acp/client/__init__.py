"""A typed client for any ACP agent. It loads none of nod's own agent."""

from nod.acp.client.connecting import connect, spawn
from nod.acp.client.errors import AgentGone, NotAdvertised, UnsupportedVersion
from nod.acp.client.v1.connection import AgentConnection

__all__ = [
    "AgentConnection",
    "AgentGone",
    "NotAdvertised",
    "UnsupportedVersion",
    "connect",
    "spawn",
]
