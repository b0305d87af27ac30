"""Structured output uses the provider's own feature, and never at the cost of tools or answers."""

from typing import Any, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, TypeAdapter

from nod.providers.formats.output_schema import closed_schema, requires_everything
from tests.providers.streams import FORMATS, agent, calls, says
from tests.support.model_server import HttpError

pytestmark = pytest.mark.anyio
each_wire = pytest.mark.parametrize("wire", FORMATS)
ANSWER = '{"total": 42, "note": null}'


class Sum(BaseModel):
    total: int = Field(ge=1)
    note: str | None = None


CLOSED = {
    "type": "object",
    "properties": {
        "total": {"type": "integer"},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    },
    "required": ["total", "note"],
    "additionalProperties": False,
}
NAMED = {"name": "answer", "strict": True, "schema": CLOSED}
FIELDS = {
    "chat": {"type": "json_schema", "json_schema": NAMED},
    "responses": {"format": {"type": "json_schema", **NAMED}},
    "anthropic": {"format": {"type": "json_schema", "schema": CLOSED}},
}


def sent(server):
    names = ("response_format", "text", "output_config")
    return [next(filter(None, map(it.body.get, names)), None) for it in server.requests]


@pytest.mark.parametrize(
    ("wire", "model"),
    [("anthropic", "anthropic/claude-sonnet-5-5"), ("chat", "openrouter/openai/gpt-6-luna")],
)
async def test_where_tools_still_work_each_step_of_that_turn_has_it(world, server, wire, model):
    server.play(says(wire), calls(wire), says(wire, ANSWER), says(wire))
    async with agent(world, server, model) as nod:
        session = await nod.new_session()
        await session.prompt("Before")
        assert (await session.prompt("Double 21", output=Sum)).output == Sum(total=42)
        await session.prompt("After")
    assert sent(server) == [None, FIELDS[wire], FIELDS[wire], None]


@each_wire
async def test_elsewhere_it_waits_for_an_answer_that_does_not_fit(world, server, wire):
    server.play(calls(wire), says(wire, "It is 42."), says(wire, ANSWER))
    async with agent(world, server, f"{wire}/local") as nod:
        assert (await (await nod.new_session()).prompt("Go", output=Sum)).output.total == 42
    assert sent(server) == [None, None, FIELDS[wire]]


@pytest.mark.parametrize(
    ("model", "fields"), [("chat/m", FIELDS["chat"]), ("deepseek/m", {"type": "json_object"})]
)
async def test_without_tools_any_server_gets_it_and_bounds_hold(world, server, model, fields):
    server.play('{"total": 0}', ANSWER)
    rows = {
        name: {"base_url": server.base_url, "key_variable": ""} for name in ("chat", "deepseek")
    }
    settings = {"providers": rows, "preset": "none", "presets": {"none": {"only": []}}}
    async with world.agent(model=model, settings=settings) as nod:
        assert (await (await nod.new_session()).prompt("Go", output=Sum)).output.total == 42
    assert sent(server) == [fields, fields]


@pytest.mark.parametrize(
    "refusal",
    [
        "Invalid schema for response_format 'answer': too many enum values",
        "output_config.format: Extra inputs are not permitted",
        "Function calling with a response mime type: 'application/json' is unsupported",
        "Bad request",
    ],
)
async def test_a_refusal_costs_one_request_and_nothing_else(world, server, refusal):
    server.play(HttpError(400, refusal), *[says("anthropic", ANSWER)] * 2)
    async with agent(world, server, "anthropic/claude-sonnet-5-5") as nod:
        session = await nod.new_session()
        session.set_effort("low")
        for _ in range(2):
            assert (await session.prompt("Go", output=Sum)).output.total == 42
    low = {"effort": "low"}
    assert sent(server) == [FIELDS["anthropic"] | low, low, low]
    assert server.requests[0].body["tools"] == server.requests[1].body["tools"]


class Cat(BaseModel):
    kind: Literal["cat"]
    tags: list[str] = []


class Dog(BaseModel):
    kind: Literal["dog"]


class Home(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")


def test_an_optional_property_stays_optional():
    closed = closed_schema(Home.model_json_schema())
    fits = Draft202012Validator(closed).is_valid
    assert [fits({"pet": {"kind": it}}) for it in ("cat", "dog", "eel")] == [True, True, False]
    assert "oneOf" not in str(closed)
    assert not requires_everything(closed)


@pytest.mark.parametrize("shape", [dict[str, int], dict, Any, list, tuple[int, str]])
def test_a_schema_is_not_sent_if_closing_it_would_rule_out_answers(shape):
    inner = TypeAdapter(shape).json_schema()
    assert closed_schema({"type": "object", "properties": {"it": inner}}) is None
