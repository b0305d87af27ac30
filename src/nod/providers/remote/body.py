"""Encodes request bodies incrementally, reusing the bytes of earlier steps."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import anyio.lowlevel

from nod.base import json_text
from nod.providers.formats import Exchange, WireFormat
from nod.providers.model import Request
from nod_protocol.record import AssistantMessage, Message

_BATCH_SIZE = 100


class HeadCache:
    """Caches the encoded fields before the messages, tools included. Children share it."""

    def __init__(self) -> None:
        self._key: object = None
        self._head = b""

    def encode(self, wire: WireFormat, request: Request) -> bytes:
        asked = request.system, request.tools, request.purpose, request.effort
        key = asked, request.output_schema, wire.target, wire.adaptations
        if key != self._key:
            fields = {**wire.head(request), wire.list_name: []}
            self._key, self._head = key, json_text.dumps(fields).removesuffix(b"]}")
        return self._head


class BodyEncoder:
    """Encodes the head, the messages and the tail, in that order, so that the prefix is stable."""

    def __init__(self, wire: WireFormat, heads: HeadCache) -> None:
        self._wire = wire
        self._heads = heads
        self._opening: object = None
        self._cached: list[Message] = []
        self._cached_end = 0
        self.fresh: Sequence[Message] = ()
        """The messages that the last request had to encode."""
        self._buffer = io.BytesIO()  # Unlike a bytearray, it gives its bytes without a copy.

    async def encode(self, request: Request) -> bytes:
        wire, buffer, cached = self._wire, self._buffer, self._cached
        # Both comparisons are quick, since they hit the same objects as at the last step.
        adaptations = wire.adaptations
        opening = request.system, request.tools, request.effort, request.output_schema, adaptations
        if opening != self._opening or list(request.messages[: len(cached)]) != cached:
            cached.clear()
            buffer.seek(0)
            buffer.write(self._heads.encode(wire, request))
            buffer.write(_dump_items(wire.preamble(request)))
            self._opening, self._cached_end = opening, buffer.tell()

        self.fresh = request.messages[len(cached) :]
        await wire.attachments.prepare(self.fresh, adaptations)
        buffer.seek(self._cached_end)
        exchanges = _group_exchanges(self.fresh)
        for number, exchange in enumerate(exchanges[: -wire.fresh_exchanges], start=1):
            items = wire.encode(exchange, len(cached), is_new=False)
            self._cached_end += buffer.write(_dump_items(items))
            cached.extend(exchange)
            if number % _BATCH_SIZE == 0:  # A long session's first request takes seconds.
                await anyio.lowlevel.checkpoint()
        is_step = request.purpose == "step"  # Only steps are worth the price of prompt caching.
        last, index = b"", len(cached)
        for exchange in exchanges[-wire.fresh_exchanges :]:
            last += _dump_items(wire.encode(exchange, index, is_new=is_step))
            index += len(list(exchange))
        last, closing = last.removesuffix(b","), wire.tail(request)
        buffer.writelines([last, b"]", b"," + json_text.dumps(closing)[1:] if closing else b"}"])
        buffer.truncate()
        return buffer.getvalue()


def _group_exchanges(messages: Sequence[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            exchanges.append(Exchange(message))
        elif exchanges:
            exchanges[-1].answers.append(message)
        else:
            exchanges.append(Exchange(None, [message]))
    return exchanges


def _dump_items(items: Iterable[Any]) -> bytes:
    return b"".join(json_text.dumps(item) + b"," for item in items)
