"""Walks schemas by their keywords, so that data in `const` or `default` is never taken for one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Json = dict[str, Any]
Schema = Json | bool

DIALECT = "https://json-schema.org/draft/2020-12/schema"

DEFINITION_KEYWORDS = ("$defs", "definitions")
IN_PLACE_KEYWORDS = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas")
"""Their subschemas apply to the value itself, and not to a part of it."""

_MAPS = {"properties", "patternProperties", "dependentSchemas", "dependencies"}
_MAPS |= set(DEFINITION_KEYWORDS)
_SCHEMAS_OR_LISTS = {
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
}
ASSERTIONS = frozenset(
    (_MAPS | _SCHEMAS_OR_LISTS) - {*DEFINITION_KEYWORDS, "contentSchema"}
    | {"$ref", "$dynamicRef", "$recursiveRef", "type", "enum", "const", "format"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "pattern", "required", "dependentRequired"}
    | {"minItems", "maxItems", "uniqueItems", "minContains", "maxContains"}
    | {"minProperties", "maxProperties"}
)
"""The keywords of any draft that can make a value invalid."""


def map_subschemas(schema: Json, change: Callable[[Json], Any]) -> Json:
    """A copy of `schema`, with `change` applied to each direct subschema that is an object."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, dict) else value

    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _MAPS and isinstance(value, dict):
            copy[keyword] = {name: changed(each) for name, each in value.items()}
        elif keyword in _SCHEMAS_OR_LISTS:
            copy[keyword] = list(map(changed, value)) if isinstance(value, list) else changed(value)
    return copy


def subschemas(schema: Schema) -> list[Json]:
    """The direct subschemas that are objects."""
    found: list[Json] = []
    if isinstance(schema, dict):
        map_subschemas(schema, found.append)
    return found


def walk(schema: Json) -> Iterator[Json]:
    """`schema` and its subschemas at every depth."""
    yield schema
    for each in subschemas(schema):
        yield from walk(each)


def as_object(schema: Schema) -> Json:
    """The same schema, with `true` and `false` written as objects."""
    return schema if isinstance(schema, dict) else {} if schema else {"not": {}}


def reference_to(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def target(reference: Json) -> str:
    """The name of the definition that a `$ref` points to."""
    return str(reference["$ref"]).rpartition("/")[2]


def references(schema: Json) -> list[str]:
    """The target of each `$ref` in `schema`, repeats included."""
    return [target(each) for each in walk(schema) if "$ref" in each]


def retarget(schema: Json, names: Mapping[str, str]) -> Json:
    """A copy of `schema` whose references point to the new `names` of their targets."""
    copy = map_subschemas(schema, lambda each: retarget(each, names))
    return copy | reference_to(names[target(copy)]) if "$ref" in copy else copy


def reachable(roots: Iterable[str], definitions: Mapping[str, Json]) -> dict[str, Json]:
    """Those of `definitions` that are among `roots` or that they refer to, directly or not."""
    found: dict[str, Json] = {}
    pending = list(roots)[::-1]
    while pending:
        if (name := pending.pop()) in definitions and name not in found:
            found[name] = definitions[name]
            pending += references(found[name])[::-1]
    return found
