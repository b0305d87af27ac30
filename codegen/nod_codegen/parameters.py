"""The schema of a tool's arguments as a model is sent it."""

import json
from graphlib import CycleError, TopologicalSorter

from nod_codegen.catalog import Catalog, Tool
from nod_codegen.subschemas import (
    ASSERTIONS,
    Json,
    map_subschemas,
    reachable,
    reference_to,
    references,
    target,
)

_MAX_INLINED_DEPTH = 8
_MAX_GROWTH_FACTOR = 2
_ALWAYS_INLINED_CHARACTERS = 4000


def parameters(tool: Tool, catalog: Catalog) -> tuple[Json, list[str]]:
    """The schema, and the definitions that belong in its `$defs`.

    Inline arguments are sent as they were written. Otherwise references are replaced by their
    targets, which small models read better, unless that recurses or makes the schema much longer.
    """
    definitions = reachable([tool.arguments], catalog.schemas)
    schema = definitions[tool.arguments]
    if not tool.is_inline and _is_worth_inlining(tool.arguments, definitions):
        schema = _inlined(reference_to(tool.arguments), definitions)
    while schema.keys() & ASSERTIONS == {"$ref"}:  # Providers want the properties at the top.
        schema = definitions[target(schema)] | _siblings(schema)
    return schema | {"type": "object"}, list(reachable(references(schema), definitions))


def _is_worth_inlining(root: str, definitions: dict[str, Json]) -> bool:
    uses = {name: references(schema) for name, schema in definitions.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError:
        return False
    written = {name: len(json.dumps(schema)) for name, schema in definitions.items()}
    sizes: dict[str, int] = {}
    depths: dict[str, int] = {}
    for name in order:
        sizes[name] = written[name] + sum(sizes[each] for each in uses[name])
        depths[name] = 1 + max((depths[each] for each in uses[name]), default=0)
    room = max(_MAX_GROWTH_FACTOR * sum(written.values()), _ALWAYS_INLINED_CHARACTERS)
    return sizes[root] <= room and depths[root] <= _MAX_INLINED_DEPTH


def _inlined(schema: Json, definitions: dict[str, Json]) -> Json:
    """The description of an object is its class's docstring, and is not for the model."""
    copy = map_subschemas(schema, lambda each: _inlined(each, definitions))
    if "$ref" not in copy:
        return copy
    body, siblings = _inlined(definitions[target(copy)], definitions), _siblings(copy)
    if "properties" in body:
        body.pop("description", None)
    if siblings.keys() & ASSERTIONS:  # Merged, keywords could replace or read each other.
        return siblings | {"allOf": [body, *siblings.get("allOf", ())]}
    return body | siblings


def _siblings(reference: Json) -> Json:
    return {key: value for key, value in reference.items() if key != "$ref"}
