"""Simplifies a tool's parameters to the subset of JSON Schema that every provider accepts.

That is one type for each value, items for each array and properties for each object. What is lost
is only a hint to the model, since a call is checked against the whole schema.
"""

from typing import Any

from nod.providers.formats.parser import Json

COMBINATORS = ("anyOf", "oneOf", "allOf")
_MAX_DEPTH = 12
_MAX_VALUES = 1000  # References can expand a small schema exponentially.


def plain_parameters(parameters: Json) -> Json:
    plain = _Simplifier(parameters).plain({**parameters, "type": "object"}, 0)
    return plain or {"type": "object", "properties": {}}


class _Simplifier:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._values = 0

    def plain(self, schema: Any, depth: int) -> Json | None:
        """The simplified schema, or None if it has no plain form or is too deep."""
        self._values += 1
        if depth > _MAX_DEPTH or self._values > _MAX_VALUES:
            return None
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(reference := schema.get("$ref"), str):
            resolved = resolve_ref(self._root, reference)
            return self.plain(resolved | _without(schema, "$ref"), depth + 1)
        for keyword in COMBINATORS:
            choices = (each for each in as_list(schema.get(keyword)) if isinstance(each, dict))
            if first := next((each for each in choices if each.get("type") != "null"), None):
                return self.plain(first | _without(schema, keyword), depth + 1)

        usual = "object" if "properties" in schema else "string"
        kind = next((each for each in as_list(schema.get("type")) if each != "null"), usual)
        plain = {"type": kind, **{key: schema[key] for key in schema.keys() & {"description"}}}
        if kind == "object":
            if members := self._members(schema, depth):
                return plain | members
            # The engine parses a string where the whole schema wants an object.
            note = f"{schema.get('description', '')} A JSON object, written as text.".lstrip()
            return {"type": "string", "description": note} if depth else None
        if kind == "array":
            items = self.plain(schema.get("items"), depth + 1)
            return items and plain | {"items": items}
        words = [each for each in as_list(schema.get("enum")) if isinstance(each, str)]
        return plain | {"enum": words} if words else plain

    def _members(self, schema: Json, depth: int) -> Json | None:
        properties = {
            name: plain
            for name, each in properties_of(schema).items()
            if (plain := self.plain(each, depth + 1))
        }
        required = [name for name in properties if name in as_list(schema.get("required"))]
        return {"properties": properties, "required": required} if properties else None


def resolve_ref(root: Json, reference: str) -> Json:
    """The schema that a local `$ref` points to, or else the empty schema."""
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable

    try:
        found = Registry().resolver_with_root(Resource.opaque(root)).lookup(reference).contents
    except (Unresolvable, TypeError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def properties_of(schema: Json) -> Json:
    return found if isinstance(found := schema.get("properties"), dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _without(schema: Json, keyword: str) -> Json:
    return {key: value for key, value in schema.items() if key != keyword}
