"""The providers' own SDK types judge our requests, and the replies that our tests play."""

import json
from functools import cache

import httpx
import jsonschema_rs
import pytest
from anthropic.types import RawMessageStreamEvent
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses import ResponseStreamEvent
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from nod_protocol.record import BlobPart, TextPart
from tests.providers import streams
from tests.providers.streams import FORMATS, PICTURE, allow, says
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.timeout(300)

REQUESTS = {
    "chat": CompletionCreateParamsStreaming,
    "responses": ResponseCreateParamsStreaming,
    "anthropic": MessageCreateParamsStreaming,
}
EVENTS = {
    "chat": ChatCompletionChunk,
    "responses": ResponseStreamEvent,
    "anthropic": RawMessageStreamEvent,
}
MODELS = {
    "chat": "openai/gpt-6.2-sol",
    "responses": "openai/gpt-6.2-sol",
    "anthropic": "anthropic/claude-sonnet-5-5",
}
PDF = BlobPart(uri="file:///c.pdf", mime_type="application/pdf", data="JVBERg==")
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63606060000000040001f61738550000000049454e44ae426082"
)


class Closed(GenerateJsonSchema):
    """No field that the SDK does not know. A played reply need not have those that nod ignores."""

    def typed_dict_schema(self, schema):
        return {"additionalProperties": False} | super().typed_dict_schema(schema)

    def model_schema(self, schema):
        found = super().model_schema(schema)
        required = [name for name in found.get("required", ()) if name == "type"]
        return found | {"additionalProperties": False, "required": required}

    def is_instance_schema(self, schema):
        return {"not": {}}  # A Python object, such as a path, which JSON cannot hold.


@cache
def judge(kind):
    return jsonschema_rs.validator_for(TypeAdapter(kind).json_schema(schema_generator=Closed))


def calls(wire, *arguments):
    """OpenAI's own chat completions have no reasoning text."""
    reply = streams.calls(wire, *arguments)
    return {"calls": reply["calls"]} if wire == "chat" else reply


@pytest.mark.parametrize("wire", FORMATS)
async def test_the_sdk_takes_every_request_of_a_turn(world, wire):
    (world.workspace / "a.png").write_bytes(PNG)
    looks = calls(wire, '{"file_path": "a.png"}', "c1", "read_image")
    with ModelServer(looks, calls(wire, "{", "c2"), says(wire), says(wire)) as server:
        row = {"format": wire, "base_url": server.base_url, "key_variable": ""}
        if wire == "chat":
            row["models"] = {"gpt-6.2-sol": {"max_output_tokens": 100}}
        settings = {"providers": {MODELS[wire].partition("/")[0]: row}}
        async with world.agent(model=MODELS[wire], settings=settings, on_permission=allow) as nod:
            session = await nod.new_session()
            await session.prompt([TextPart(text="Look"), PICTURE, PDF])
            await session.prompt("Again")

    assert streams.entries(session, "tool/result")[0].images
    assert len(server.requests) == 4
    for request in server.requests:
        judge(REQUESTS[wire]).validate(request.body)
    assert not judge(REQUESTS[wire]).is_valid(request.body | {"made_up": 1})


@pytest.mark.parametrize("wire", FORMATS)
async def test_the_sdk_takes_a_request_for_structured_output(world, wire):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    with ModelServer(says(wire, '{"n": 1}')) as server:
        row = {"format": wire, "base_url": server.base_url, "key_variable": ""}
        settings = {"providers": {MODELS[wire].partition("/")[0]: row}}
        async with world.agent(model=MODELS[wire], settings=settings) as nod:
            await (await nod.new_session()).prompt("Count", output=schema)

    [request] = server.requests
    assert b'"type":"json_schema"' in request.raw
    judge(REQUESTS[wire]).validate(request.body)


@pytest.mark.parametrize("wire", FORMATS)
def test_the_sdk_knows_every_field_of_the_played_replies(wire):
    with ModelServer(calls(wire), says(wire)) as server:
        text = "".join(httpx.post(server.base_url, trust_env=False).text for _ in range(2))
    events = [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data: {")]

    for event in events:
        if event != {"type": "ping"}:  # Anthropic's SDK drops it before it has a type.
            judge(EVENTS[wire]).validate(event)
    assert not judge(EVENTS[wire]).is_valid(events[0] | {"made_up": 1})
