"""Our ACP schemas accept and refuse the same messages as the official one."""

import copy
from dataclasses import replace

import pytest

from nod_protocol.acp import v1, v2
from tests.interop.catalog import Method, read_ours, target
from tests.interop.parity import hint_differences, method_differences, verdict_differences
from tests.interop.samples import Sampler

OURS = {1: read_ours(1), 2: read_ours(2)}
each_version = pytest.mark.parametrize("version", OURS)
each_payload = pytest.mark.parametrize(
    ("version", "title"),
    [(version, title) for version, ours in OURS.items() for title, _ in ours.payloads()],
)


@pytest.fixture
def theirs(version, official, official_v2):
    return {1: official, 2: official_v2}[version]


@pytest.fixture(params=["ours", "official"])
def catalog(request, version, theirs):
    return OURS[version] if request.param == "ours" else theirs


def assert_none(differences):
    report = "\n".join(differences)
    assert not report, report


@each_version
def test_both_have_the_same_methods(version, theirs):
    assert_none(method_differences(OURS[version], theirs))


@each_payload
def test_both_give_the_same_verdicts(version, title, theirs):
    assert_none(verdict_differences(OURS[version], theirs, title))


@each_payload
def test_both_have_the_same_properties_and_leniency(version, title, theirs):
    assert_none(hint_differences(OURS[version], theirs, title))


@each_version
def test_the_generated_models_take_every_valid_official_sample_and_lose_nothing(version, theirs):
    for name, method in {1: v1, 2: v2}[version].METHODS.items():
        shapes = theirs.methods[name]
        parts = [(shapes.params, method.parse_params), (shapes.result, method.parse_result)]
        for shape, parse in (part for part in parts if part[0]):
            accepts = theirs.validator(shape).is_valid
            for sample in Sampler(theirs.definitions).samples(theirs.definitions[shape]):
                if sample.valid and "*" not in sample.path and accepts(sample.value):
                    dumped = parse(sample.value, lenient=False).model_dump(mode="json")
                    assert accepts(dumped), (name, sample)
                    assert is_within(sample.value, dumped), (name, sample, dumped)


def is_within(value, dumped):
    """A dump may add defaults, and leave out a null."""
    if isinstance(value, dict):
        return all(is_within(each, dumped.get(key)) for key, each in value.items())
    if isinstance(value, list):
        return len(value) == len(dumped) and all(map(is_within, value, dumped))
    return value == dumped


def declared(node, definitions):
    """Yield every property name and constant that a schema mentions, however deep."""
    if isinstance(node, list):
        for item in node:
            yield from declared(item, definitions)
    elif isinstance(node, dict):
        if "$ref" in node:
            yield from declared(definitions[target(node)], definitions)
        yield from node.get("properties", {})
        yield from [node["const"]] if "const" in node else node.get("enum", [])
        yield from declared(list(node.get("properties", {}).values()), definitions)
        for keyword in ("allOf", "anyOf", "oneOf", "items", "additionalProperties"):
            yield from declared(node.get(keyword), definitions)


def used(value):
    """Yield every key and scalar in a JSON value."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from used(item)
    else:
        yield value


@each_version
def test_samples_are_valid_when_meant_to_be_and_use_every_property_and_tag(catalog):
    for title, name in catalog.payloads():
        schema, accepts = catalog.definitions[name], catalog.validator(name).is_valid
        samples = list(Sampler(catalog.definitions).samples(schema))
        valid = [sample.value for sample in samples if sample.valid]

        assert [value for value in valid if not accepts(value)] == [], title
        assert set(declared(schema, catalog.definitions)) - set(used(valid)) == set(), title
        assert not all(accepts(sample.value) for sample in samples), title


def change(definition, name, **keywords):
    return lambda definitions: definitions[definition]["properties"][name].update(keywords)


FAULTS = {
    "session/new params.cwd: only ours": lambda d: d["NewSessionRequest"]["required"].remove("cwd"),
    "session/list result.sessions[].title: only ours": (
        lambda d: d["SessionInfo"]["properties"].pop("title")
    ),
    "session/prompt result.stopReason: only the official": lambda d: d["StopReason"]["enum"].pop(),
    "session/prompt params.prompt[]<resource>: only the official": (
        lambda d: d["ContentBlock"]["oneOf"].pop()
    ),
    "session/request_permission params.toolCall.content[]<diff>.oldText: only the official": change(
        "Diff", "oldText", type="string"
    ),
    "initialize params.protocolVersion: only ours": change(
        "InitializeRequest", "protocolVersion", maximum=65536
    ),
    "fs/read_text_file params.line: only ours": change(
        "ReadTextFileRequest", "line", type=["number", "null"]
    ),
    "elicitation/create result<accept>.content: only ours": (
        lambda d: d["OtherElicitationResponse"]["properties"]["action"].pop("not")
    ),
    "terminal/create params.*: only the official": (
        lambda d: d["CreateTerminalRequest"].update(additionalProperties=False)
    ),
    "error.data: missing in ours": lambda d: d["ErrorObject"]["properties"].pop("data"),
    "session/load params.mcpServers: lenient (skip) in ours, lenient (null) officially": change(
        "LoadSessionRequest", "mcpServers", **{"x-lenient": ["skip"]}
    ),
    "initialize result.agentCapabilities.loadSession: lenient (default) with the default true": (
        change("AgentCapabilities", "loadSession", default=True)
    ),
}
V2_FAULTS = {
    "session/prompt params.prompt: only ours": change("PromptRequest", "prompt", minItems=0),
    "session/prompt params.idempotencyKey: only ours": change(
        "PromptRequest", "idempotencyKey", maxLength=256
    ),
    "session/resume params.replayFrom: only the official": (
        lambda d: d["ReplayFrom"]["anyOf"].pop()
    ),
    "elicitation/create params<form>.requestId: only ours": (
        lambda d: d["SessionFormElicitation"].pop("propertyNames")
    ),
    "error.code: only ours": lambda d: d["ErrorObject"].pop("then"),
}


@pytest.mark.parametrize(
    ("version", "expected"), [*((1, it) for it in FAULTS), *((2, it) for it in V2_FAULTS)]
)
def test_a_planted_fault_is_named_by_method_and_path(version, expected, theirs):
    faulty = copy.deepcopy(OURS[version])
    (FAULTS | V2_FAULTS)[expected](faulty.definitions)
    title = next(title for title, _ in faulty.payloads() if expected.startswith(title))

    report = [
        *verdict_differences(faulty, theirs, title),
        *hint_differences(faulty, theirs, title),
    ]

    assert any(line.startswith(expected) for line in report), report


def test_a_missing_or_changed_method_is_named(official):
    methods = OURS[1].methods | {"session/close": Method("client", "CloseSessionRequest")}
    del methods["logout"]

    assert list(method_differences(replace(OURS[1], methods=methods), official)) == [
        "logout: missing in ours, a request to the agent officially",
        "session/close: a notification to the client in ours, a request to the agent officially",
    ]
