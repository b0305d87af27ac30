"""Connects to an agent, by starting its program or over a pair of streams.

The client's class decides the version: a `v2.Client` speaks v2, and any other speaks v1.
"""

import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Unpack, overload

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream

from nod.acp.client.options import Options, OptionsV2
from nod.acp.client.process import AgentProcess, StrPath, agent_process
from nod.acp.client.v1.connection import AgentConnection
from nod.acp.extensions import ExtensionConnection, ExtensionSet
from nod.base.errors import ungrouped
from nod.rpc import Peer
from nod_protocol.acp import v1

if TYPE_CHECKING:
    from nod.acp.client.v2.connection import AgentConnectionV2
    from nod_protocol.acp import v2


@overload
def spawn(
    client: v1.Client,
    command: Sequence[StrPath],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> AbstractAsyncContextManager[AgentConnection]: ...


@overload
def spawn(
    client: "v2.Client",
    command: Sequence[StrPath],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    **options: Unpack[OptionsV2],
) -> AbstractAsyncContextManager["AgentConnectionV2"]: ...


@asynccontextmanager
async def spawn(
    client: "v1.Client | v2.Client",
    command: Sequence[StrPath],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    **options: Any,
) -> AsyncIterator[Any]:
    """Start an agent and initialize it. Leaving the block ends it, and all that it started."""
    if isinstance(command, str):
        raise TypeError(f"Give the command as a list of words, such as {command.split()}.")
    extensions = _check_options(client, options)
    with ungrouped():
        async with (
            agent_process(command, cwd, env) as process,
            _initialized(
                client, Peer(process.incoming, process.outgoing), process, options, extensions
            ) as agent,
        ):
            yield agent


@overload
def connect(
    client: v1.Client,
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    **options: Unpack[Options],
) -> AbstractAsyncContextManager[AgentConnection]: ...


@overload
def connect(
    client: "v2.Client",
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    **options: Unpack[OptionsV2],
) -> AbstractAsyncContextManager["AgentConnectionV2"]: ...


def connect(
    client: "v1.Client | v2.Client",
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    **options: Any,
) -> AbstractAsyncContextManager[Any]:
    """Initialize the agent at the other end of two streams, which stay the caller's to close."""
    extensions = _check_options(client, options)
    return _initialized(client, Peer(incoming, outgoing), None, options, extensions)


def version_of(client: object) -> int:
    """A program that has not loaded v2 has no client of it."""
    v2 = sys.modules.get("nod_protocol.acp.v2")
    return 2 if v2 and isinstance(client, v2.Client) else 1


def _check_options(client: object, options: dict[str, Any]) -> ExtensionSet:
    version = version_of(client)
    known = (Options if version == 1 else OptionsV2).__annotations__
    for name in options.keys() - known.keys():
        told = f"There is no option {name!r} for a v{version} client."
        raise TypeError(f"{told} They are: {', '.join(known)}.")
    return ExtensionSet("client", options.get("extensions", ()))


@asynccontextmanager
async def _initialized(
    client: object,
    peer: Peer,
    process: AgentProcess | None,
    options: dict[str, Any],
    extensions: ExtensionSet,
) -> AsyncIterator[Any]:
    version = version_of(client)
    set_up = import_module(f"nod.acp.client.v{version}.setup").set_up
    with ungrouped(), ExitStack() as stack:
        async with anyio.create_task_group() as tasks:
            agent, dispatcher, request = set_up(client, peer, process, options, tasks)
            if extensions.served:
                request = request.model_validate(extensions.advertised(request))
            connection = ExtensionConnection(extensions, dispatcher, agent.channel)
            tasks.start_soon(peer.run, stack.enter_context(connection))
            connection.their_initialize = (await agent.initialize(request)).model_dump(mode="json")
            yield agent
            await anyio.lowlevel.checkpoint()  # Lets a last notification be sent.
            tasks.cancel_scope.cancel()
