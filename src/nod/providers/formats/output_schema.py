"""An answer's JSON Schema in the subset that providers can enforce.

What is dropped, such as a bound, is still asked for in words, and checked when the answer comes.
"""

import re
from typing import Any

from nod.providers.formats.parser import Json
from nod.providers.formats.plain_schema import as_list, properties_of

_KEPT = ("type", "enum", "const", "description")
_MAY_ADD_MEMBERS = {
    *("allOf", "if", "patternProperties", "dependentSchemas", "dependencies"),
    *("dependentRequired", "unevaluatedProperties", "minProperties", "prefixItems"),
}
_DEFINITIONS = ("$defs", "definitions")
_LOCAL_REFERENCE = re.compile(r"#(/(\$defs|definitions)/[^/]+)?")


class _NotInSubset(Exception):
    pass


def closed_schema(schema: Json) -> Json | None:
    """With every object closed. None if that would rule out answers, as it would for a map."""
    try:
        closed = _closed(schema)
        for keyword in schema.keys() & _DEFINITIONS:
            closed[keyword] = {name: _closed(each) for name, each in schema[keyword].items()}
    except _NotInSubset:
        return None
    return closed if closed.get("type") == "object" else None


def requires_everything(schema: Json) -> bool:
    """Of a closed schema. OpenAI's strict mode has no optional property."""
    named = [each for key in ("properties", *_DEFINITIONS) for each in schema.get(key, {}).values()]
    inner = [*named, *schema.get("anyOf", ()), *as_list(schema.get("items"))]
    is_whole = properties_of(schema).keys() == set(schema.get("required", ()))
    return is_whole and all(map(requires_everything, inner))


def _closed(schema: Any) -> Json:
    if not isinstance(schema, dict) or schema.keys() & _MAY_ADD_MEMBERS:
        raise _NotInSubset
    kept = {keyword: schema[keyword] for keyword in _KEPT if keyword in schema}
    choices = schema.get("anyOf") or schema.get("oneOf")
    if (choices or "$ref" in schema) and schema.keys() & {"type", "properties"}:
        raise _NotInSubset
    if "$ref" in schema and _LOCAL_REFERENCE.fullmatch(schema["$ref"]):
        return {"$ref": schema["$ref"]}
    if choices:
        return kept | {"anyOf": list(map(_closed, choices))}
    if not kept.keys() - {"description"}:
        raise _NotInSubset
    if "array" in (types := as_list(schema.get("type"))):
        kept["items"] = _closed(schema.get("items"))
    return kept | _members(schema) if "object" in types else kept


def _members(schema: Json) -> Json:
    """One that may be null is required, since the model need invent nothing for it."""
    properties = {name: _closed(each) for name, each in properties_of(schema).items()}
    required = set(schema.get("required", ()))
    is_open = schema.get("additionalProperties", False) is not False
    if is_open or not properties or required - properties.keys():
        raise _NotInSubset
    names = [name for name, each in properties.items() if name in required or _takes_null(each)]
    return {"properties": properties, "required": names, "additionalProperties": False}


def _takes_null(schema: Json) -> bool:
    return "null" in as_list(schema.get("type")) or any(map(_takes_null, schema.get("anyOf", ())))
