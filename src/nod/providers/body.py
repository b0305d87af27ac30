"""The bytes of a request. What earlier steps have encoded is kept."""

from collections.abc import Iterable, Sequence
from typing import Any

from nod import jsontext
from nod.providers.model import Request
from nod.providers.wires import Exchange, Wire
from nod_protocol.record import AssistantMessage, Message, ToolOffer


class Heads:
    """The part before the messages, with all the tools. Children that open alike share it."""

    def __init__(self) -> None:
        self._key: object = None
        self._head = b""

    def encode(self, wire: Wire, request: Request) -> bytes:
        key = request.system, request.tools, request.purpose, wire.target, wire.has_plain_tools
        if key != self._key:
            fields = {**_present(wire.opening(request) | wire.target.options), wire.list_name: []}
            self._key, self._head = key, jsontext.dumps(fields).removesuffix(b"]}")
        return self._head


class Body:
    """What never changes comes first, then the messages, then what names the session."""

    def __init__(self, wire: Wire, heads: Heads) -> None:
        self._wire = wire
        self._heads = heads
        self._opening: tuple[str, Sequence[ToolOffer]] | None = None
        self._settled: tuple[Message, ...] = ()
        self._head = b""
        self._items = bytearray()

    def encode(self, request: Request) -> bytes:
        wire, messages = self._wire, tuple(request.messages)
        # Both comparisons are quick, since they meet the same objects as at the last step.
        if (opening := (request.system, request.tools)) != self._opening:
            self._opening, self._settled = opening, ()
            self._head = self._heads.encode(wire, request)
        if not self._settled or messages[: len(self._settled)] != self._settled:
            self._settled = ()
            self._items = bytearray(_listed(wire.preamble(request)))

        exchanges = _exchanges(messages[len(self._settled) :])
        for exchange in exchanges[: -wire.newest]:
            self._items += _listed(wire.items(exchange, is_new=False))
            self._settled += tuple(exchange)
        is_step = request.purpose == "step"  # No other request is worth the price of caching.
        newest = (wire.items(exchange, is_new=is_step) for exchange in exchanges[-wire.newest :])
        last = b"".join(map(_listed, newest)).removesuffix(b",")
        closing = {k: v for k, v in wire.closing(request).items() if k not in wire.target.options}
        end = b"," + jsontext.dumps(closing)[1:] if closing else b"}"
        return b"".join([self._head, self._items, last, b"]", end])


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
    return b"".join(jsontext.dumps(item) + b"," for item in items)


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
