"""`Result.calls`, and approvals among the events."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

import nod
from nod.testing import ScriptedModel
from tests.support.world import call, replies

SCHEMAS = Path(__file__).parents[2] / "schemas" / "record"
REFUND = call("refund", order="A1")


def check_schema(events):
    files = [(it.name, json.loads(it.read_text())) for it in SCHEMAS.glob("*.json")]
    schemas = [(name, Resource.from_contents(it)) for name, it in files if "$schema" in it]
    schema = {"$ref": "events.json#/$defs/EventJson"}
    validator = Draft202012Validator(schema, registry=Registry().with_resources(schemas))
    for event in events:
        validator.validate(event)


async def test_the_calls_of_a_result(shop):
    program = call("run_code", code="await note(text='inner')")
    steps = [call("Note", text="a"), {"name": "note", "raw": "{"}, call("nope")], program
    async with shop.open(settings={"permissions": {"allow": ["run_code"]}}) as session:
        await shop.model.turn(session, call("note", text="an earlier turn's"))
        result = await shop.model.turn(session, *steps)
    assert [(each.name, each.arguments, each.code) for each in result.calls] == [
        ("note", {"text": "a"}, None),
        ("note", {}, "INVALID_ARGS"),
        ("nope", {}, "UNKNOWN_TOOL"),
        ("run_code", program["arguments"], None),
        ("note", {"text": "inner"}, None),
    ]
    assert result.calls[0].text == "Noted."


async def test_a_question_is_an_event_between_its_call_and_its_answer(shop):
    model = ScriptedModel(
        replies(call("subagent", prompt="Refund it"), REFUND), {"Refund it": replies(REFUND, "No.")}
    )
    async with shop.open(model=model, settings={"permissions": {"allow": ["subagent"]}}) as session:
        subscription = session.subscribe()
        events = [each async for each in session.stream("Go")]
        [request] = session.pending
    assert request in [each async for each in subscription]
    check_schema(printed := [json.loads(json.dumps(nod.event_json(each))) for each in events])
    names = [each.get("kind", each["type"]) for each in printed]
    assert names[-4:] == [
        "assistant/message",
        "approval_request",
        "permission/deferral",
        "turn/wait",
    ]
    assert (events[-3], printed[-3]["request"]) == (request, printed[-2]["data"]["request"])
    assert "approval_request" in [each["event"]["type"] for each in printed if "event" in each]


async def test_the_event_holds_no_secret(shop, world, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", secret := "s3cr3t-Value-9f8e7d6c")
    world.write("config", f"token = {secret}\nretries = 1\n")
    change = call("edit", file_path="config", old_string="retries = 1", new_string="retries = 2")
    shop.model.steps = [call("read", file_path="config"), change]
    async with shop.open() as session:
        printed = json.dumps([nod.event_json(each) async for each in session.stream("Go")])
    assert ("approval_request" in printed, secret in printed) == (True, False)


def test_nod_ask_prints_the_question(world):
    world.script(call("bash", command="touch x"), "Not allowed.")
    *events, _ = map(json.loads, world.run("ask", "--jsonl", "Go").stdout.splitlines())
    check_schema(events)
    [at] = [at for at, each in enumerate(events) if each["type"] == "approval_request"]
    assert events[at]["request"]["access"]["command"] == "touch x"
    assert events[at + 1]["kind"] == "permission/decision"
