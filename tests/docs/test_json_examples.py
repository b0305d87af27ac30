"""The settings, MCP and token files that the manual shows are ones that nod reads."""

import json

import pytest

from nod.config.files import validate
from nod.config.mcp.files import read_servers
from nod.config.rules import Rule
from nod_protocol.settings import Settings, TokenFile
from tests.docs.pages import WRITTEN, blocks, name

# A key of each example that is no file of nod's, or that another test uses.
OTHER_KEYS = {"agent_servers", "command", "agentCapabilities", "seq", "format", "type"}
SCHEMA_KEYS = {"x-tool", "x-kind", "methods"}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{name(page)}-{number}")
        for page in WRITTEN
        for number, text in enumerate(blocks(page, "json"), start=1)
    ],
)
def test_a_json_block_is_valid(text, tmp_path):
    document = json.loads(text)
    if "mcpServers" in document:
        (tmp_path / "mcp.json").write_text(text)
        found = read_servers(tmp_path / "mcp.json")
        assert (found.errors, found.passed_over) == ([], [])
        assert found.entries.keys() == document["mcpServers"].keys()
    elif "users" in document:
        validate(document, TokenFile, source="the manual")
    elif not document.keys() & (OTHER_KEYS | SCHEMA_KEYS):
        for layer in [document, *document.get("workspaces", {}).values()]:
            validate(layer, Settings, source="the manual")
            for rules in layer.get("permissions", {}).values():
                for rule in rules:
                    Rule.parse(rule)
