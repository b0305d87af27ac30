"""Limits the sockets that have shown no token, so that they cannot use up the process's files."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from nod.serve.app import App

_SPARE_SOCKETS = 64


def http_protocol(app: App) -> type[asyncio.Protocol]:
    """At the limit, the oldest socket with no token is closed, since a new one may be a user's."""
    anonymous: dict[asyncio.Transport, None] = {}

    class Protocol(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            anonymous[transport] = None
            if len(anonymous) > app.limits.connections + _SPARE_SOCKETS:
                del anonymous[oldest := next(iter(anonymous))]
                if not oldest.is_closing():
                    oldest.abort()

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            if self.transport in anonymous:
                given = dict(self.headers or ()).get(b"authorization", b"")
                if app.tokens.find(given.decode("latin-1")):
                    del anonymous[self.transport]

        def connection_lost(self, exc: Exception | None) -> None:
            anonymous.pop(self.transport, None)
            super().connection_lost(exc)

    return Protocol
