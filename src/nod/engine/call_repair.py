"""Reads a call that can mean only one thing as that thing, and unwraps one made through the finder.

This comes before scheduling, watchers and the gate, so they all see the call that will run.
"""

import re
from collections.abc import Mapping
from typing import Any

from nod.engine.argument_repair import parse_nearly_json, repair_arguments, spelling_of
from nod.engine.tool import Tool
from nod.record.calls import parse_arguments
from nod_protocol.record import RepairedCall, RequestedCall
from nod_protocol.tools.finder import UseToolTool

_NAMESPACE = re.compile(r"^(functions?|tools?|default_api)[.:/]", re.IGNORECASE)
_OTHER_NAMES = {"readfile": "read", "writefile": "write", "editfile": "edit"}


def repair_call(call: RequestedCall, tools: Mapping[str, Tool]) -> RepairedCall | None:
    """None if the call is right as it stands, or cannot be read at all."""
    try:
        arguments = written = parse_arguments(call.arguments)
    except ValueError:
        arguments, written = parse_nearly_json(call.arguments), None
        if not isinstance(arguments, dict):
            return None
    name, arguments = _repaired(call.name, arguments, tools)
    if name == call.name and arguments == written:
        return None
    return RepairedCall(name=name, arguments=arguments)


def _repaired(
    name: str, arguments: dict[str, Any], tools: Mapping[str, Tool]
) -> tuple[str, dict[str, Any]]:
    if (tool := tools.get(name := _tool_name(name, tools))) is None:
        return name, arguments
    if brief := tool.spec.brief:
        own = {key: it for key, it in brief.arguments.items() if it not in arguments}
        arguments = {own.get(key, key): value for key, value in arguments.items()}
    arguments = repair_arguments(arguments, tool.spec.parameters)
    if isinstance(tool, UseToolTool):
        match arguments:
            case {"name": str(inner), "arguments": dict(given), **rest} if not rest:
                return _repaired(inner, given, tools)
            case {"name": str(inner), **flat} if "arguments" not in flat:
                return _repaired(inner, flat, tools)
    return name, arguments


def _tool_name(written: str, tools: Mapping[str, Tool]) -> str:
    if written in tools:
        return written
    if (bare := _NAMESPACE.sub("", written.strip())) in tools:
        return bare
    wanted = spelling_of(bare)
    for spelling in (wanted, _OTHER_NAMES.get(wanted)):
        if fits := [name for name in tools if spelling_of(name) == spelling]:
            return fits[0] if len(fits) == 1 else written
    return written
