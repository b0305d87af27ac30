"""The bytes of a request. What earlier steps have encoded is kept."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import anyio.lowlevel

from nod.base import json_text
from nod.providers.model import Request
from nod.providers.wires import Exchange, Wire
from nod_protocol.record import AssistantMessage, Message

_EXCHANGES_AT_ONCE = 100


class Heads:
    """The part before the messages, with all the tools. Children that open alike share it."""

    def __init__(self) -> None:
        self._key: object = None
        self._head = b""

    def encode(self, wire: Wire, request: Request) -> bytes:
        key = request.system, request.tools, request.purpose, wire.target, wire.adaptations
        if key != self._key:
            fields = {**wire.head(request), wire.list_name: []}
            self._key, self._head = key, json_text.dumps(fields).removesuffix(b"]}")
        return self._head


class Body:
    """What never changes comes first, then the messages, then what names the session."""

    def __init__(self, wire: Wire, heads: Heads) -> None:
        self._wire = wire
        self._heads = heads
        self._opening: object = None
        self._settled: list[Message] = []
        self._settled_end = 0
        self.fresh: Sequence[Message] = ()
        """The messages that the last request had to encode."""
        self._buffer = io.BytesIO()  # It gives its bytes without a copy, which a bytearray cannot.

    async def encode(self, request: Request) -> bytes:
        wire, buffer, settled = self._wire, self._buffer, self._settled
        # Both comparisons are quick, since they meet the same objects as at the last step.
        adaptations = wire.adaptations
        opening = request.system, request.tools, adaptations
        if opening != self._opening or list(request.messages[: len(settled)]) != settled:
            settled.clear()
            buffer.seek(0)
            buffer.writelines([self._heads.encode(wire, request), _listed(wire.preamble(request))])
            self._opening, self._settled_end = opening, buffer.tell()

        self.fresh = request.messages[len(settled) :]
        await wire.attachments.prepare(self.fresh, adaptations)
        buffer.seek(self._settled_end)
        exchanges = _exchanges(self.fresh)
        for number, exchange in enumerate(exchanges[: -wire.newest], start=1):
            items = wire.encode(exchange, len(settled), is_new=False)
            self._settled_end += buffer.write(_listed(items))
            settled.extend(exchange)
            if number % _EXCHANGES_AT_ONCE == 0:  # A long session's first request takes seconds.
                await anyio.lowlevel.checkpoint()
        is_step = request.purpose == "step"  # No other request is worth the price of caching.
        last, index = b"", len(settled)
        for exchange in exchanges[-wire.newest :]:
            last += _listed(wire.encode(exchange, index, is_new=is_step))
            index += len(list(exchange))
        last, closing = last.removesuffix(b","), wire.tail(request)
        buffer.writelines([last, b"]", b"," + json_text.dumps(closing)[1:] if closing else b"}"])
        buffer.truncate()
        return buffer.getvalue()


def _exchanges(messages: Sequence[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            exchanges.append(Exchange(message))
        elif exchanges:
            exchanges[-1].answers.append(message)
        else:
            exchanges.append(Exchange(None, [message]))
    return exchanges


def _listed(items: Iterable[Any]) -> bytes:
    return b"".join(json_text.dumps(item) + b"," for item in items)
