"""A tool runs on all that its schema accepts, and on nothing else, generated or not."""

import subprocess
import sys
from dataclasses import replace

import pytest

import nod
from nod_protocol.tools.files import ReadArguments, ReadTool
from tests.codegen.samples import (
    DRAFT_7,
    TEXT,
    WHOLE,
    implemented,
    ref,
    shape,
    stubs,
    tool,
)
from tests.support.world import call

NODE = shape({"n": WHOLE, "children": {"type": "array", "items": ref("Node")}})
RULES = {
    "not": (shape({"user": TEXT | {"not": {"const": "root"}}}), {"user": "ann"}, {"user": "root"}),
    "unique": (
        shape({"ids": {"type": "array", "items": WHOLE, "uniqueItems": True}}),
        {"ids": [1, 2]},
        {"ids": [1, 1]},
    ),
    "if": (
        shape({"by": TEXT, "card": TEXT})
        | {"if": {"properties": {"by": {"const": "card"}}}, "then": {"required": ["card"]}},
        {"by": "cash"},
        {"by": "card"},
    ),
    "dependent": (
        shape({"a": WHOLE, "b": WHOLE}, dependentRequired={"a": ["b"]}),
        {"a": 1, "b": 2},
        {"a": 1},
    ),
    "draft-7": (
        shape({"a": WHOLE, "b": WHOLE}, dependencies={"a": ["b"]})
        | {"$schema": DRAFT_7.replace("http", "https")},
        {"a": 1, "b": 2},
        {"a": 1},
    ),
    "unnamed-draft-7": (
        shape({"pair": {"type": "array", "items": [TEXT, WHOLE]}}),
        {"pair": ["a", 1]},
        {"pair": [1, 1]},
    ),
    "one-of": (
        shape({"a": WHOLE, "b": WHOLE}, oneOf=[{"required": ["a"]}, {"required": ["b"]}]),
        {"b": 2},
        {"a": 1, "b": 2},
    ),
    "patterns": (
        {"type": "object", "patternProperties": {"^x-": WHOLE}, "additionalProperties": False},
        {"x-a": 1},
        {"y": 1},
    ),
    "email": (shape({"to": TEXT | {"format": "email"}}), {"to": "a@b.example"}, {"to": "ab"}),
    "uri": (shape({"at": TEXT | {"format": "uri"}}), {"at": "https://b.example"}, {"at": "a b"}),
    "day": (shape({"on": TEXT | {"format": "date"}}), {"on": "2030-01-02"}, {"on": "2030-02-30"}),
    "seconds": (
        shape({"at": TEXT | {"format": "date-time"}}),
        {"at": "2030-01-02T03:04:05Z"},
        {"at": "1700000000"},
    ),
    "recursive": (
        ref("Node") | {"$defs": {"Node": NODE}},
        {"children": [{"children": [{"n": 1}]}]},
        {"children": [{"children": [{"n": 1.5}]}]},
    ),
}


@pytest.fixture(scope="module")
def generated(load):
    return stubs(load({f"{name}.json": tool(name, rule[0]) for name, rule in RULES.items()}))


async def results(world, tools, *calls):
    async with world.agent(list(calls), "Done", tools=tools, preset=nod.Preset(only=[])) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
    return [(each.get("code"), each["text"]) for each in world.results(session.id)]


@pytest.mark.parametrize("is_generated", [True, False], ids=["generated", "schema="])
@pytest.mark.parametrize("name", RULES)
async def test_the_schema_decides_whether_a_tool_runs(world, generated, name, is_generated):
    (schema, good, bad), ran = RULES[name], []
    if is_generated:
        own = implemented(
            generated[name], lambda it: ran.append(it.model_dump(mode="json", exclude_unset=True))
        )
    else:
        own = nod.tool(name=name, schema=schema)(lambda **arguments: ran.append(arguments))
    refused, accepted = await results(world, [own], call(name, **bad), call(name, **good))
    assert (refused[0], accepted, ran) == ("INVALID_ARGS", (None, "null"), [good])


@pytest.mark.parametrize(
    ("schema", "good", "text", "bad"),
    [
        ({"type": "number", "minimum": 0}, 2.5, "2.5", -1),
        (TEXT, "plain", "plain", 1),
        ({"type": "array", "uniqueItems": True}, [1, "a"], '[1,"a"]', [1, 1]),
        (shape({"n": WHOLE}) | {"type": ["object", "null"]}, None, "null", 1),
        (shape({"n": WHOLE | {"not": {"const": 13}}}), {"n": 1}, '{"n":1}', {"n": 13}),
    ],
)
async def test_a_result_is_any_json_that_its_schema_accepts(world, load, schema, good, text, bad):
    stub, values = load({"get.json": tool("get", True, schema)}).GetTool, iter([good, bad])
    own = implemented(stub, lambda _: next(values))
    first, second = await results(world, [own], call("get"), call("get"))
    assert (first, second[0]) == ((None, text), "INVALID_TOOL_OUTPUT")


NAMES = ["get-sum", "get_sum", "getSum", "admin.users/list", "2fa", "class"]
LISTED = [
    {
        "name": name,
        "description": "Adds two numbers. Both are whole.",
        "inputSchema": {"$schema": DRAFT_7, **shape({"a": WHOLE, "b": {"$ref": "#/properties/a"}})},
        "annotations": {"readOnlyHint": True},
    }
    for name in NAMES
]


