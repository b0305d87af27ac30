"""Questions about a linked schema that look through its references and its `allOf`."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from nod_codegen.subschemas import Json, Schema, as_object, target

JSON_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
ANY_TYPE = frozenset(JSON_TYPES)
"""In a set of types, "number" stands for the numbers that are not whole."""

_TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_TYPE_NAMES |= {list: "array", dict: "object", type(None): "null"}


def type_of(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "integer" if is_whole else _TYPE_NAMES[type(value)]


def listed_values(schema: Json) -> list[Any] | None:
    """The values of a `const` or an `enum`."""
    values: list[Any] | None = [schema["const"]] if "const" in schema else schema.get("enum")
    return values


def local_parts(schema: Json) -> list[Json]:
    """`schema`, and the members of its `allOf` at any depth."""
    members = (each for each in schema.get("allOf", ()) if isinstance(each, dict))
    return [schema, *(part for each in members for part in local_parts(each))]


def property_names(parts: list[Json]) -> list[str]:
    """Those that any part defines or requires, each once."""
    names = (name for it in parts for name in (*it.get("properties", ()), *it.get("required", ())))
    return list(dict.fromkeys(names))


class Analysis:
    def __init__(self, schemas: Mapping[str, Json]) -> None:
        self._schemas = schemas
        self._types: dict[str, frozenset[str]] = {}

    def parts(self, schema: Json) -> list[Json]:
        """`schema` and all that a value must also match, through `allOf` and `$ref`."""
        found = local_parts(schema)
        followed: set[str] = set()
        for part in found:  # It grows as it is read.
            if "$ref" in part and target(part) not in followed:
                followed.add(target(part))
                found.extend(local_parts(self._schemas[target(part)]))
        return found

    def types(self, schema: Schema) -> frozenset[str]:
        """The JSON types that a valid value may have. There may be too many, never too few."""
        if isinstance(schema, bool):
            return ANY_TYPE if schema else frozenset()
        types = ANY_TYPE
        if named := schema.get("type"):
            types = frozenset([named] if isinstance(named, str) else named)
            types |= {"integer"} if "number" in types else set()
        if (values := listed_values(schema)) is not None:
            types &= set(map(type_of, values))
        if "$ref" in schema:
            if (name := target(schema)) not in self._types:
                self._types[name] = self.types(self._schemas[name])
            types &= self._types[name]
        for member in schema.get("allOf", ()):
            types &= self.types(member)
        for keyword in schema.keys() & {"anyOf", "oneOf"}:
            types &= frozenset().union(*map(self.types, schema[keyword]))
        return types

    def tags(self, schema: Schema) -> dict[str, str]:
        """The required properties that must be one certain string, with that string."""
        parts = self.parts(as_object(schema))
        required = {name for part in parts for name in part.get("required", ())}
        return {
            name: values[0]
            for part in parts
            for name, each in part.get("properties", {}).items()
            if name in required and len(values := listed_values(as_object(each)) or []) == 1
            if isinstance(values[0], str)
        }

    def are_disjoint(self, variants: list[Schema]) -> bool:
        """Whether types or tags show that no value matches two, so `oneOf` is a plain union."""
        known = [(self.types(each), self.tags(each)) for each in variants]
        for (types, tags), (other_types, other_tags) in combinations(known, 2):
            differ = any(other_tags.get(name, tag) != tag for name, tag in tags.items())
            if types & other_types - ({"object"} if differ else set()):
                return False
        return True
