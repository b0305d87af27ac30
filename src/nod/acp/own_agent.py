"""Runs an ACP agent that someone wrote on the generated stubs. None of nod's engine is loaded."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, overload

from anyio.abc import ByteStream

from nod.acp.extensions import ExtensionConnection, ExtensionSet
from nod.rpc import Peer, Stdio
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol.acp.extensions import Extension

if TYPE_CHECKING:
    from nod_protocol.acp import v1, v2

_GRACE_SECONDS = 1


@overload
async def run_agent(
    make_agent: "Callable[[v1.RemoteClient], v1.Agent]",
    stream: ByteStream | None = None,
    *,
    extensions: Iterable[Extension[Any]] = (),
    version: Literal[1] = 1,
) -> None: ...


@overload
async def run_agent(
    make_agent: "Callable[[v2.RemoteClient], v2.Agent]",
    stream: ByteStream | None = None,
    *,
    extensions: Iterable[Extension[Any]] = (),
    version: Literal[2],
) -> None: ...


async def run_agent(
    make_agent: Callable[[Any], Any],
    stream: ByteStream | None = None,
    *,
    extensions: Iterable[Extension[Any]] = (),
    version: int = 1,
) -> None:
    """Serve one client until it goes. `make_agent` is given the client, to call it back.

    Without a `stream`, this takes over the process's standard input and output for good.
    `version` is that of the stubs.
    """
    if version not in (1, 2):
        raise ValueError(f"`version` must be 1 or 2, and not {version!r}.")
    stubs = import_module(f"nod_protocol.acp.v{version}")
    checked = ExtensionSet("agent", extensions)
    async with stream or Stdio() as wire:
        peer = Peer(wire, wire)
        dispatcher = stubs.AgentDispatcher(make_agent(stubs.RemoteClient(peer)))
        with ExtensionConnection(checked, dispatcher, LimitedChannel(peer)) as handler:
            await peer.run(handler, grace=_GRACE_SECONDS)
