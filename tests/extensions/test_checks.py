"""`check_tool` and `check_methods` pass sound code, and find each planted fault."""

import dataclasses
import sys

import anyio
import pytest
from pydantic import BaseModel

import nod
from nod.testing import ScriptedModel, check_methods, check_tool
from nod_protocol import RpcError
from tests.codegen.samples import DRAFT_7, TEXT, WHOLE, shape

pytestmark = pytest.mark.usefixtures("world")

SPLIT = shape(
    {"people": WHOLE | {"minimum": 0}, "note": TEXT}, "people", additionalProperties=False
)


async def fault(check):
    with pytest.raises(AssertionError) as raised:
        await check
    return raised.value


async def test_a_sound_tool_gets_valid_input_only_and_the_same_for_a_seed():
    async def inputs(seed):
        @nod.tool(sensitive=True)
        def split(people: int, note: str = "") -> int:
            seen.append((people, note))
            if people <= 0:
                raise nod.ToolError("Nobody is there.")
            return 100 // people

        seen = []
        checked = await check_tool(split, seed=seed)
        assert len(seen) == checked.valid > checked.succeeded > 0
        assert checked.invalid > 5
        return seen

    assert await inputs(1) == await inputs(1) != await inputs(2)


async def test_references_and_older_drafts_are_drawn_from():
    node = shape({"size": {"$ref": "#/definitions/Size"}, "next": {"$ref": "#"}}, "size")
    schema = node | {"$schema": DRAFT_7, "definitions": {"Size": {"enum": [3, 5]}}}
    seen = []

    @nod.tool(schema=schema)
    def walk(**arguments):
        seen.append(arguments)

    await check_tool(walk)
    assert {each["size"] for each in seen} == {3, 5}
    assert any("next" in each for each in seen)


async def test_a_crash_is_shown_with_its_input_and_its_traceback():
    @nod.tool(schema=SPLIT)
    def split(people, note=""):
        return 100 // people

    error = await fault(check_tool(split, seed=7))
    assert str(error).startswith("split raised ZeroDivisionError: ")
    assert str(error).splitlines()[1:] == ['Valid input: {"people": 0}', "Seed: 7"]
    assert isinstance(error.__cause__, ZeroDivisionError)


def wrong_result(people: int) -> int:
    return "none" if people == 0 else people


async def hang(people: int) -> None:
    await anyio.sleep_forever()


def refuse(people: int) -> None:
    raise nod.ToolError("No such table.")


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (wrong_result, {}, "gave a result that cannot be used: INVALID_TOOL_OUTPUT"),
        (hang, {"timeout": 1}, "did not answer within 1 s"),
        (refuse, {}, "the last with: No such table.\nGive `values`"),
        (wrong_result, {"values": {"people": "x"}}, "No valid input for wrong_result"),
    ],
)
async def test_a_fault_in_a_tool_is_found(function, options, words):
    assert words in str(await fault(check_tool(nod.tool(function), **options)))


class Lax(BaseModel):
    pass


class Narrow(BaseModel):
    people: int
    note: str


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Lax, "ran on input that its schema refuses\nInvalid input: "),
        (Narrow, "did not run on input that its schema accepts: INVALID_ARGS"),
    ],
)
async def test_a_model_that_disagrees_with_the_schema_is_found(model, words):
    class Split(nod.Tool):
        spec = dataclasses.replace(nod.tool(refuse).spec, parameters=SPLIT, arguments=model)

        async def run(self, arguments, call):
            return None

    assert words in str(await fault(check_tool(Split())))


async def test_values_replace_what_is_drawn_and_a_misspelt_one_runs_nothing():
    seen = set()

    @nod.tool
    def stock(item: str, count: int) -> None:
        seen.add(item)

    with pytest.raises(ValueError, match="the property 'itme'"):
        await check_tool(stock, values={"itme": "bolts"})
    assert seen == set()
    await check_tool(stock, values={"item": "bolts"})
    assert seen == {"bolts"}


async def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "schemathesis", None)
    with pytest.raises(nod.NodError, match=r"pip install '.\[schemathesis\]'"):
        await check_tool(nod.tool(refuse))


@pytest.mark.parametrize("protocol", [1, 2])
async def test_every_method_of_both_sides_is_checked(handlers, protocol):
    desk, screen = handlers.Desk(), handlers.Screen()
    model = ScriptedModel(["Steered."] * 10)
    checked = await check_methods(desk, screen, examples=10, model=model, protocol=protocol)
    assert list(checked) == [
        *("_shop/order", "_shop/log", "_shop/logged", "_shop.example/find", "_session/steering"),
        *("_shop/ping", "_shop/confirm", "_shop/shipped", "_shop/ping (client)"),
    ]
    assert all(each.succeeded == each.valid > 0 < each.invalid for each in checked.values())
    assert len([each for each in desk.lines if each != "pong"]) == checked["_shop/log"].valid
    assert "order" not in vars(desk)


async def crash_when_empty(self, params):
    params.text[0]


async def answer_wrongly(self, params):
    return "yes"


async def never_answer(self, params):
    await anyio.sleep_forever()


async def always_refuse(self, params):
    raise RpcError(4001, "No.")


@pytest.mark.parametrize(
    ("name", "handler", "words"),
    [
        ("log", crash_when_empty, "_shop/shipped raised IndexError"),
        ("confirm", crash_when_empty, "_shop/confirm raised IndexError"),
        ("confirm", answer_wrongly, "The answer to _shop/confirm is not valid"),
        ("log", never_answer, "_shop/shipped did not answer"),
        ("confirm", always_refuse, "_shop/confirm refused all"),
    ],
)
async def test_a_fault_in_a_clients_handler_is_found(handlers, name, handler, words):
    faulty = type("Faulty", (handlers.Screen,), {name: handler})
    options = {"timeout": 2} if handler is never_answer else {}
    assert words in str(await fault(check_methods(faulty(), examples=5, **options)))


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("crash", "_shop/order raised KeyError"),
        ("invalid result", "codes: Items should be unique"),
        ("invalid call", "raised InvalidCall: Invalid params for _shop/shipped"),
    ],
)
async def test_a_fault_in_an_agents_handler_is_found(handlers, item, words):
    check = check_methods(handlers.Desk(), examples=5, values={"item": item})
    assert words in str(await fault(check))


async def test_there_must_be_something_to_check(handlers):
    with pytest.raises(ValueError, match="no method to check"):
        await check_methods()
    with pytest.raises(TypeError, match="not classes"):
        await check_methods(handlers.Desk)
    with pytest.raises(TypeError, match="is no tool"):
        await check_tool(refuse)