@pytest.mark.parametrize(
    "saved", [LISTED, {"tools": LISTED}, {"jsonrpc": "2.0", "id": 1, "result": {"tools": LISTED}}]
)
def test_an_mcp_tool_list_gives_a_stub_for_each_name(load, saved):
    package = load({"server.json": saved})
    assert sorted(stubs(package)) == sorted(NAMES)
    assert all(stub.spec.sensitive for stub in stubs(package).values())
    assert package.GetSumTool.__doc__ == "Adds two numbers."
    [warning] = package.warnings
    assert "/3/name: Some providers refuse" in warning


async def test_a_listed_tool_runs_once_it_is_allowed(world, load):
    world.settings(permissions={"allow": ["get-sum"]})
    found = stubs(load({"server.json": {"tools": LISTED}}))
    tools = [implemented(each, lambda it: it.a + it.b) for each in found.values()]
    allowed, denied = await results(world, tools, call("get-sum", a=1, b=2), call("2fa", a=1, b=2))
    assert (allowed, denied[0]) == ((None, "3"), "PERMISSION_DENIED")


async def test_a_function_gets_the_arguments_that_it_names(world):
    properties = {"city": TEXT, "days": WHOLE | {"default": 3}, "unit": TEXT, "note": TEXT}

    @nod.tool(schema=shape(properties, "city", description="The forecast."))
    async def weather(city, days, note, here: nod.Call, unit="C"):
        return [city, days, note, unit, bool(here.id)]

    [result] = await results(world, [weather], call("weather", city="Oslo", other=1))
    assert result == (None, '["Oslo",3,null,"C",true]')
    assert weather.spec.description == "The forecast."


def test_one_function_can_stand_behind_tools_of_other_descriptions():
    def forward(**arguments):
        """Pass a call on."""

    own = nod.tool(name="sky", description="The sky today.", schema=shape({}))(forward)
    assert own.spec.description == "The sky today."


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (shape({"a": {"type": "text"}}), 't#/properties/a/type: "text" is not allowed'),
        (shape({"a": TEXT}) | {"$schema": "draft-99"}, "t#/$schema: This names no known draft"),
        ({"type": "array"}, "must be of an object"),
        (shape({"a": {"$ref": "https://schemas.example/a"}}), "nothing is fetched"),
        (shape({"a": ref("Gone")}), "t#/properties/a/$ref: There is no schema at #/$defs/Gone"),
        (shape({"a": {"$ref": "nod:record#/$defs/FileChange"}}), "nothing is fetched"),
        (shape({"a": ref("A")}) | {"$defs": {"A": ref("A")}}, "Validation would never end"),
        (shape({"a": {"enum": {1, 2}}}), "It is not JSON"),
        (ref("List") | {"$defs": {"List": {"type": "array"}}}, "must be of an object"),
        (ref("B") | {"$defs": {"B": shape({"a": TEXT, "b": TEXT})}}, "has 'b'"),
        (
            shape({"a": TEXT | {"pattern": "("}}),
            "t#/properties/a/pattern: This pattern cannot be read",
        ),
        (shape({"a": TEXT, "b": TEXT}), "has 'b'. Give the function that parameter"),
        (shape({}), "lacks 'a'"),
    ],
)
def test_a_schema_that_cannot_work_is_refused_where_the_tool_is_defined(schema, words):
    with pytest.raises(TypeError) as raised:
        nod.tool(name="t", schema=schema)(lambda a: None)
    assert words in str(raised.value)


async def test_a_function_gets_the_defaults_of_a_schema_that_is_a_reference(world):
    schema = ref("Stay") | {"$defs": {"Stay": shape({"nights": WHOLE | {"default": 3}})}}
    own = nod.tool(name="book", schema=schema)(lambda nights: nights)
    assert await results(world, [own], call("book")) == [(None, "3")]


def test_the_spec_of_a_built_in_tool_can_be_copied_with_a_change():
    spec = replace(ReadTool.spec, description="Mine")
    assert (spec.name, spec.description, spec.arguments) == ("read", "Mine", ReadArguments)


def test_a_raw_schema_is_offered_as_it_was_written():
    schema = shape({"a": TEXT}) | {"$schema": DRAFT_7.removesuffix("#")}
    assert nod.tool(name="t", schema=schema)(lambda a: None).spec.parameters == schema


def test_a_likely_mistake_in_a_raw_schema_is_a_warning_where_the_tool_is_defined():
    with pytest.warns(UserWarning, match="Did you mean `maxLength`") as warned:
        nod.tool(name="t", schema=shape({"a": TEXT | {"maxLenght": 1}}))(lambda a: None)
    assert [each.filename for each in warned] == [__file__]


WITHOUT_THE_EXTRA = """
import sys
sys.modules["datamodel_code_generator"] = sys.modules["ruff"] = None
import nod
nod.tool(name="t", schema={"properties": {"a": {}}})(lambda a: None)
"""


def test_a_raw_schema_needs_no_extra():
    subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], check=True)


def test_a_listed_tool_may_have_null_for_a_keyword(load):
    schema = {
        "type": "object",
        "properties": {"a": {"const": None, "enum": None}},
        "required": None,
    }
    package = load({"server.json": [{"name": "go", "inputSchema": schema, "outputSchema": None}]})
    assert package.GoTool.spec.parameters == {
        "type": "object",
        "properties": {"a": {"const": None}},
    }


async def test_a_tool_can_pass_on_the_json_that_it_was_given(world, load):
    schema = shape({"at": TEXT | {"format": "date-time"}, "n": WHOLE})
    given = {"at": "2030-01-02T03:04:05.0+00:00", "unnamed": True}

    class Proxy(load({"t.json": tool("t", schema)}).TTool):
        async def run(self, arguments, call):
            return call.arguments == given | {"n": 2}

    assert await results(world, [Proxy()], call("t", **given, n="2")) == [(None, "true")]
