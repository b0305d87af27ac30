"""Converts the v1 models that the shared modules build into their v2 counterparts."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from nod.acp.server.content import to_block
from nod.acp.server.v2.diffs import diff
from nod_protocol import Model
from nod_protocol.acp import v1
from nod_protocol.acp import v2 as acp
from nod_protocol.calling import WireContext
from nod_protocol.record import FileChange, Part

M = TypeVar("M", bound=Model)

_adapter = cache(TypeAdapter[Any])


def convert(shape: type[M], value: Model, **changes: Any) -> M:
    """Fields go by their names on the wire, and those that `shape` lacks are dropped."""
    converted: M = _parse(shape, value.model_dump() | changes)
    return converted


def blocks(parts: Iterable[Part]) -> list[acp.ContentBlock]:
    return [_parse(acp.ContentBlock, to_block(part).model_dump()) for part in parts]


def call_content(
    content: Iterable[v1.ToolCallContent], changes: Sequence[FileChange]
) -> list[acp.ToolCallContent]:
    """Version 1's diffs lack their line numbers, so they are made afresh from `changes`."""
    rest = (convert(acp.ToolContent, it) for it in content if isinstance(it, v1.ToolContent))
    return [*map(diff, changes), *rest]


def config_options(options: Iterable[v1.SessionConfigOption]) -> list[acp.SessionConfigOption]:
    return [
        _parse(acp.SessionConfigOption, it.model_dump() | {"configId": it.id}) for it in options
    ]


def commands(update: v1.AvailableCommandsUpdate) -> list[acp.AvailableCommand]:
    return [
        acp.Command(
            name=each.name,
            description=each.description,
            input=acp.TextCommandInput(hint=each.input.hint) if each.input else None,
        )
        for each in update.available_commands
    ]


def untagged(state: acp.StateUpdate) -> acp.SubagentState:
    inner: acp.SubagentState = _parse(acp.SubagentState, state.model_dump())
    return inner


def _parse(shape: Any, data: dict[str, Any]) -> Any:
    return _adapter(shape).validate_python(data, context=WireContext(lenient=False))
