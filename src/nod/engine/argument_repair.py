"""Mends arguments that a tool's schema refuses, where they have only one reading.

A key gets the name that the schema has for it, a string is parsed into the type that is due, and
an optional null is dropped. Nothing is made into a string, and nothing that the schema takes is
changed. The result is validated as any call is.
"""

import json
import re
from collections import ChainMap
from collections.abc import Container, Iterator
from typing import Any

from nod.base import json_limits

Json = dict[str, Any]

# Each set has the names that other agents give to one argument, without `_` and in lower case.
_SAME_ARGUMENT = (
    {"filepath", "path", "file", "filename"},
    {"oldstring", "oldtext", "oldstr", "old"},
    {"newstring", "newtext", "newstr", "new"},
    {"content", "contents", "filetext"},
    {"command", "cmd"},
    {"pattern", "regex"},
    {"workdir", "cwd"},
    {"arguments", "args", "parameters"},
)
_TYPES: dict[type, set[str]] = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    str: {"string"},
    list: {"array"},
    dict: {"object"},
}
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
_NOT_JSON = object()


def parse_nearly_json(text: str) -> Any:
    """JSON but for raw line ends and tabs in strings, trailing commas, or a second encoding.

    Text that is cut short is never completed: half a command or half a file must not be used.
    """
    value = _parsed(text)
    return _parsed(value) if isinstance(value, str) else value


def repair_arguments(arguments: Json, schema: Json) -> Json:
    repaired: Json = _Repair(schema).value(arguments, schema)
    return repaired


def _parsed(text: str) -> Any:
    try:
        json_limits.check_size(text.encode())
        value = json.loads(_STRING_OR_TRAILING_COMMA.sub(r"\1", text), strict=False)
        json_limits.check_depth(value)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return _NOT_JSON
    return value


class _Repair:
    def __init__(self, root: Json) -> None:
        self._root = root

    def value(self, value: Any, schema: Any) -> Any:
        if not isinstance(value, str | list | dict):
            return value
        fitting = self._fitting(value, schema)
        if isinstance(value, str):
            parsed = _NOT_JSON if fitting else _parsed(_lower_booleans(value))
            is_due = parsed not in (_NOT_JSON, None) and self._fitting(parsed, schema)
            return self.value(parsed, schema) if is_due else value
        if len(fitting) != 1:
            return value
        if isinstance(value, dict):
            return self._object(value, fitting[0])
        items = fitting[0].get("items")
        return value if "prefixItems" in fitting[0] else [self.value(it, items) for it in value]

    def _object(self, value: Json, schema: Json) -> Json:
        properties, required = schema.get("properties", {}), schema.get("required", ())
        repaired: Json = {}
        taken = ChainMap(repaired, value)
        for written, member in value.items():
            key = written if written in properties else _meant_key(written, schema, taken)
            if member is not None or key in required or self._fitting(None, properties.get(key)):
                repaired[key] = self.value(member, properties.get(key))
        return repaired

    def _fitting(self, value: Any, schema: Any) -> list[Json]:
        """The alternatives of `schema` that take a value of this type."""
        types = _TYPES[type(value)]
        return [each for each in self._alternatives(schema, []) if _takes(each, types)]

    def _alternatives(self, schema: Any, followed: list[str]) -> Iterator[Json]:
        if not isinstance(schema, dict):
            yield {}
        elif "type" in schema:
            yield schema
        elif isinstance(reference := schema.get("$ref"), str):
            if reference not in followed:
                followed.append(reference)
                yield from self._alternatives(self._target(reference), followed)
        elif choices := schema.get("anyOf") or schema.get("oneOf"):
            for choice in choices:
                yield from self._alternatives(choice, followed)
        else:
            yield schema

    def _target(self, reference: str) -> Any:
        found: Any = self._root if reference.startswith("#/") or reference == "#" else None
        for name in reference.split("/")[1:]:
            found = found.get(name) if isinstance(found, dict) else None
        return found


def _takes(schema: Json, types: set[str]) -> bool:
    if declared := schema.get("type"):
        return not types.isdisjoint([declared] if isinstance(declared, str) else declared)
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    return values is None or any(types & _TYPES.get(type(each), types) for each in values)


def _meant_key(written: str, schema: Json, taken: Container[str]) -> str:
    """The one property that `written` can stand for, if the schema refuses the call without it."""
    is_closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    spelling = spelling_of(written)
    alike = next((names for names in _SAME_ARGUMENT if spelling in names), {spelling})
    match [name for name in schema.get("properties", ()) if spelling_of(name) in alike]:
        case [str(name)] if name not in taken and (is_closed or name in schema.get("required", ())):
            return name
    return written


def spelling_of(name: str) -> str:
    """The same for `file_path`, `filePath` and `file-path`."""
    return re.sub("[-_]", "", name).lower()


def _lower_booleans(text: str) -> str:
    return text.lower() if text in ("True", "False") else text
