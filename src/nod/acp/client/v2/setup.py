"""Puts the parts of a v2 connection together."""

from typing import cast

from anyio.abc import TaskGroup

from nod.acp.client.channel import CheckedChannel
from nod.acp.client.options import OptionsV2
from nod.acp.client.process import AgentProcess
from nod.acp.client.v2.capabilities import client_capabilities, required_capabilities
from nod.acp.client.v2.connection import AgentConnectionV2
from nod.acp.client.v2.handlers import ClientHandlers
from nod.acp.client.v2.session_states import SessionStates
from nod.base.version import __version__
from nod.rpc import Peer
from nod_protocol.acp import v2


def set_up(
    client: v2.Client,
    peer: Peer,
    process: AgentProcess | None,
    options: OptionsV2,
    tasks: TaskGroup,
) -> tuple[AgentConnectionV2, v2.ClientDispatcher, v2.InitializeRequest]:
    capabilities = client_capabilities(client, options.get("capabilities"))
    request = v2.InitializeRequest(
        protocol_version=v2.PROTOCOL_VERSION,
        info=options.get("info", v2.Implementation(name="nod", version=__version__)),
        capabilities=capabilities,
    )
    states = SessionStates()
    tasks.start_soon(states.end_with, peer)
    handlers = ClientHandlers(client, capabilities, states)
    agent = AgentConnectionV2(CheckedChannel(peer, process, required_capabilities), states)
    return agent, v2.ClientDispatcher(cast(v2.Client, handlers)), request
