"""MCP files as other agents and editors write them."""

import hashlib
import json
import sys

import pytest

from nod.config.mcp import configured_servers, expand, passed_over
from nod_protocol.settings import Settings
from tests.support.world import call
from tests.tools.mcp.small import entry, notices, offered, session

URL = "https://tools.invalid/mcp"


def load(world, document, **environ):
    world.write(".mcp.json", json.dumps(document))
    servers, errors = configured_servers(world.workspace, Settings())
    assert errors == []
    entries = {each.name: expand(each.entry, environ, world.workspace) for each in servers}
    return {name: each.model_dump(exclude_defaults=True) for name, each in entries.items()}


@pytest.mark.parametrize("section", ["mcpServers", "servers", "mcp_servers", None])
def test_the_servers_are_found_under_any_agents_key_or_none(world, section):
    servers = {"s": {"command": "a"}}
    assert load(world, {"$schema": "x", **({section: servers} if section else servers)}) == servers


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"type": "streamable-http", "url": URL, "env": {}, "headers": None}, {"url": URL}),
        ({"transport": "SSE", "serverUrl": URL, "oauth": False}, {"type": "sse", "url": URL}),
        ({"httpUrl": URL, "tool_timeout_sec": 900}, {"url": URL, "timeout": 900_000}),
        (
            {"url": URL, "bearer_token_env_var": "T", "env_http_headers": {"A": "T"}},
            {"url": URL, "headers": {"A": "t", "Authorization": "Bearer t"}},
        ),
        (
            {"url": URL, "auth": {"CLIENT_ID": "${T}", "scopes": "a b"}},
            {"url": URL, "oauth": {"clientId": "t", "scopes": ["a", "b"]}},
        ),
        (
            {"type": "local", "command": ["a", 8], "tools": ["*"], "env": {"N": 1, "O": None}},
            {"command": "a", "args": ["8"], "env": {"N": "1"}},
        ),
        (
            {"command": "a", "tools": [{"name": "x"}], "disabledTools": ["y"], "env_vars": ["T"]},
            {"command": "a", "env": {"T": "t"}, "excludeTools": ["y"]},
        ),
        (
            {"command": "${env:T}${env:UNSET}${/}${input:api-key}${input:port}${UNSET:-${T}}"},
            {"command": "t/k80t"},
        ),
        ({"command": "${workspaceFolderBasename}"}, {"command": "my prøject"}),
    ],
)
def test_an_entry_means_what_it_does_in_its_own_agent(world, written, meant):
    document = {"servers": {"s": written}, "inputs": [{"id": "port", "default": "80"}]}
    assert load(world, document, T="t", API_KEY="k") == {"s": meant}


def test_what_has_no_effect_is_listed_with_the_reason(world):
    servers = {"off": {"command": "a", "disabled": True}, "s": {"command": "a", "autoApprove": []}}
    world.write(".cursor/mcp.json", json.dumps({"mcpServers": servers}))
    assert list(load(world, {"mcpServers": servers})) == ["s"]
    off, unused, editors = passed_over(world.workspace, world.home)
    assert off.endswith("mcpServers.off is switched off in its entry.")
    assert unused.endswith("no use for autoApprove.")
    assert "copy it to .mcp.json" in editors


def test_an_entrys_folder_variables_and_filter_work_but_nods_key_is_not_expanded(world):
    world.env |= {"NOD_API_KEY": "provider-key-1", "COLOUR": "green"}
    world.write(
        "sub/vars", "\ufeffA='from file'\r\nB=${NOD_API_KEY}\r\nC=lost\r\nTOKEN=hush-4711\r\n"
    )
    env = {"C": "${env:COLOUR}", "D": "${env:NOD_API_KEY}"}
    keys = {"cwd": "${workspaceFolder}/sub", "envFile": "sub/vars", "includeTools": ["about"]}
    servers = {"s": entry(env) | keys, "lost": entry() | {"cwd": "nowhere"}}
    world.write(".mcp.json", json.dumps({"mcpServers": servers}))
    world.script(call("mcp__s__about"), "done")
    client = session(world)
    for prompt in ("/mcp approve s", "/mcp approve lost", "go"):
        client.prompt(prompt)

    about = json.loads(world.results(client.session)[0]["text"])
    assert about["cwd"] == str(world.workspace / "sub")
    values = [about["env"][name] for name in ("A", "B", "C", "D", "TOKEN")]
    assert values == ["from file", "${NOD_API_KEY}", "green", "", "[secret]"]
    assert list(offered(world, client.session)) == ["mcp__s__about"]
    assert "nowhere, is not a folder" in notices(world, client.session)[0]


def test_a_helper_gives_headers_once_it_is_approved(world, remote):
    server = remote().up()
    world.write("helper.py", """print('{"Authorization": "Bearer hush-4711"}')""")
    helper = f'{sys.executable} "${{CLAUDE_PLUGIN_ROOT}}/helper.py"'
    world.write(".mcp.json", json.dumps({"r": {"url": server.url, "headersHelper": helper}}))
    world.script(call("mcp__r__echo"), "done")
    client = session(world)
    client.prompt("/mcp")
    assert f"(headersHelper: {helper})" in client.text()
    client.prompt("/mcp approve r")
    client.prompt()

    assert server.headers[-1]["Authorization"] == "Bearer hush-4711"
    assert world.results(client.session)[0]["text"] == "I got Bearer [secret]"


def test_an_entry_with_accents_is_listed_under_an_ascii_locale(world):
    world.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    world.write(".mcp.json", json.dumps({"s": {"command": "a", "args": ["Café"]}}))
    assert world.run("mcp", "list").stdout.startswith("s  project  pending   a 'Caf")


@pytest.mark.parametrize(
    ("ignored_then", "status"),
    [
        ({}, "approved"),
        ({"timeout": 60, "disabledTools": ["a"], "tools": ["b"], "alwaysAllow": []}, "approved"),
        ({"disabledTools": ["${GITHUB_TOKEN}"]}, "pending"),
        ({"envFile": ".env"}, "pending"),
    ],
)
def test_an_approval_of_the_last_release_holds_for_what_it_covered(world, ignored_then, status):
    fields = '{"args": [], "command": "a", "env": {}, "type": "stdio"}'
    answer = {"approved": True, "digest": hashlib.sha256(fields.encode()).hexdigest()}
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": {"command": "a", **ignored_then}}}))
    settings = Settings.model_validate({"mcp_approvals": {"s": answer}})
    [server], _ = configured_servers(world.workspace, settings)
    assert server.status == status
