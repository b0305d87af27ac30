"""Adapts the tool list to one server. Calls are still validated against the full schemas."""

import re
from collections.abc import Sequence
from typing import Any

from nod.base import json_text
from nod.providers.formats.adaptations import Adaptations
from nod.providers.formats.parser import Json
from nod.providers.formats.plain_schema import (
    COMBINATORS,
    as_list,
    plain_parameters,
    properties_of,
    resolve_ref,
)
from nod_protocol.record import ToolOffer

_BANNED_AT_ROOT = {*COMBINATORS, "$ref", "enum", "const", "not"}
_SAFE_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions")
_MAX_BRANCHES = 200


def is_from_mcp(name: str) -> bool:
    return name.startswith("mcp__")


def offered_tools(
    tools: Sequence[ToolOffer], adaptations: Adaptations, *, needs_safe_keys: bool
) -> list[ToolOffer]:
    kept = [tool for tool in tools if tool.name not in adaptations.omitted_tools]
    if adaptations.max_tools is not None:
        first = sorted(kept, key=lambda tool: is_from_mcp(tool.name))[: adaptations.max_tools]
        names = {tool.name for tool in first}
        kept = [tool for tool in kept if tool.name in names]
    offered = []
    for tool in kept:
        schema = _as_one_object(tool.parameters)
        if is_plain := adaptations.all_tools_plain or tool.name in adaptations.plain_tools:
            schema = plain_parameters(schema)
        if is_plain or needs_safe_keys:
            schema = _with_safe_keys(schema)
        offered.append(tool.model_copy(update={"parameters": schema}))
    return offered


def _as_one_object(root: Json) -> Json:
    """Merges a root `anyOf`, `oneOf` or `allOf` into one object, for OpenAI and Anthropic."""
    if not root.keys() & _BANNED_AT_ROOT:
        return root
    properties: dict[str, list[Any]] = {}
    branches = iter(range(_MAX_BRANCHES))  # References can lead in a circle.

    def join(schema: Any) -> set[str]:
        """Collect the properties, and return the names that are always required."""
        if not isinstance(schema, dict) or next(branches, None) is None:
            return set()
        for name, each in properties_of(schema).items():
            if each not in properties.setdefault(name, []):
                properties[name].append(each)
        required = {name for name in as_list(schema.get("required")) if isinstance(name, str)}
        if isinstance(reference := schema.get("$ref"), str):
            required |= join(resolve_ref(root, reference))
        for keyword in COMBINATORS:
            if needs := [join(each) for each in as_list(schema.get(keyword))]:
                required |= set.union(*needs) if keyword == "allOf" else set.intersection(*needs)
        return required

    required = join(root)
    return {key: value for key, value in root.items() if key not in _BANNED_AT_ROOT} | {
        "type": "object",
        "properties": {
            name: forms[0] if len(forms) == 1 else {"anyOf": forms}
            for name, forms in properties.items()
        },
        "required": [name for name in properties if name in required],
    }


def _with_safe_keys(schema: Any) -> Any:
    """Moves properties with keys such as `filter[name]` into the description."""
    if isinstance(schema, list):
        return list(map(_with_safe_keys, schema))
    if not isinstance(schema, dict):
        return schema
    safe = dict(schema)
    for key, value in schema.items():
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            safe[key] = {name: _with_safe_keys(each) for name, each in value.items()}
        elif key in (*COMBINATORS, "items", "additionalProperties"):
            safe[key] = _with_safe_keys(value)
    properties = properties_of(safe)
    odd = {name: each for name, each in properties.items() if not _SAFE_KEY.fullmatch(name)}
    if not odd:
        return safe
    required = [name for name in as_list(safe.get("required")) if isinstance(name, str)]
    note = {"properties": odd, "required": [name for name in required if name in odd]}
    more = f"It also takes these, under exactly these names: {json_text.dumps(note).decode()}"
    safe.pop("additionalProperties", None)
    return safe | {
        "description": f"{safe.get('description', '')} {more}".lstrip(),
        "properties": {name: each for name, each in properties.items() if name not in odd},
        "required": [name for name in required if name not in odd],
    }
