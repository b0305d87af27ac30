"""Prints seeded, valid messages as JSON. Run it with `python -m` and the arguments
SEED COUNT PROTOCOL.

It runs in its own process because it is slow to import, takes a whole core, and changes
Hypothesis settings that belong to the user's tests.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import hypothesis
import schemathesis

from nod_conformance.core.transcript import Json, methods_of
from nod_protocol import schema

_PREFIX = "#/components/schemas/"


# The catch-all shapes stand for the messages of later versions. The rest would end the work, or a
# replay that nobody asked for.
_LEFT_OUT = ("Other", "IdleStateUpdate", "FailedStateUpdate", "ReplayComplete")


def _members(definitions: Json, name: str) -> Iterator[str]:
    if members := definitions[name].get("oneOf") or definitions[name].get("anyOf"):
        for each in members:
            yield from _members(definitions, each["$ref"].rpartition("/")[2])
    elif not name.startswith(_LEFT_OUT):
        yield name


def _variants(definitions: Json, protocol: int) -> Iterator[tuple[str, str]]:
    """Each client method with each of its named shapes. Sampling a union would miss some."""
    for method in methods_of(protocol).values():
        if method.side == "client":
            name = "SessionUpdate" if method.name == "session/update" else method.params.__name__
            yield from ((method.name, each) for each in _members(definitions, name))


def _restrict(node: Any) -> Any:
    """The schema with undefined fields forbidden, as ACP requires, and arrays kept short."""
    if isinstance(node, list):
        return [_restrict(each) for each in node]
    if not isinstance(node, dict):
        return node
    copy = {key: _restrict(value) for key, value in node.items()}
    if isinstance(copy.get("$ref"), str):
        copy["$ref"] = _PREFIX + copy["$ref"].rpartition("/")[2]
    if copy.get("type") == "object" and "properties" in copy:
        copy.setdefault("additionalProperties", False)
    if "items" in copy and "properties" not in copy and "type" in copy and "anyOf" not in copy:
        copy.setdefault("maxItems", 3)
    return copy


def generate(seed: int, count: int, protocol: int) -> Iterator[tuple[str, Json]]:
    definitions = schema(f"acp-v{protocol}")["$defs"]
    variants = list(_variants(definitions, protocol))
    shapes = {name: _restrict(shape) for name, shape in definitions.items()}
    shapes["Meta"] = {"enum": [None, {}, {"example.org/note": [1, None, "é"]}]}

    def operation(name: str) -> Json:
        content = {"application/json": {"schema": {"$ref": _PREFIX + name}}}
        body = {"required": True, "content": content}
        return {"post": {"requestBody": body, "responses": {"200": {"description": "Served"}}}}

    api = schemathesis.openapi.from_dict(
        {
            "openapi": "3.1.0",
            "info": {"title": "An ACP client", "version": "1"},
            "paths": {f"/{name}": operation(name) for _, name in variants},
            "components": {"schemas": shapes},
        }
    )
    # Computing the UTF-8 alphabet takes seconds. The sanitizer drops lone surrogates instead.
    api.config.generation.codec = None
    for method, name in variants:
        for body in _examples(api[f"/{name}"]["POST"].as_strategy(), seed, count):
            yield method, {"sessionId": "", "update": body} if method == "session/update" else body


def _examples(strategy: Any, seed: int, count: int) -> list[Json]:
    bodies: list[Json] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(case: Any) -> None:
        bodies.append(case.body)

    collect()
    return bodies


if __name__ == "__main__":
    json.dump(list(generate(*map(int, sys.argv[1:4]))), sys.stdout)
