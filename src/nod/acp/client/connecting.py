"""The two ways to reach an agent: start its program, or bring a pair of streams."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TypedDict, Unpack

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream

from nod.acp.client.advertised import client_capabilities
from nod.acp.client.connection import PROTOCOL_VERSION, AgentConnection, GuardedChannel
from nod.acp.client.files import LocalFiles
from nod.acp.client.process import StrPath, agent_process
from nod.acp.client.questions import Questions
from nod.acp.client.serving import ServedClient
from nod.acp.client.terminals import LocalTerminals
from nod.acp.client.workspace import Workspace
from nod.base.errors import ungrouped
from nod.base.version import __version__
from nod.rpc import Peer
from nod_protocol.acp import v1


class Options(TypedDict, total=False):
    files: bool
    """Let the agent read and write files in its sessions' folders."""
    terminals: bool
    """Let the agent run any command, as this user."""
    capabilities: v1.ClientCapabilities
    """What to advertise beyond, or in place of, what the client's handlers show."""
    info: v1.Implementation
    """The client's name and version."""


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
    with ungrouped():
        async with (
            agent_process(command, cwd, env) as process,
            _serve(client, process.incoming, process.outgoing, process.epitaph, options) as agent,
        ):
            yield agent


def connect(
    client: v1.Client,
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    **options: Unpack[Options],
) -> AbstractAsyncContextManager[AgentConnection]:
    """Initialize the agent at the other end of two streams, which stay the caller's to close."""

    async def epitaph() -> str:
        return ""

    return _serve(client, incoming, outgoing, epitaph, options)


@asynccontextmanager
async def _serve(
    client: v1.Client,
    incoming: ByteReceiveStream,
    outgoing: ByteSendStream,
    epitaph: Callable[[], Awaitable[str]],
    options: Options,
) -> AsyncIterator[AgentConnection]:
    known = Options.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f"There is no option {name!r}. They are: {', '.join(known)}.")
    files, terminals = options.get("files", False), options.get("terminals", False)
    stated = options.get("capabilities")
    capabilities = client_capabilities(client, stated, files=files, terminals=terminals)
    hello = v1.InitializeRequest(
        protocol_version=PROTOCOL_VERSION,
        client_capabilities=capabilities,
        client_info=options.get("info", v1.Implementation(name="nod", version=__version__)),
    )
    peer, workspace, questions = Peer(incoming, outgoing), Workspace(), Questions()
    with ungrouped():
        async with anyio.create_task_group() as tasks:
            served = ServedClient(
                client,
                capabilities,
                workspace,
                questions,
                LocalFiles(workspace) if files else None,
                LocalTerminals(workspace, tasks) if terminals else None,
            )
            tasks.start_soon(peer.run, v1.ClientDispatcher(served))
            agent = AgentConnection(GuardedChannel(peer, workspace, epitaph), questions)
            await agent.initialize(hello)
            yield agent
            await anyio.lowlevel.checkpoint()  # Lets a last notification leave.
            tasks.cancel_scope.cancel()
