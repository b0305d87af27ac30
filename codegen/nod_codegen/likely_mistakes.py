"""Warnings about what a metaschema allows, but which does not do what it seems to."""

import re
from collections.abc import Iterator

from nod_codegen.analysis import JSON_TYPES
from nod_codegen.documents import Place
from nod_codegen.drafts import Draft
from nod_codegen.errors import suggestion
from nod_codegen.subschemas import ASSERTIONS, DEFINITION_KEYWORDS, IN_PLACE_KEYWORDS, Json

_SPELLINGS = sorted(
    {*ASSERTIONS, *DEFINITION_KEYWORDS, "description", "default", "x-kind", "x-tool"}
)
_KIND_SPELLINGS = [*_SPELLINGS, "x-version", "x-ignorable", "x-forked"]


def likely_mistakes(schema: Json, place: Place, draft: Draft) -> Iterator[str]:
    """Those of `schema` itself, and not of its subschemas."""
    for keyword in draft.ignored(schema):
        beside = "beside `$ref` " if draft.is_legacy and "$ref" in schema else ""
        advice = "Name the draft that you mean in `$schema`."
        yield f"{place.at(keyword)}: This has no effect {beside}in draft {draft.name}. {advice}"
    known = _KIND_SPELLINGS if "x-kind" in schema else _SPELLINGS
    for keyword in sorted(schema.keys() - known):
        if advice := _advice_on_unknown(keyword, schema, known):
            yield f"{place.at(keyword)}: This is not a keyword.{advice}"
    if not schema.keys() & {"$ref", "patternProperties", *IN_PLACE_KEYWORDS}:
        properties, required = schema.get("properties", {}), schema.get("required", ())
        optional = [name for name in properties if name not in required]
        for index, name in enumerate(required):
            if name not in properties and (advice := suggestion(name, optional, cutoff=0.75)):
                yield f"{place.at('required', index)}: There is no such property.{advice}"


def _advice_on_unknown(keyword: str, schema: Json, known: list[str]) -> str:
    value = schema[keyword]
    if keyword == "nullable" and value:
        return ' Add "null" to `type` instead.'
    same_letters = [each for each in known if _letters(each) == _letters(keyword)]
    if advice := suggestion(keyword, same_letters, 0) or suggestion(keyword, known, cutoff=0.85):
        return advice
    is_schema = isinstance(value, dict) and value.get("type") in JSON_TYPES
    is_property = is_schema and not keyword.startswith(("x-", "contentSchema"))
    return " If it is a property, put it under `properties`." if is_property else ""


def _letters(keyword: str) -> str:
    return re.sub("[-_]", "", keyword).lower()
