# Generated from the JSON Schemas. Do not edit.
"""The base classes of a generated `extensions.py`: methods that ACP itself does not define."""

import json
from abc import ABC
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, Protocol

import anyio.to_thread
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python
from typing_extensions import TypeVar

from nod_protocol.base import problems
from nod_protocol.calling import Channel
from nod_protocol.errors import ErrorCode, RpcError
from nod_protocol.schema_model import SchemaModel, Schemas, with_integers

P = TypeVar("P")
R = TypeVar("R")
Session = TypeVar("Session", covariant=True, default=Any)

_MAX_BYTES_ON_EVENT_LOOP = 16 * 1024


class InvalidCall(RpcError):
    """A caller was given params that the schema refuses, so nothing was sent."""


class Shape:
    """The params or the result of a method: a Python type, and the schema that judges it."""

    def __init__(self, python_type: Any, schemas: Schemas, name: str) -> None:
        self._type = python_type
        self._schemas = schemas
        self._name = name
        self.is_model = isinstance(python_type, type) and issubclass(python_type, SchemaModel)

    @property
    def schema(self) -> dict[str, Any]:
        return {"$ref": f"#/$defs/{self._name}", "$defs": self._schemas.definitions}

    async def parse(self, value: Any, code: ErrorCode, complaint: str) -> Any:
        """The typed value for JSON data or a model. If it is invalid, raises that `RpcError`."""
        try:
            data = to_jsonable_python(value)
            text = json.dumps(data, ensure_ascii=False, allow_nan=False).encode(errors="replace")
            if len(text) <= _MAX_BYTES_ON_EVENT_LOOP:
                return self._validate(text)
            limiter = anyio.CapacityLimiter(1)  # The default one is shared, and may be full.
            return await anyio.to_thread.run_sync(self._validate, text, limiter=limiter)
        except ValueError as error:
            cause = problems(error) if isinstance(error, ValidationError) else error
            raise RpcError(code, f"{complaint}: {cause}") from None

    def _validate(self, text: bytes) -> Any:
        if self.is_model:
            return self._type.model_validate_json(text)
        from nod_protocol.validation import require_valid

        data = with_integers(json.loads(text))
        require_valid(self._schemas.validator(self._name), data, self._name)
        return self._adapter.validate_json(json.dumps(data), strict=True, by_name=False)

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self._type)


@dataclass(frozen=True, kw_only=True)
class ExtensionMethod(Generic[P, R]):
    """A method with params `P` and result `R`. A notification has no result."""

    name: str
    handler: str
    """Its name in Python."""
    params: Shape
    result: Shape | None = None
    capability: tuple[str, ...] = ()
    """The keys of one more place, in the `initialize` exchange, that advertises it."""

    async def parse_params(self, value: Any) -> P:
        given: Any = {} if value is None else value
        complaint = f"Invalid params for {self.name}"
        if not isinstance(given, dict | BaseModel):
            raise RpcError(ErrorCode.INVALID_PARAMS, f"{complaint}: they must be an object")
        params: P = await self.params.parse(given, ErrorCode.INVALID_PARAMS, complaint)
        return params

    async def parse_result(self, value: Any) -> R:
        assert self.result is not None
        complaint = f"The answer to {self.name} is not valid"
        result: R = await self.result.parse(value, ErrorCode.INTERNAL_ERROR, complaint)
        return result

    async def request(self, channel: Channel, params: P) -> R:
        """As for ACP's own methods, an answer of null stands for an empty object."""
        await self._check_outgoing(params)
        answer = await channel.request(self.name, params)
        is_empty = answer is None and self.result is not None and self.result.is_model
        return await self.parse_result({} if is_empty else answer)

    async def notify(self, channel: Channel, params: P) -> None:
        await self._check_outgoing(params)
        await channel.notify(self.name, params)

    async def _check_outgoing(self, params: P) -> None:
        try:
            await self.parse_params(params)
        except RpcError as error:
            raise InvalidCall(error.code, f"{error.message}. Nothing was sent.") from None


class Caller:
    def __init__(self, channel: Channel) -> None:
        if not hasattr(channel, "request"):
            raise TypeError(f"Give {type(self).__name__} the `channel` of a connection.")
        self._channel = channel


class Connection(Protocol):
    """What an extension has of the connection that it is served on."""

    @property
    def channel(self) -> Channel:
        """Leads to the other side. Give it to a caller."""
        ...

    def supports(self, method: str | ExtensionMethod[Any, Any]) -> bool:
        """Whether the other side advertised a method."""
        ...


class SessionConnection(Connection, Protocol[Session]):
    """The same in an agent."""

    async def session(self, session_id: str) -> Session:
        """A session that this client has open. Raises `RpcError` for any other."""
        ...


_Connection = TypeVar("_Connection", bound=Connection, covariant=True)

current_connection: ContextVar[Connection | None] = ContextVar("connection", default=None)
"""That of the message which is being handled."""


class Extension(ABC, Generic[_Connection]):
    """Handles some methods of one side. One object may serve several connections at once."""

    __side__: ClassVar[Literal["agent", "client"]]
    __methods__: ClassVar[tuple[ExtensionMethod[Any, Any], ...]]

    @property
    def connection(self) -> _Connection:
        """In a handler, the connection of its message. Elsewhere, the only one that is open."""
        connections: list[_Connection] = _connections(self)
        for each in connections:
            if each is current_connection.get() or len(connections) == 1:
                return each
        name = type(self).__name__
        if connections:
            advice = f"Use it in a handler, or give each connection its own {name}."
            raise RuntimeError(f"This {name} has {len(connections)} connections. {advice}")
        raise RuntimeError(f"This {name} has no connection: it is not in the `extensions` of one.")


@contextmanager
def attached(extension: Extension[Any], connection: Connection) -> Iterator[None]:
    _connections(extension).append(connection)
    try:
        yield
    finally:
        _connections(extension).remove(connection)


def _connections(extension: Extension[Any]) -> list[Any]:
    """A subclass need not call `__init__`, and may be frozen."""
    connections: list[Any] = vars(extension).setdefault("__connections__", [])
    return connections
