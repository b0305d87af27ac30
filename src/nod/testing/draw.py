"""A program that draws values from schemas with schemathesis: JSON in, and JSON out.

It has a process of its own, since it takes a whole core and changes settings of Hypothesis that
belong to the user's tests. Hypothesis also draws constants from the modules that are loaded, so
only here does a seed give the same values whichever tests ran before.
"""

import json
import sys
from contextlib import suppress
from typing import Any

import hypothesis
import schemathesis
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

_ROOT = "#/components/schemas/Input"


def draw(schema: dict[str, Any], examples: int, seed: int) -> list[Any]:
    """Up to `examples` values that are meant to be valid, and as many that are not."""
    body = {"required": True, "content": {"application/json": {"schema": {"$ref": _ROOT}}}}
    operation = {"requestBody": body, "responses": {"200": {"description": "Handled"}}}
    api = schemathesis.openapi.from_dict(
        {
            "openapi": "3.1.0",
            "info": {"title": "Input", "version": "1"},
            "paths": {"/": {"post": operation}},
            "components": {"schemas": {"Input": json.loads(json.dumps(schema), object_hook=_move)}},
        }
    )
    api.config.generation.codec = None  # Computing the UTF-8 alphabet takes seconds.
    values: list[Any] = []
    for mode in GenerationMode:

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(api["/"]["POST"].as_strategy(generation_mode=mode))
        def collect(case: Any) -> None:
            with suppress(TypeError, ValueError):  # Some invalid bodies are not JSON at all.
                text = json.dumps(case.body, ensure_ascii=False, allow_nan=False)
                values.append(json.loads(text.encode(errors="replace")))

        with suppress(Unsatisfiable):
            collect()
    return values


def _move(node: dict[str, Any]) -> dict[str, Any]:
    """Point a reference at the schema's place in the OpenAPI document."""
    reference = node.get("$ref")
    if isinstance(reference, str) and reference.partition("/")[0] == "#":
        node["$ref"] = _ROOT + reference[1:]
    return node


if __name__ == "__main__":
    job = json.load(sys.stdin)
    json.dump([draw(each, job["examples"], job["seed"]) for each in job["schemas"]], sys.stdout)
