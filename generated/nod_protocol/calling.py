# Generated from the JSON Schemas. Do not edit.
"""Both ends of a JSON-RPC call: a typed caller, and a dispatcher built on jsonrpcserver."""

import inspect
import logging
import warnings
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic, Protocol, TypeVar

import anyio
from pydantic import BaseModel, TypeAdapter, ValidationError

from nod_protocol.base import problems
from nod_protocol.errors import ErrorCode, RpcError

# jsonrpcserver loads its schema with a function that Python 3.11 and 3.12 deprecate.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from jsonrpcserver import JsonRpcError, Result, Success, async_dispatch_to_serializable

P = TypeVar("P")
R = TypeVar("R")

routing_lock: ContextVar[anyio.Lock] = ContextVar("routing_lock")
"""Held while a message is routed, which yields to the event loop. A connection that sets it can
wait for it, so that each handler has started before the next message is processed."""

_log = logging.getLogger("nod.rpc")


@dataclass(frozen=True)
class WireContext:
    """The validation context of JSON that came from the other side."""

    lenient: bool


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        shape.model_rebuild()  # The adapter then shares the class's validator, and builds none.
    return TypeAdapter(shape)


def _parse(shape: Any, value: Any, lenient: bool) -> Any:
    return _adapter(shape).validate_python(value, by_name=False, context=WireContext(lenient))


@dataclass(frozen=True)
class Method(Generic[P, R]):
    """A method with params `P` and result `R`. A notification has no result."""

    name: str
    side: str
    """Who handles it: `agent`, `client`, or `protocol` for both."""
    get_params: Callable[[], Any]
    """Gives `params`, so that a table of methods imports none of their models."""
    get_result: Callable[[], Any] | None = None
    capability: str | None = None
    """The path, in the `initialize` exchange, of the capability that advertises it."""

    @property
    def params(self) -> Any:
        return self.get_params()

    @property
    def result(self) -> Any:
        return self.get_result() if self.get_result else None

    def parse_params(self, value: Any, *, lenient: bool = True) -> P:
        """Validate params. If `lenient`, drop invalid fields where the schema allows it."""
        params: P = _parse(self.params, {} if value is None else value, lenient)
        return params

    def parse_result(self, value: Any, *, lenient: bool = True) -> R:
        """Validate a result. If `lenient`, null is also accepted for an empty object."""
        result: R = _parse(self.result, {} if value is None and lenient else value, lenient)
        return result


class Channel(Protocol):
    """Sends requests and notifications to the other side."""

    async def request(self, method: str, params: Any) -> Any: ...

    async def notify(self, method: str, params: Any) -> None: ...


async def call(channel: Channel, method: Method[P, R], params: P) -> R:
    """Send a request, and validate its result."""
    return checked_result(method, await channel.request(method.name, params))


def checked_result(method: Method[P, R], answer: Any) -> R:
    """Raises `RpcError` for an answer that is not valid."""
    try:
        return method.parse_result(answer)
    except ValidationError as error:
        message = f"The answer to {method.name} is not valid: {problems(error)}"
        raise RpcError(ErrorCode.INTERNAL_ERROR, message) from None


class Extensions:
    """Fallback handlers, for messages that have no route."""

    async def other_request(self, method: str, params: Any) -> Any:
        """Answer a request that the protocol does not define."""
        raise RpcError.method_not_found(method)

    async def other_notification(self, method: str, params: Any) -> None:
        """Handle an unknown or invalid notification, such as a newer kind of update."""


@dataclass(frozen=True)
class Route(Generic[P, R]):
    """A jsonrpcserver method, which validates the params and binds the handler to them."""

    method: Method[P, R]
    handler: Callable[[P], Awaitable[R]]
    parse: Callable[[Any], Awaitable[P]] | None = None
    """Validates in place of `method`, and raises `RpcError`."""

    __signature__ = inspect.signature(lambda params: None)  # Or it is computed for every call.

    async def __call__(self, params: Any) -> Result:
        try:
            parsed = await self.parse(params) if self.parse else self.method.parse_params(params)
        except ValidationError as error:
            message = f"Invalid params for {self.method.name}: {problems(error)}"
            raise JsonRpcError(ErrorCode.INVALID_PARAMS, message) from None
        except RpcError as error:
            raise JsonRpcError(error.code, error.message) from None
        return Success(partial(self._handle, parsed))

    async def _handle(self, params: P) -> R:
        try:
            return await self.handler(params)
        except RpcError:
            raise
        except Exception:
            _log.exception("The handler of %s failed", self.method.name)
            message = f"Internal error in {self.method.name}. The log has the details."
            raise RpcError(ErrorCode.INTERNAL_ERROR, message) from None


class Dispatcher:
    """Validates each incoming message and calls its handler."""

    def __init__(self, extensions: Extensions, *routes: Route[Any, Any]) -> None:
        self._extensions = extensions
        self._requests = {it.method.name: it for it in routes if it.method.get_result}
        self._notifications = {it.method.name: it for it in routes if not it.method.get_result}

    async def handle_request(self, method: str, params: Any) -> Any:
        if method not in self._requests:
            return await self._extensions.other_request(method, params)
        return await _dispatch(self._requests, method, params)

    async def handle_notification(self, method: str, params: Any) -> None:
        try:
            await _dispatch(self._notifications, method, params)
        except RpcError as error:
            _log.info("The notification %.200s was not handled: %s", method, error.message)
            if error.code in (ErrorCode.METHOD_NOT_FOUND, ErrorCode.INVALID_PARAMS):
                await self._extensions.other_notification(method, params)


async def _dispatch(routes: Mapping[str, Route[Any, Any]], method: str, params: Any) -> Any:
    """Route a message with jsonrpcserver, then await its handler in the caller's task.

    jsonrpcserver runs a method in a bare asyncio task. There a cancellation would ignore the
    handler's shielded scopes, and other messages could be sent between its return and its response.
    """
    request = {"jsonrpc": "2.0", "id": 0, "method": method, "params": [params]}
    async with routing_lock.get(nullcontext()):
        with anyio.CancelScope(shield=True):
            response: Any = await async_dispatch_to_serializable(
                request, routes, deserializer=_already_done, validator=_already_done
            )
    if error := response.get("error"):
        raise RpcError(error["code"], error["message"])
    return await response["result"]()


def _already_done(request: Any) -> Any:
    """The connection has parsed the JSON and checked the JSON-RPC envelope."""
    return request
