"""Tools for a provider that refuses part of JSON Schema."""

import json

import pytest

from nod.base.errors import TurnError
from nod.providers.formats.plain_schema import plain_parameters
from tests.providers.streams import agent, calls, entries, says
from tests.support.model_server import HttpError

KEYWORDS = {"type", "description", "enum", "items", "properties", "required"}
GEMINI = "Unknown name \"additionalProperties\" at 'tools[0].function_declarations[0].parameters'"


def is_plain(schema):
    if "type" not in schema or schema.keys() - KEYWORDS:
        return False
    if schema["type"] == "object":
        return bool(schema["properties"]) and all(map(is_plain, schema["properties"].values()))
    return schema["type"] != "array" or is_plain(schema["items"])


async def test_every_built_in_tool_has_a_plain_form_with_all_its_arguments(world, server):
    server.play(HttpError(400, GEMINI), "Done.")
    async with agent(world, server, "gemini/m") as nod:
        await (await nod.new_session()).prompt("go")

    whole, plain = ([tool["function"] for tool in each.body["tools"]] for each in server.requests)
    assert {"workflow", "job_list", "todo_write"} <= {each["name"] for each in plain}
    for before, after in zip(whole, plain, strict=True):
        if names := before["parameters"]["properties"].keys():
            assert is_plain(after["parameters"])
            assert after["parameters"]["properties"].keys() == names
        else:
            assert "parameters" not in after


@pytest.mark.parametrize(
    ("wire", "words"),
    [
        ("chat", GEMINI),
        ("responses", "Invalid schema for function 'a': array schema missing items."),
        ("anthropic", "tools.0.custom.input_schema: input_schema does not support oneOf"),
    ],
)
async def test_plain_tools_are_tried_once_and_then_kept(world, server, wire, words):
    refusal = HttpError(400, words)
    server.play(refusal, calls(wire), says(wire), refusal)
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")
        with pytest.raises(TurnError, match="answered 400"):
            await session.prompt("again")

    assert "42" in entries(session, "tool/result")[0].text
    assert [b'"default"' in each.raw for each in server.requests] == [True, False, False, False]


def test_references_and_choices_are_written_out():
    colour = {"type": "string", "enum": ["red", "blue"], "title": "Colour"}
    properties = {
        "colour": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Colour"}], "description": "Which"},
        "sizes": {"type": ["array", "null"]},
        "anything": True,
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    }
    schema = {
        "properties": properties,
        "required": ["labels", "sizes"],
        "$defs": {"Colour": colour},
    }

    assert plain_parameters(schema) == {
        "type": "object",
        "properties": {
            "colour": {"type": "string", "description": "Which", "enum": ["red", "blue"]},
            "sizes": {"type": "array", "items": {"type": "string"}},
            "anything": {"type": "string"},
            "labels": {"type": "string", "description": "A JSON object, written as text."},
        },
        "required": ["sizes", "labels"],
    }


def test_a_schema_that_holds_itself_stays_small():
    children = {f"child{number}": {"$ref": "#"} for number in range(50)}
    plain = plain_parameters({"properties": {"name": {"type": "string"}, **children}})

    assert is_plain(plain)
    assert len(json.dumps(plain)) < 50_000


@pytest.mark.parametrize("reference", ["#/$defs/a~1b", "#/$defs/a%20b", "#/$defs/either/anyOf/1"])
def test_a_reference_is_a_json_pointer(reference):
    number = {"type": "integer"}
    definitions = {"a/b": number, "a b": number, "either": {"anyOf": [{}, number]}}
    schema = {"properties": {"count": {"$ref": reference}}, "$defs": definitions}

    assert plain_parameters(schema)["properties"] == {"count": number}
