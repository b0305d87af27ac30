"""Markdown tables of fields, for the reference pages."""

import json

from nod_codegen.subschemas import Json, as_object, target

_BOUNDS = {"minimum": "At least", "maximum": "At most", "default": "Default:"}


def cell(text: str) -> str:
    return text.replace("|", "\\|").replace("\n", " ")


def fields(shape: Json) -> str:
    """An object's properties as a table; any other shape as one line."""
    if "properties" not in shape:
        return f"Type: {_type(shape)}."
    required = shape.get("required", ())
    schemas = {name: as_object(it) for name, it in shape["properties"].items() if name != "_meta"}
    rows = [
        f"| `{name}`{'' if name in required else '?'} | {_type(it)} | {cell(_meaning(it))} |"
        for name, it in schemas.items()
    ]
    return "\n".join(["| Field | Type | |", "|---|---|---|", *rows]) if rows else "No fields."


def _meaning(schema: Json) -> str:
    bounds = [
        f"{word} `{json.dumps(schema[key])}`."
        for key, word in _BOUNDS.items()
        if schema.get(key) not in (None, [], {}, "", 0)
    ]
    return " ".join([schema.get("description", ""), *bounds]).strip()


def _type(schema: Json) -> str:
    if "$ref" in schema:
        return f"`{target(schema)}`"
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return ", ".join(f"`{json.dumps(value)}`" for value in values)
    if variants := schema.get("oneOf") or schema.get("anyOf"):
        return " or ".join(map(_type, variants))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"map of {_type(values)}"
    kind = schema.get("type", "any")
    return kind if isinstance(kind, str) else " or ".join(kind)
