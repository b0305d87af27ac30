"""A tool takes the arguments that the jsonschema library finds valid, and no others."""

import json
from collections import Counter
from random import Random

import pytest
from jsonschema import Draft202012Validator

import nod
from tests.codegen import drawing
from tests.codegen.samples import accepts, shape, stubs, tool

SCHEMAS, VALUES = 120, 30


@pytest.mark.filterwarnings("ignore:The schema of the tool")  # Random ones look like mistakes.
@pytest.mark.parametrize("seed", [1])
def test_random_schemas_are_judged_as_jsonschema_judges_them(load, seed):
    random = Random(seed)
    documents = {f"t{number}": drawing.document(random) for number in range(SCHEMAS)}
    files = {f"{name}.json": each for name, each in documents.items()}
    for name in documents:
        arguments = shape({"value": {"$ref": f"{name}.json"}}, "value")
        files[f"{name}-tool.json"] = tool(name, arguments)
    generated = stubs(load(files))

    verdicts, wrong = Counter(), {}
    for name, document in documents.items():
        spec, oracle = generated[name].spec, Draft202012Validator(document)
        schema = shape({"value": document["allOf"][0]}, "value") | {"$defs": document["$defs"]}
        raw = nod.tool(name=name, schema=schema)(lambda value: None).spec
        for _ in range(VALUES):
            value = drawing.value(random, document, document["$defs"])
            arguments, is_valid = {"value": value}, oracle.is_valid(value)
            found = {
                "stub": accepts(spec.arguments, arguments),
                "schema=": accepts(raw.arguments, arguments),
                "parameters": Draft202012Validator(spec.parameters).is_valid(arguments),
            }
            verdicts[is_valid, spec.arguments.__needs_jsonschema__] += 1
            if set(found.values()) != {is_valid}:
                wrong[name] = f"{json.dumps(value)}: {found} by {json.dumps(document)}"
    assert not wrong, "\n".join(sorted(wrong.values(), key=len)[:5])
    # Valid and invalid values, for classes that need jsonschema and for those that do not.
    assert len(verdicts) == 4
    assert min(verdicts.values()) > 50
