"""Limits the sockets that have shown no token, so that they cannot use up the process's files."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from nod.serve.app import App

_SPARE_SOCKETS = 64


def http_protocol(app: App) -> type[asyncio.Protocol]:
    """The oldest one makes way for a new one, which may be a user's."""
    strangers: dict[asyncio.Transport, None] = {}

    class Protocol(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            strangers[transport] = None
            if len(strangers) > app.limits.connections + _SPARE_SOCKETS:
                del strangers[oldest := next(iter(strangers))]
                if not oldest.is_closing():
                    oldest.abort()

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            if self.transport in strangers:
                given = dict(self.headers or ()).get(b"authorization", b"")
                if app.tokens.find(given.decode("latin-1")):
                    del strangers[self.transport]

        def connection_lost(self, exc: Exception | None) -> None:
            strangers.pop(self.transport, None)
            super().connection_lost(exc)

    return Protocol
