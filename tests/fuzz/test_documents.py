"""Sound documents with a few values damaged: each is used, or refused with a clear error."""

import json
from contextlib import suppress

import pytest

import nod
from nod.config.mcp import configured_servers
from nod.config.mcp.variables import expand
from nod.engine.argument_repair import repair_arguments
from nod.serve.users import Tokens
from nod.tools.mcp.message_repair import repair_message
from nod_codegen.errors import SchemaError
from nod_codegen.package import generate
from nod_protocol.settings import Settings
from tests.codegen import drawing as schemas
from tests.fuzz.drawing import draws, with_values_damaged

MCP_FILE = {
    "inputs": [{"id": "key", "default": "a"}],
    "servers": {
        "editor": {"type": "stdio", "command": "a", "args": [1, "${input:key}"], "env": {"A": 2}},
        "list": {"type": "local", "command": ["a", "b"], "environment": {}, "enabled": True},
        "codex": {"command": "a", "env_vars": ["A"], "tool_timeout_sec": 5, "enabled_tools": ["a"]},
        "named": {"url": "u", "env_http_headers": {"A": "B"}, "bearer_token_env_var": "A"},
        "signed": {"httpUrl": "u", "auth": {"CLIENT_ID": "a", "scope": "a b", "callback_port": 9}},
        "filtered": {"serverUrl": "u", "transport": "sse", "tools": ["*"], "timeout": "30s"},
        "described": {"command": "a", "tools": [{"name": "a"}], "includeTools": ["a"]},
    },
}
KEYWORDS = [
    *("$ref", "$id", "$anchor", "$defs", "$schema", "$dynamicRef", "title", "description", "type"),
    *("enum", "const", "default", "format", "pattern", "items", "required", "properties"),
    *("anyOf", "discriminator", "nullable", "x-kind", "x-version", "examples"),
]
WORDS = ["#", "#/$defs/first", "#/allOf/0", "#/%", "a.json", "x://[", "(", "a/b", "date", '"""\\']


def test_a_damaged_entry_of_an_mcp_file_spoils_no_other(tmp_path):
    refused = 0
    for draw in draws(200):
        document = with_values_damaged(draw, MCP_FILE)
        if isinstance(servers := document.get("servers"), dict):
            servers["sound"] = {"command": "a"}
        (tmp_path / ".mcp.json").write_text(json.dumps(document))
        found, errors = configured_servers(tmp_path, Settings())
        for server in found:
            assert len(server.describe({}).splitlines()) <= 1
            with suppress(nod.SettingsError):
                expand(server.entry, {"A": "b"}, tmp_path)
        if isinstance(servers, dict) and not any("too deeply" in str(each) for each in errors):
            assert "sound" in [each.name for each in found]
        assert all(".mcp.json" in str(each) for each in errors)
        refused += len(errors)
    assert refused > 0


def test_a_damaged_token_file_is_refused_or_admits_only_its_tokens(world):
    agent, path, admitted = world.agent("Hello."), world.root / "tokens.json", 0
    users = {
        name: {"tokens": [name * 8, f"sha256:{name[0] * 64}"], "roots": [name]}
        for name in ("ann", "bob")
    }
    for name in users:
        (world.root / name).mkdir()
    for draw in draws(150):
        path.write_text(json.dumps(document := with_values_damaged(draw, {"users": users})))
        with suppress(nod.SettingsError):
            tokens = Tokens(agent, None, path)
            assert not any(tokens.find(f"Bearer {each}") for each in ("", "1", "None", "a" * 64))
            if user := tokens.find(f"Bearer {'ann' * 8}"):
                assert "ann" * 8 in document["users"][user.name]["tokens"]
                admitted += 1
    assert admitted > 0


def damaged_schema(draw):
    document = schemas.document(draw)
    for holder in (document, *document["allOf"], *document["$defs"].values()):
        if isinstance(holder, dict) and draw.random() < 0.3:
            holder[draw.choice(KEYWORDS)] = draw.choice([*WORDS, *WORDS, *schemas.SCALARS, [], {}])
    return with_values_damaged(draw, document) if draw.random() < 0.4 else document


@pytest.mark.filterwarnings("ignore:The schema of the tool")
def test_a_damaged_schema_makes_a_tool_that_judges_calls_or_is_refused():
    made = 0
    for draw in draws(60):
        schema = damaged_schema(draw) | {"type": "object"}
        try:
            spec = nod.tool(name="a", schema=schema)(lambda **arguments: None).spec
        except TypeError as error:
            assert str(error).startswith("The schema of the tool a")  # noqa: PT017
            continue
        made += 1
        for _ in range(5):
            given = {draw.choice(schemas.KEYS): draw.choice([*schemas.SCALARS, "[1]", {"a": "1"}])}
            with suppress(ValueError):
                spec.arguments.model_validate(repair_arguments(given, spec.parameters))
    assert made > 0


def test_a_damaged_schema_generates_python_or_is_refused_by_its_files_name(tmp_path):
    for draw in draws(12):
        (path := tmp_path / "a.json").write_text(json.dumps(damaged_schema(draw)))
        try:
            files = generate(path, tmp_path / "out").files
        except SchemaError as error:
            assert "a.json" in str(error)  # noqa: PT017
        else:
            for name, text in files.items():
                assert name.suffix != ".py" or compile(text, name, "exec")


def test_a_repaired_list_of_tools_is_json_with_an_object_for_each_schema():
    tool = {"name": "a", "inputSchema": {"properties": {"a": {}}, "required": ["a"]}}
    answer = {"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool, tool | {"outputSchema": {}}]}}
    for draw in draws(200):
        message = json.dumps(with_values_damaged(draw, answer)).encode()
        match json.loads(repair_message(message, json.loads(message))):
            case {"result": {"tools": list(tools)}}:
                kept = [each for each in tools if isinstance(each, dict)]
                assert all(each["inputSchema"]["type"] == "object" for each in kept)
