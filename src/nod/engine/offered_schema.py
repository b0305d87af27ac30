"""A tool's JSON Schema as the model sees it. Calls are validated against the whole schema.

Bounds cost tokens in every request, and llama.cpp cannot build a grammar from a long one. So they
are left out, and one that a model could well run into is said in the description.
"""

from typing import Any

Json = dict[str, Any]

_FOR_VALIDATION = {
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "$schema", "$comment"),
}
_WORTH_SAYING = {"maxLength": (1000, " characters"), "maxItems": (100, " items")}
_NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
_UNBOUNDED = 2**31 - 1  # Schema generators give this, or more, for any integer.


def offered_schema(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(offered_schema, schema))
    if not isinstance(schema, dict):
        return schema
    offered: Json = {}
    for keyword, value in schema.items():
        if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
            offered[keyword] = {name: offered_schema(each) for name, each in value.items()}
        elif keyword in _SCHEMAS:
            offered[keyword] = offered_schema(value)
        elif keyword not in _FOR_VALIDATION:
            offered[keyword] = value
    if offered.get("additionalProperties") is False:
        del offered["additionalProperties"]
    if bound := _bound_in_words(schema):
        offered["description"] = f"{offered.get('description', '')} {bound}".lstrip()
    return offered


def _bound_in_words(schema: Json) -> str:
    least, most = schema.get("minimum"), schema.get("maximum")
    if isinstance(most, int | float) and most < _UNBOUNDED:
        return f"At most {most}." if least is None else f"From {least} to {most}."
    for keyword, (small, unit) in _WORTH_SAYING.items():
        if isinstance(most := schema.get(keyword), int) and most < small:
            return f"At most {most}{unit}."
    return ""
