"""Words what can go wrong in a call as a `ToolError`, for the model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ValidationError

from nod.base import json_text
from nod.base.errors import ToolError, first_cause
from nod.engine.deferrals import Deferred
from nod.engine.session import EngineSession
from nod.engine.tool import Tool
from nod.engine.tool_offers import brief_offer
from nod.engine.watchers import WatcherFailed
from nod.record import RecordWriteError
from nod_protocol.base import problems
from nod_protocol.record import (
    Code,
)

_log = logging.getLogger("nod.engine")


def validate_arguments(session: EngineSession, tool: Tool, arguments: dict[str, Any]) -> Any:
    try:
        return tool.spec.arguments.model_validate_json(json_text.dumps(arguments))
    except ValidationError as error:
        if session.model.is_small and tool.spec.brief:
            needed = ", ".join(brief_offer(tool).parameters["required"])
            told = f"A call of {tool.spec.name} must give all of these: {needed}."
            raise ToolError(told, code=Code.INVALID_ARGS) from None
        known = ", ".join(tool.spec.parameters.get("properties", ()))
        is_misnamed = known and any(each["type"] == "extra_forbidden" for each in error.errors())
        takes = f". {tool.spec.name} takes: {known}" if is_misnamed else ""
        raise invalid_arguments(problems(error) + takes) from None


def invalid_arguments(cause: str) -> ToolError:
    advice = "Nothing ran. Correct them and call again."
    return ToolError(f"The arguments do not fit: {cause}. {advice}", code=Code.INVALID_ARGS)


@contextmanager
def checking_output(shape: type[BaseModel]) -> Iterator[None]:
    """A result of the wrong shape fails where it is built or where it is returned."""
    try:
        yield
    except ValidationError as error:
        if error.title != (shape.model_config.get("title") or shape.__name__):
            raise
        raise ToolError(
            f"The tool ran, but its result does not fit its schema: {problems(error)}. "
            "Check what it did before you repeat it.",
            code=Code.INVALID_TOOL_OUTPUT,
        ) from None


@contextmanager
def as_tool_error() -> Iterator[None]:
    """Whatever a tool or a watcher raises fails the call, and not the turn."""
    try:
        yield
    except Exception as raised:
        error = first_cause(raised)
        if isinstance(error, ToolError | RecordWriteError | Deferred):
            raise error from None
        if isinstance(error, WatcherFailed):
            raise ToolError(f"{error.message}. Tell the user.", code=error.code) from None
        if not isinstance(error, OSError):
            _log.exception("A tool failed")
        raise ToolError(f"{type(error).__name__}: {error}") from None
