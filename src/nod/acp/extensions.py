"""Serves extension methods in front of a connection's own handler, on either side."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, Self

from pydantic_core import to_jsonable_python

from nod.acp.extension_capabilities import advertise, is_advertised
from nod.base.errors import ungrouped
from nod.rpc import Handler
from nod.rpc.limited_channel import require_fit
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp.extensions import (
    Extension,
    ExtensionMethod,
    InvalidCall,
    attached,
    current_connection,
)
from nod_protocol.calling import Channel, Dispatcher, Extensions, Method, Route

_TAKERS = {"agent": "serve or run_agent", "client": "spawn or connect"}


@dataclass(frozen=True)
class Served:
    """A method, and the handler that an extension has for it."""

    method: ExtensionMethod[Any, Any]
    extension: Extension[Any]

    @property
    def handler(self) -> Callable[[Any], Awaitable[Any]]:
        handler: Callable[[Any], Awaitable[Any]] = getattr(self.extension, self.method.handler)
        return handler

    def __str__(self) -> str:
        return f"{type(self.extension).__name__}.{self.method.handler}"


class ExtensionSet:
    """The `extensions=` of one side, checked."""

    def __init__(self, side: str, extensions: Iterable[Extension[Any]]) -> None:
        if not isinstance(extensions, Iterable):
            raise TypeError("Give `extensions` as a list.")
        self.side = side
        self.extensions = list(extensions)
        self.served: dict[str, Served] = {}
        for extension in self.extensions:
            _check_extension(extension, side)
            for each in _served_by(extension):
                if (first := self.served.setdefault(each.method.name, each)) is not each:
                    told = f"Both {first} and {each} handle {each.method.name}."
                    raise ValueError(f"{told} Leave one out, or rename its method.")

    def advertised(self, initialize: Any) -> dict[str, Any]:
        """This side's `initialize` message as JSON, with the methods in it."""
        message: dict[str, Any] = to_jsonable_python(initialize)
        for each in self.served.values():
            advertise(message, self.side, each.method)
        return message


def _check_extension(extension: object, side: str) -> None:
    wanted = f"{side.capitalize()}Extension"
    if isinstance(extension, type):
        raise TypeError(f"`extensions` takes objects, not classes. Give {extension.__name__}().")
    if not isinstance(extension, Extension):
        raise TypeError(f"{extension!r} is no extension. Subclass a generated {wanted}.")
    name = type(extension).__name__
    if len({vars(stub).get("__side__") for stub in type(extension).__mro__} - {None}) > 1:
        raise TypeError(f"{name} has the stubs of both sides. Give each a subclass of its own.")
    if extension.__side__ != side:
        told = f"{name} handles the {extension.__side__}'s methods, and this is the {side}."
        raise TypeError(f"{told} Give it to {_TAKERS[extension.__side__]}.")


def _served_by(extension: Extension[Any]) -> Iterator[Served]:
    """A class may have the stubs of several packages. An optional method counts if overridden."""
    handlers: dict[str, ExtensionMethod[Any, Any]] = {}
    for stub in type(extension).__mro__:
        for method in vars(stub).get("__methods__", ()):
            served = Served(method, extension)
            if (other := handlers.setdefault(method.handler, method)) is not method:
                told = f"{served} would handle both {other.name} and {method.name}."
                raise TypeError(f"{told} Give each stub a subclass of its own.")
            if getattr(served.handler, "__func__", None) is vars(stub)[method.handler]:
                continue
            if not _is_handler(served.handler):
                raise TypeError(f"{served} must be `async def {method.handler}(self, params)`.")
            yield served


def _is_handler(function: Callable[..., Any]) -> bool:
    """Only a decorator's wrapper may be a plain function."""
    try:
        inspect.signature(function, follow_wrapped=False).bind("params")
    except TypeError:
        return False
    return inspect.iscoroutinefunction(function) or hasattr(function, "__wrapped__")


async def _no_sessions(session_id: str) -> NoReturn:
    told = (
        "Only `nod.acp.serve` has sessions. Give the extension your own agent's when you make it."
    )
    raise RuntimeError(told)


class ExtensionConnection:
    """Routes one connection's messages. It is also the `connection` of its extensions."""

    def __init__(
        self,
        extensions: ExtensionSet,
        rest: Handler,
        channel: Channel,
        *,
        session: Callable[[str], Awaitable[Any]] = _no_sessions,
        translate_errors: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """`rest` handles every other message."""
        self.channel = channel
        self.session = session
        self.their_initialize: Any = None
        """The other side's `initialize` message, as JSON."""
        self._extensions = extensions
        self._rest = rest
        self._translate_errors = translate_errors
        self._dispatcher = Dispatcher(
            _Fallback(rest), *map(self._route, extensions.served.values())
        )
        self._attachments = ExitStack()

    def __enter__(self) -> Self:
        for extension in self._extensions.extensions:
            self._attachments.enter_context(attached(extension, self))
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._attachments.close()

    def supports(self, method: str | ExtensionMethod[Any, Any]) -> bool:
        other_side = "client" if self._extensions.side == "agent" else "agent"
        return is_advertised(self.their_initialize, other_side, method)

    async def handle_request(self, method: str, params: Any) -> Any:
        if method in self._extensions.served:
            if self._awaits_initialize:
                raise RpcError(ErrorCode.INVALID_REQUEST, f"Call initialize before {method}.")
            return await self._dispatcher.handle_request(method, params)
        result = await self._rest.handle_request(method, params)
        if method == "initialize" and self._extensions.side == "agent":
            self.their_initialize = params
            return self._extensions.advertised(result)
        return result

    async def handle_notification(self, method: str, params: Any) -> None:
        is_ours = method in self._extensions.served and not self._awaits_initialize
        await (self._dispatcher if is_ours else self._rest).handle_notification(method, params)

    @property
    def _awaits_initialize(self) -> bool:
        return self._extensions.side == "agent" and self.their_initialize is None

    def _route(self, served: Served) -> Route[Any, Any]:
        own = served.method
        get_result: Callable[[], Any] | None = None if own.result is None else lambda: own.result
        side = self._extensions.side
        method: Method[Any, Any] = Method(own.name, side, lambda: own.params, get_result)
        return Route(method, partial(self._run, served), own.parse_params)

    async def _run(self, served: Served, params: Any) -> Any:
        token = current_connection.set(self)
        try:
            with self._translate_errors(), ungrouped():
                result = await served.handler(params)
        except InvalidCall as error:  # Its code would blame the message that the handler was given.
            told = f"The handler of {served.method.name} made a call of its own. {error.message}"
            raise RpcError(ErrorCode.INTERNAL_ERROR, told) from None
        finally:
            current_connection.reset(token)
        if served.method.result is None:
            return None
        data = await served.method.dump_result(result)
        require_fit(data, "answer", ErrorCode.INTERNAL_ERROR)
        return data


@dataclass
class _Fallback(Extensions):
    """Passes on an invalid notification, and a request sent as a notification or the reverse."""

    rest: Handler

    async def other_request(self, method: str, params: Any) -> Any:
        return await self.rest.handle_request(method, params)

    async def other_notification(self, method: str, params: Any) -> None:
        await self.rest.handle_notification(method, params)
