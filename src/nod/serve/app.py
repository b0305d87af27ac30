"""The ASGI app: `/acp` behind a token, and `/healthz`."""

import asyncio
import contextvars
import os
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from nod import Agent, SettingsError
from nod.acp.server.connection import serve_connection
from nod.base.background_tasks import BackgroundTasks
from nod.serve import TOKEN_VARIABLE, streamable_http, websocket
from nod.serve.channel import Channel
from nod.serve.connection import Connection
from nod.serve.connections import Connections, Serve
from nod.serve.limits import Limits
from nod.serve.users import Tokens, User, real_folders
from nod.system.network import is_loopback
from nod.system.open_files import raise_open_file_limit
from nod_protocol.acp.extensions import Extension

_METHODS = ["GET", "POST", "DELETE"]


def asgi(
    agent: Agent,
    *,
    token: str | None = None,
    token_file: str | os.PathLike[str] | None = None,
    roots: Sequence[str | os.PathLike[str]] | None = None,
    allow_any_cwd: bool = False,
    allow_stdio_mcp: bool = False,
    origins: Iterable[str] = (),
    v2: bool = False,
    extensions: Iterable[Extension[Any]] = (),
    limits: Limits | None = None,
) -> "App":
    """The app of `nod serve`, to run or to mount.

    `token`, by default `$NOD_SERVE_TOKEN`, reaches the agent's own sessions, in `roots` or else its
    workspace. The two `allow_` options are for its holder, and never for a user of `token_file`.
    """
    if isinstance(roots, str) or isinstance(origins, str):
        raise TypeError("`roots` and `origins` are lists.")
    operator, extensions = None, tuple(extensions)
    if token := token or os.environ.get(TOKEN_VARIABLE):
        folders = None if allow_any_cwd else real_folders(roots or [agent.workspace])
        operator = token, User("the operator", agent, folders, allow_stdio_mcp, True)
    tokens = Tokens(agent, operator, None if token_file is None else Path(token_file).absolute())
    if not tokens.users:
        raise SettingsError(
            f"There is no token. Set {TOKEN_VARIABLE}, or name one in a token file."
        )

    async def serve(client: Connection) -> None:
        await serve_connection(agent, client.channel, extensions=extensions, v2=v2, remote=client)

    return App(agent, serve, tokens, [*map(_origin, origins)], limits or Limits())


class App:
    """It starts with its `async with` block, its lifespan or its first request.

    An agent that is not open then is opened here, and closed when the app stops.
    """

    def __init__(
        self,
        agent: Agent,
        serve: Serve,
        tokens: Tokens,
        origins: list[str],
        limits: Limits,
    ) -> None:
        self.tokens = tokens
        self._agent = agent
        self._serve = serve
        self._origins = origins
        self.limits = limits
        self._running: _Running | None = None
        cors = Middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=_METHODS,
            allow_headers=["*"],
            allow_credentials=True,
            expose_headers=[streamable_http.CONNECTION_HEADER],
        )
        routes = [
            Route("/acp", self._http, methods=_METHODS),
            WebSocketRoute("/acp", self._websocket),
            Route("/healthz", self._health),
        ]
        self._app = Starlette(
            routes=routes, middleware=[cors] if origins else [], lifespan=self._lifespan
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await self._app(scope, receive, send)

    async def __aenter__(self) -> Self:
        if self._running and self._running.task.done():
            self._running = None
        await self._connections()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.stop()

    async def stop(self, grace_seconds: float | None = None) -> None:
        """Refuse new prompts, let running turns finish for the grace period, and close them."""
        if running := self._running:
            seconds = self.limits.grace_seconds if grace_seconds is None else grace_seconds
            running.grace.deadline = min(running.grace.deadline, anyio.current_time() + seconds)
            running.stopping.set()
            await asyncio.shield(running.task)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self:
            yield

    async def _connections(self) -> Connections:
        self._running = self._running or _Running(
            self._agent, self._serve, self.tokens, self.limits
        )
        return await asyncio.shield(self._running.connections)

    async def _health(self, _: Request) -> Response:
        if (await self._connections()).is_stopping:
            return PlainTextResponse("stopping\n", 503)
        return PlainTextResponse("ok\n")

    async def _http(self, request: Request) -> ASGIApp:
        return await streamable_http.respond(
            request, self._user(request), await self._connections()
        )

    async def _websocket(self, socket: WebSocket) -> None:
        channel = Channel(self.limits)
        try:
            user = self._user(socket)
            connection_id = (await self._connections()).add(user, channel)
        except HTTPException as refusal:
            response = PlainTextResponse(refusal.detail, refusal.status_code, refusal.headers)
            await socket.send_denial_response(response)
        else:
            await websocket.relay(socket, channel, connection_id)

    def _user(self, request: HTTPConnection) -> User:
        origin = request.headers.get("origin")
        if origin is not None and origin not in self._origins and not _is_own(origin, request):
            raise HTTPException(403, "Pages of that origin may not use this server.")
        if user := self.tokens.find(request.headers.get("authorization", "")):
            return user
        message = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


class _Running:
    """The app's work, in a task of its own, since a mounted app is told of no lifespan."""

    def __init__(self, agent: Agent, serve: Serve, tokens: Tokens, limits: Limits) -> None:
        self.connections: asyncio.Future[Connections] = asyncio.Future()
        self.stopping = anyio.Event()
        self.grace = anyio.CancelScope()
        work = self._run(agent, serve, tokens, limits)
        self.task = asyncio.create_task(work, context=contextvars.Context())

    async def _run(self, agent: Agent, serve: Serve, tokens: Tokens, limits: Limits) -> None:
        raise_open_file_limit()
        async with AsyncExitStack() as stack:
            try:
                if not agent.is_open:
                    await stack.enter_async_context(agent)
            except Exception as error:
                self.connections.set_exception(error)
                return
            async with anyio.create_task_group() as tasks:
                connections = Connections(serve, limits, background := BackgroundTasks(tasks))
                background.start(partial(tokens.follow_file, connections.keep_only))
                self.connections.set_result(connections)
                await self.stopping.wait()
                await connections.stop(self.grace)


def _origin(given: str) -> str:
    """As a browser spells it."""
    parts = urlsplit(origin := given.lower().removesuffix("/"))
    if not parts.netloc or origin != f"{parts.scheme}://{parts.netloc}" or "*" in origin:
        raise SettingsError(f"An origin is like https://app.example.com, and {given!r} is not.")
    return origin


def _is_own(origin: str, request: HTTPConnection) -> bool:
    """Some clients send the server's own. Without TLS, another site's name may point here too."""
    host = request.headers.get("host")
    is_local = origin == f"http://{host}" and is_loopback(request.url.hostname or "")
    return is_local or origin == f"https://{host}"
