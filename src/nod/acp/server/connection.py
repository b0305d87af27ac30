"""One connection, from `initialize` to the end of its input.

The engine is imported when the first message needs it, so `initialize` is answered without it.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any

import anyio
from anyio.abc import ByteStream

from nod.acp.server.handshake import ClientFeatures, initialize_response, unsupported_version
from nod.base.background_tasks import BackgroundTasks
from nod.base.errors import NodError, ungrouped
from nod.rpc import Handler, Peer, Stdio
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.acp.v1.methods import INITIALIZE
from nod_protocol.calling import Dispatcher, Extensions, Route

if TYPE_CHECKING:
    from nod import Agent, Session
    from nod.acp.extensions import ExtensionSet
    from nod.acp.server.remote import Remote
    from nod.acp.server.v1.handlers import Server
    from nod.acp.server.v2.handlers import Server as ServerV2
    from nod_protocol.acp import v2 as acp2
    from nod_protocol.acp.extensions import Extension

_STEERING_METHOD = "_session/steering"
_GRACE_SECONDS = 5  # For requests that are still open when the input ends.

_log = logging.getLogger("nod.acp")


async def serve(
    agent: "Agent | Callable[[], Agent]",
    stream: ByteStream | None = None,
    *,
    extensions: "Iterable[Extension[Any]]" = (),
    v2: bool = False,
) -> None:
    """Serve an agent to one client, until the client goes.

    Without a `stream`, this takes over the process's standard input and output for good. An agent
    that is not yet open is opened and closed here. With `v2`, a client may choose that version.
    """
    await serve_connection(agent, stream, extensions=extensions, v2=v2)


async def serve_connection(
    agent: "Agent | Callable[[], Agent]",
    stream: ByteStream | None,
    *,
    extensions: "Iterable[Extension[Any]]" = (),
    v2: bool = False,
    remote: "Remote | None" = None,
) -> None:
    """Like `serve`, for a client that may be on the network."""
    checked = None
    if extensions:
        from nod.acp.extensions import ExtensionSet

        checked = ExtensionSet("agent", extensions)
    async with stream or Stdio() as wire:
        peer = Peer(wire, wire)
        connection = _Connection(peer, v2, remote)
        with ungrouped(), connection.extended(checked) as handler:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(connection.keep_agent, agent, BackgroundTasks(tasks))
                await peer.run(remote.guard(handler) if remote else handler, grace=_GRACE_SECONDS)
                tasks.cancel_scope.cancel()


class _Connection:
    def __init__(self, peer: Peer, allows_v2: bool, remote: "Remote | None") -> None:
        self._peer = peer
        self._allows_v2 = allows_v2
        self._is_v2 = False
        self._remote = remote
        self._features: ClientFeatures | None = None
        self._wanted, self._ready = anyio.Event(), anyio.Event()
        self._server: Server | ServerV2
        self._dispatcher: Handler | None = None

    def extended(self, extensions: "ExtensionSet | None") -> AbstractContextManager[Handler]:
        if extensions is None:
            return nullcontext(self)
        from nod.acp.extensions import ExtensionConnection
        from nod.rpc.limited_channel import LimitedChannel

        channel = LimitedChannel(self._peer)
        return ExtensionConnection(
            extensions, self, channel, session=self._session, translate_errors=_as_rpc_errors
        )

    async def handle_request(self, method: str, params: Any) -> Any:
        _log.debug("Request: %.200s", method)
        if method == INITIALIZE.name and not self._wanted.is_set():
            return await self._handshake(params).handle_request(method, params)
        if not self._knows(method):
            raise RpcError.method_not_found(method)
        if self._features is None:
            raise RpcError(ErrorCode.INVALID_REQUEST, f"Call initialize before {method}.")
        handler = await self._started()
        if method == _STEERING_METHOD:
            handler = self._steering
        return await handler.handle_request(method, params)

    @cached_property
    def _steering(self) -> Handler:
        """nod's own extension. `handshake` advertises it, and its first call loads it."""
        from nod.acp.extensions import ExtensionConnection, ExtensionSet
        from nod.acp.server.v1.handlers import Server
        from nod.acp.server.v1.steering import Steering

        assert isinstance(self._server, Server)
        own = ExtensionSet("agent", [Steering(self._server.prompts, self._server.tasks)])
        routes = ExtensionConnection(own, self, self._peer, translate_errors=_as_rpc_errors)
        routes.their_initialize = {}  # That has come, and steering needs nothing of it.
        return routes

    async def handle_notification(self, method: str, params: Any) -> None:
        if self._wanted.is_set():
            await (await self._started()).handle_notification(method, params)

    async def keep_agent(
        self, source: "Agent | Callable[[], Agent]", tasks: BackgroundTasks
    ) -> None:
        """Keep the agent open, from when it is first wanted until this task is cancelled."""
        await self._wanted.wait()
        agent = source() if callable(source) else source
        make_server = self._import_server()
        async with AsyncExitStack() as stack:
            if not agent.is_open:
                await stack.enter_async_context(agent)
            assert self._features is not None
            self._server = server = make_server(
                agent, self._peer, self._features, tasks, self._remote
            )
            stack.push_async_callback(server.sessions.detach_all)
            self._dispatcher = server.dispatcher()
            self._ready.set()
            await self._peer.ended()
            server.hang_up()
            await anyio.sleep_forever()

    def _import_server(self) -> "type[Server | ServerV2]":
        if self._is_v2:
            from nod.acp.server.v2.handlers import Server as ServerV2

            return ServerV2
        from nod.acp.server.v1.handlers import Server

        return Server

    def _knows(self, method: str) -> bool:
        if not self._is_v2:
            return method in acp.METHODS or method == _STEERING_METHOD
        from nod_protocol.acp.v2 import METHODS

        return method in METHODS

    def _handshake(self, params: Any) -> Handler:
        """The version decides the shape of the rest of the request, so it is read first."""
        match params if self._allows_v2 else None:
            case {"protocolVersion": int(asked)} if asked >= 2:
                from nod_protocol.acp.v2 import methods

                return Dispatcher(Extensions(), Route(methods.INITIALIZE, self._initialize_v2))
            case {"protocolVersion": 0 as asked} if asked is not False:
                raise unsupported_version(0, [1, 2])
        return Dispatcher(Extensions(), Route(INITIALIZE, self._initialize))

    async def _initialize(self, params: acp.InitializeRequest) -> acp.InitializeResponse:
        _log.info("Initialized by %s", params.client_info or "a client with no name")
        self._is_v2, self._features = False, ClientFeatures.of(params)
        return initialize_response(self._features)

    async def _initialize_v2(self, params: "acp2.InitializeRequest") -> "acp2.InitializeResponse":
        from nod.acp.server.v2 import handshake

        _log.info("Initialized by %s, with version 2", params.info)
        features = handshake.client_features(params, is_remote=self._remote is not None)
        self._is_v2, self._features = True, features
        return handshake.initialize_response(features)

    async def _started(self) -> Handler:
        self._wanted.set()
        if self._dispatcher is None:
            await self._ready.wait()
        assert self._dispatcher is not None
        return self._dispatcher

    async def _session(self, session_id: str) -> "Session":
        await self._started()
        return (await self._server.sessions.find(session_id)).session


@contextmanager
def _as_rpc_errors() -> Iterator[None]:
    """The translation imports the providers, which an extension's method may never need."""
    try:
        yield
    except (NodError, OSError):
        from nod.acp.server.errors import as_rpc_errors

        with as_rpc_errors():
            raise
