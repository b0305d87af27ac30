"""nod's MCP client under the MCP project's conformance suite, one scenario to a test."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

MODULES = Path(os.environ["INTEROP_NPM"]) / "node_modules"
RELEASED, NEXT = "@modelcontextprotocol/conformance", "mcp-conformance-next"
CLIENT = shlex.join([sys.executable, str(Path(__file__).with_name("mcp_conformance_client.py"))])
MANUAL = Path(__file__).parents[2] / "docs/mcp.md"
NOT_SUPPORTED = {
    "auth/cross-app-access-complete-flow",
    "auth/enterprise-managed-authorization",
    "json-schema-2020-12-preservation",
    "auth/wif-jwt-bearer",
    "auth/dpop",
    "auth/dpop-nonce",
    "sep-2640-client-no-prefetch",
    "sep-2640-client-verify-digest",
    "sep-2640-client-verify-size",
    "sep-2640-client-verify-frontmatter",
}


def suite(package, *args):
    command = ["node", MODULES / package / "dist/index.js", *args]
    return subprocess.run(command, capture_output=True, text=True)


def scenarios(package):
    return re.findall(r"^ +- (\S+)", suite(package, "list", "--client").stdout, re.MULTILINE)


# The next release adds those of the newest protocol revision.
PACKAGE_OF = dict.fromkeys(scenarios(NEXT), NEXT) | dict.fromkeys(scenarios(RELEASED), RELEASED)


@pytest.mark.parametrize("scenario", sorted(PACKAGE_OF.keys() - NOT_SUPPORTED))
def test_a_client_scenario_passes(scenario, tmp_path):
    options = ["--command", CLIENT, "--scenario", scenario, "--timeout", "120000", "-o", tmp_path]
    done = suite(PACKAGE_OF[scenario], "client", *options)

    assert done.returncode == 0, done.stdout + done.stderr
    [checks] = tmp_path.rglob("checks.json")
    statuses = {each["status"] for each in json.loads(checks.read_text())}
    assert "SUCCESS" in statuses
    assert not statuses & {"FAILURE", "WARNING"}
    [errors] = tmp_path.rglob("stderr.txt")
    assert "Traceback" not in errors.read_text()


def test_the_manual_names_each_scenario_that_is_left_out():
    assert PACKAGE_OF.keys() > NOT_SUPPORTED
    assert {each for each in NOT_SUPPORTED if f"`{each}`" not in MANUAL.read_text()} == set()
