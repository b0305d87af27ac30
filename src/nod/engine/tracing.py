"""Where turns, requests and calls get their spans. Until a provider is set, nothing is loaded."""

import sys
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib import import_module
from typing import Literal, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def traced(
    operation: Literal["invoke_agent", "chat", "execute_tool"],
) -> Callable[[Callable[P, Awaitable[R]]], Callable[P, Awaitable[R]]]:
    """Run the function through the one of that name in `spans.py`, which gets its arguments."""

    def decorate(function: Callable[P, Awaitable[R]]) -> Callable[P, Awaitable[R]]:
        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Awaitable[R]:
            if not _has_provider():
                return function(*args, **kwargs)
            in_span: Callable[..., Awaitable[R]] = getattr(
                import_module("nod.engine.spans"), operation
            )
            return in_span(function, *args, **kwargs)

        return run

    return decorate


def _has_provider() -> bool:
    """A program that has set one has imported the API. Another thread may be doing so now."""
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or not hasattr(trace, "get_tracer_provider"):
        return False
    provider = trace.get_tracer_provider()
    return not isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider)
