"""Reads the loosely typed parts of a recorded call: its arguments, and a command's result."""

from typing import Any

from pydantic import ValidationError

from nod.base import json_limits, json_text
from nod_protocol.record import CommandResult, RequestedCall, ToolResult


def parse_arguments(text: str) -> dict[str, Any]:
    """Raises ValueError for anything but a JSON object. Some models write nothing for `{}`."""
    try:
        arguments = json_limits.loads(text.encode(errors="replace")) if text.strip() else {}
        if len(text) > 2 * json_limits.MAX_RECORDED_DEPTH:
            json_limits.check_depth(arguments)
    except json_limits.JsonLimitError as error:
        raise ValueError(f"the JSON {error}") from None
    if not isinstance(arguments, dict):
        raise ValueError("the JSON is not an object")
    return arguments


def as_repaired(call: RequestedCall) -> RequestedCall:
    """The call that runs, and that the user is shown."""
    if (repaired := call.repaired) is None:
        return call
    arguments = json_text.dumps(repaired.arguments).decode()
    return RequestedCall(id=call.id, name=repaired.name, arguments=arguments, card=call.card)


def command_result(result: ToolResult) -> CommandResult | None:
    try:
        return CommandResult.model_validate((result.details or {}).get("command_result"))
    except ValidationError:
        return None
