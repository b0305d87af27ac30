"""Runs an ACP agent that someone wrote on the generated stubs. None of nod's engine is loaded."""

from collections.abc import Callable, Iterable
from typing import Any

from anyio.abc import ByteStream

from nod.acp.extensions import ExtensionConnection, ExtensionSet
from nod.rpc import Peer, Stdio
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol.acp import v1
from nod_protocol.acp.extensions import Extension

_GRACE_SECONDS = 1


async def run_agent(
    make_agent: Callable[[v1.RemoteClient], v1.Agent],
    stream: ByteStream | None = None,
    *,
    extensions: Iterable[Extension[Any]] = (),
) -> None:
    """Serve one client until it goes. `make_agent` is given the client, to call it back.

    Without a `stream`, this takes over the process's standard input and output for good.
    """
    checked = ExtensionSet("agent", extensions)
    async with stream or Stdio() as wire:
        peer = Peer(wire, wire)
        dispatcher = v1.AgentDispatcher(make_agent(v1.RemoteClient(peer)))
        with ExtensionConnection(checked, dispatcher, LimitedChannel(peer)) as handler:
            await peer.run(handler, grace=_GRACE_SECONDS)
