"""Encodes request bodies incrementally, reusing the bytes of earlier steps."""

from collections.abc import Iterable, Sequence
from itertools import chain, starmap
from typing import Any

import anyio.lowlevel

from nod.base import json_text
from nod.providers.formats import Exchange, WireFormat
from nod.providers.model import Request
from nod.providers.transport.body import BLOCK_BYTES, Body, in_blocks
from nod_protocol.record import AssistantMessage, Message

MAX_CACHED_BYTES = 8 * 2**20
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
    """Encodes the head, the messages and the tail, in that order, so that the prefix is stable.

    What lies past `MAX_CACHED_BYTES` is not kept. It is encoded once to be counted, and again as
    it is sent.
    """

    def __init__(self, wire: WireFormat, heads: HeadCache) -> None:
        self._wire = wire
        self._heads = heads
        self._opening: object = None
        self._prefix = _Prefix()
        self.fresh: Sequence[Message] = ()
        """The messages that the last request had to encode."""

    async def encode(self, request: Request) -> Body:
        wire, prefix = self._wire, self._reusable_prefix(request)
        index = len(prefix.messages)
        self.fresh = request.messages[index:]
        await wire.attachments.prepare(self.fresh, wire.adaptations)
        exchanges = _group_exchanges(self.fresh)
        uncached: list[tuple[Exchange, int]] = []
        size = 0
        for number, exchange in enumerate(exchanges[: -wire.fresh_exchanges], start=1):
            items = self._items(exchange, index)
            if prefix.size < MAX_CACHED_BYTES:
                prefix.add(items, exchange)
            else:
                uncached.append((exchange, index))
                size += len(items)
            index += len(list(exchange))
            if number % _BATCH_SIZE == 0:  # A long session's first request takes seconds.
                await anyio.lowlevel.checkpoint()
        ending = self._ending(request, exchanges[-wire.fresh_exchanges :], index)
        pieces = chain(prefix.pieces(), starmap(self._items, uncached), [ending])
        return Body(prefix.size + size + len(ending), in_blocks(pieces))

    def _reusable_prefix(self, request: Request) -> "_Prefix":
        wire, cached = self._wire, self._prefix.messages
        # Both comparisons are quick, since they hit the same objects as at the last step.
        asked = request.system, request.tools, request.effort, request.output_schema
        opening = asked, wire.adaptations
        if opening != self._opening or list(request.messages[: len(cached)]) != cached:
            head = self._heads.encode(wire, request) + _dump_items(wire.preamble(request))
            self._opening, self._prefix = opening, _Prefix()
            self._prefix.add(head, ())
        return self._prefix

    def _ending(self, request: Request, exchanges: list[Exchange], index: int) -> bytes:
        """The newest exchanges, and the fields after the messages."""
        is_step = request.purpose == "step"  # Only steps are worth the price of prompt caching.
        last = b""
        for exchange in exchanges:
            last += self._items(exchange, index, is_new=is_step)
            index += len(list(exchange))
        fields = self._wire.tail(request)
        closing = b"]," + json_text.dumps(fields)[1:] if fields else b"]}"
        return last.removesuffix(b",") + closing

    def _items(self, exchange: Exchange, index: int, *, is_new: bool = False) -> bytes:
        return _dump_items(self._wire.encode(exchange, index, is_new=is_new))


class _Prefix:
    """The start of a body, and the messages that it holds."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.size = 0
        self._blocks: list[bytes] = []
        self._rest = bytearray()

    def add(self, data: bytes, messages: Iterable[Message]) -> None:
        self.messages.extend(messages)
        self.size += len(data)
        self._rest += data
        if len(self._rest) >= BLOCK_BYTES:
            self._blocks.append(bytes(self._rest))
            self._rest = bytearray()

    def pieces(self) -> list[bytes | bytearray]:
        """Valid until the next `add`."""
        return [*self._blocks, self._rest]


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
