"""Puts the parts of a v1 connection together."""

from typing import cast

from anyio.abc import TaskGroup

from nod.acp.client.channel import CheckedChannel
from nod.acp.client.options import Options
from nod.acp.client.process import AgentProcess
from nod.acp.client.v1.capabilities import client_capabilities, required_capabilities
from nod.acp.client.v1.connection import AgentConnection
from nod.acp.client.v1.files import LocalFiles
from nod.acp.client.v1.handlers import ClientHandlers
from nod.acp.client.v1.pending_requests import PendingRequests
from nod.acp.client.v1.session_roots import SessionRoots
from nod.acp.client.v1.terminals import LocalTerminals
from nod.base.version import __version__
from nod.rpc import Peer
from nod_protocol.acp import v1


def set_up(
    client: v1.Client, peer: Peer, process: AgentProcess | None, options: Options, tasks: TaskGroup
) -> tuple[AgentConnection, v1.ClientDispatcher, v1.InitializeRequest]:
    files, terminals = options.get("files", False), options.get("terminals", False)
    stated = options.get("capabilities")
    capabilities = client_capabilities(client, stated, files=files, terminals=terminals)
    request = v1.InitializeRequest(
        protocol_version=v1.PROTOCOL_VERSION,
        client_capabilities=capabilities,
        client_info=options.get("info", v1.Implementation(name="nod", version=__version__)),
    )
    roots, pending = SessionRoots(), PendingRequests()
    built_in: list[object] = [LocalFiles(roots)] if files else []
    built_in += [LocalTerminals(roots, tasks)] if terminals else []
    handlers = ClientHandlers(client, capabilities, roots, pending, built_in)
    agent = AgentConnection(CheckedChannel(peer, process, required_capabilities), roots, pending)
    return agent, v1.ClientDispatcher(cast(v1.Client, handlers)), request
