"""The keywords about a single string, number or array that pydantic checks as JSON Schema does."""

from typing import Any

from nod_codegen.analysis import type_of
from nod_codegen.subschemas import ASSERTIONS, Json
from nod_protocol.patterns import pydantic_matcher
from nod_protocol.validation import FORMAT_PATTERNS, TYPED_FORMATS

_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_LENGTHS = {"string": ("minLength", "maxLength"), "array": ("minItems", "maxItems")}
_MAX_EXACT_FLOAT = 2**53

CONSTRAINTS = {*_BOUNDS, *_LENGTHS["string"], *_LENGTHS["array"], "pattern"}
"""Those that become a `Field(...)`."""


def assertions(schema: Json) -> set[str]:
    """The keywords of `schema` that can refuse a value."""
    found = schema.keys() & ASSERTIONS
    if schema.get("format") not in (*TYPED_FORMATS, *FORMAT_PATTERNS):
        found.discard("format")
    return found if schema.get("uniqueItems") else found - {"uniqueItems"}


def constraints(schema: Json, kind: str) -> Json:
    """Those keywords of `schema` that a Python type can carry for a value of this JSON type."""
    if kind == "string" and schema.get("format") in TYPED_FORMATS:
        return {"format": schema["format"]}
    if kind in ("integer", "number"):
        bounds = {key: schema[key] for key in _BOUNDS if key in schema}
        return {
            key: int(bound) if kind == "integer" else bound
            for key, bound in bounds.items()
            if abs(bound) < _MAX_EXACT_FLOAT and (kind == "number" or type_of(bound) == "integer")
        }
    lengths = (
        key
        for key in _LENGTHS.get(kind, ())
        if schema.get(key, _MAX_EXACT_FLOAT) < _MAX_EXACT_FLOAT
    )
    kept: Json = {key: int(schema[key]) for key in lengths}
    if kind == "string" and schema.get("pattern") and pydantic_matcher(schema["pattern"]):
        kept["pattern"] = schema["pattern"]
    return kept


def literal(values: list[Any]) -> Json:
    """A `Literal` of strings, integers and booleans."""
    kinds = {type_of(value) for value in values}
    typed = {"type": kinds.pop()} if len(kinds) == 1 else {}
    return typed | ({"const": values[0]} if len(values) == 1 else {"enum": values})
