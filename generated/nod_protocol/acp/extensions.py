# Generated from the JSON Schemas. Do not edit.
"""The base classes of a generated `extensions.py`: methods that ACP itself does not define."""

import json
from abc import ABC
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, Protocol

import anyio.to_thread
from pydantic import TypeAdapter, ValidationError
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
    """A caller's params were refused, here or by the other side, or that side lacks the method."""


class Shape:
    """The params or the result of a method: a Python type, and the schema that judges it."""

    def __init__(
        self, python_type: Any, schemas: Schemas, name: str, *, lists_meta: bool = False
    ) -> None:
        self._type = python_type
        self._schemas = schemas
        self._name = name
        self._lists_meta = lists_meta

    @property
    def schema(self) -> dict[str, Any]:
        return {"$ref": f"#/$defs/{self._name}", "$defs": self._schemas.definitions}

    async def parse(self, data: Any) -> Any:
        """The typed value for JSON data. Raises `ValueError`.

        ACP lets any object carry `_meta`, so a schema that does not list it cannot refuse it.
        """
        try:
            return await self._parse_whole(data)
        except ValueError:
            if self._lists_meta or not isinstance(data, dict) or "_meta" not in data:
                raise
        return await self._parse_whole({key: data[key] for key in data if key != "_meta"})

    async def _parse_whole(self, data: Any) -> Any:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        if len(text) <= _MAX_BYTES_ON_EVENT_LOOP:
            return self._validate(text)
        limiter = anyio.CapacityLimiter(1)  # The default one is shared, and may be full.
        return await anyio.to_thread.run_sync(self._validate, text, limiter=limiter)

    def _validate(self, text: bytes) -> Any:
        if isinstance(self._type, type) and issubclass(self._type, SchemaModel):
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

    async def parse_params(self, data: Any) -> P:
        """The params of a message that arrived."""
        with _invalid_as(RpcError, ErrorCode.INVALID_PARAMS, f"Invalid params for {self.name}"):
            params: P = await self.params.parse(_as_object(data))
        return params

    async def dump_result(self, result: R) -> Any:
        """A handler's result as JSON data, if the schema accepts it."""
        assert self.result is not None
        with self._judging_answer():
            data = to_jsonable_python(result)
            await self.result.parse(data)
        return data

    async def request(self, channel: Channel, params: P) -> R:
        data = await self._dump_params(params)
        try:
            answer = await channel.request(self.name, data)
        except RpcError as error:
            if error.code in (ErrorCode.METHOD_NOT_FOUND, ErrorCode.INVALID_PARAMS):
                raise InvalidCall(error.code, error.message, error.data) from None
            raise
        with self._judging_answer():
            result: R = await self._parse_answer(answer)
        return result

    async def notify(self, channel: Channel, params: P) -> None:
        await channel.notify(self.name, await self._dump_params(params))

    async def _dump_params(self, params: P) -> Any:
        complaint = f"Invalid params for {self.name}"
        with _invalid_as(InvalidCall, ErrorCode.INVALID_PARAMS, complaint, ". Nothing was sent."):
            data = _as_object(to_jsonable_python(params))
            await self.params.parse(data)
        return data

    async def _parse_answer(self, answer: Any) -> Any:
        """As for ACP's own methods, null stands for an empty object where it is not allowed."""
        assert self.result is not None
        if answer is None:
            with suppress(ValueError):
                return await self.result.parse(None)
        return await self.result.parse({} if answer is None else answer)

    def _judging_answer(self) -> AbstractContextManager[None]:
        return _invalid_as(
            RpcError, ErrorCode.INTERNAL_ERROR, f"The answer to {self.name} is not valid"
        )


def _as_object(params: Any) -> dict[str, Any]:
    if not isinstance(params, dict | None):
        raise ValueError("they must be an object")
    return params or {}


@contextmanager
def _invalid_as(
    kind: type[RpcError], code: ErrorCode, complaint: str, ending: str = ""
) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = problems(error) if isinstance(error, ValidationError) else error
        raise kind(code, f"{complaint}: {cause}{ending}") from None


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
