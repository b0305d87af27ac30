"""Connects to an agent, by starting its program or over a pair of streams."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from typing import Any, TypedDict, Unpack, cast

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream

from nod.acp.client.capabilities import client_capabilities
from nod.acp.client.connection import PROTOCOL_VERSION, AgentConnection, CheckedChannel
from nod.acp.client.files import LocalFiles
from nod.acp.client.handlers import ClientHandlers
from nod.acp.client.pending_requests import PendingRequests
from nod.acp.client.process import AgentProcess, StrPath, agent_process
from nod.acp.client.session_roots import SessionRoots
from nod.acp.client.terminals import LocalTerminals
from nod.acp.extensions import ExtensionConnection, ExtensionSet
from nod.base.errors import ungrouped
from nod.base.version import __version__
from nod.rpc import Peer
from nod_protocol.acp import v1
from nod_protocol.acp.extensions import Extension


class Options(TypedDict, total=False):
    files: bool
    """Let the agent read and write files in its sessions' folders."""
    terminals: bool
    """Let the agent run any command, as this user."""
    capabilities: v1.ClientCapabilities
    """Capabilities that add to, or replace, those inferred from the client's handlers."""
    info: v1.Implementation
    """The client's name and version."""
    extensions: Iterable[Extension[Any]]
    """Handlers of your own methods: subclasses of a generated `ClientExtension`."""


@asynccontextmanager
async def spawn(
    client: v1.Client,
    command: Sequence[StrPath],
    *,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> AsyncIterator[AgentConnection]:
    """Start an agent and initialize it. Leaving the block ends it, and all that it started."""
    if isinstance(command, str):
        raise TypeError(f"Give the command as a list of words, such as {command.split()}.")
    extensions = _check_options(options)
    with ungrouped():
        async with (
            agent_process(command, cwd, env) as process,
            _initialized(
                client, process.incoming, process.outgoing, process, options, extensions
            ) as agent,
        ):
            yield agent


def connect(
    client: v1.Client,
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    **options: Unpack[Options],
) -> AbstractAsyncContextManager[AgentConnection]:
    """Initialize the agent at the other end of two streams, which stay the caller's to close."""
    return _initialized(client, incoming, outgoing, None, options, _check_options(options))


def _check_options(options: Options) -> ExtensionSet:
    known = Options.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f"There is no option {name!r}. They are: {', '.join(known)}.")
    return ExtensionSet("client", options.get("extensions", ()))


@asynccontextmanager
async def _initialized(
    client: v1.Client,
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    process: AgentProcess | None,
    options: Options,
    extensions: ExtensionSet,
) -> AsyncIterator[AgentConnection]:
    files, terminals = options.get("files", False), options.get("terminals", False)
    stated = options.get("capabilities")
    capabilities = client_capabilities(client, stated, files=files, terminals=terminals)
    request = v1.InitializeRequest(
        protocol_version=PROTOCOL_VERSION,
        client_capabilities=capabilities,
        client_info=options.get("info", v1.Implementation(name="nod", version=__version__)),
    )
    if extensions.served:
        request = v1.InitializeRequest.model_validate(extensions.advertised(request))
    peer, roots, pending = Peer(incoming, outgoing), SessionRoots(), PendingRequests()
    with ungrouped(), ExitStack() as stack:
        async with anyio.create_task_group() as tasks:
            built_in: list[object] = [LocalFiles(roots)] if files else []
            built_in += [LocalTerminals(roots, tasks)] if terminals else []
            handlers = ClientHandlers(client, capabilities, roots, pending, built_in)
            dispatcher = v1.ClientDispatcher(cast(v1.Client, handlers))
            agent = AgentConnection(CheckedChannel(peer, roots, process), pending)
            connection = ExtensionConnection(extensions, dispatcher, agent.channel)
            tasks.start_soon(peer.run, stack.enter_context(connection))
            connection.their_initialize = (await agent.initialize(request)).model_dump(mode="json")
            yield agent
            await anyio.lowlevel.checkpoint()  # Lets a last notification be sent.
            tasks.cancel_scope.cancel()
