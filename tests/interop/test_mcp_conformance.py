"""nod's MCP client under the MCP project's conformance suite, one scenario to a test.

Starting Node and Python costs far more than a scenario, so nod runs in the process of the tests.
"""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.interop.mcp_conformance_client import play
from tests.support.client import PATIENCE
from tests.tools.mcp.small import eventually

MODULES = Path(os.environ["INTEROP_NPM"]) / "node_modules"
RELEASED, NEXT = "@modelcontextprotocol/conformance", "mcp-conformance-next"
RELAY = Path(__file__).with_name("mcp_conformance_relay.py")
MANUAL = Path(__file__).parents[2] / "docs/mcp.md"
NOT_SUPPORTED = {
    "auth/cross-app-access-complete-flow",
    "auth/enterprise-managed-authorization",
    "auth/wif-jwt-bearer",
    "auth/dpop",
    "auth/dpop-nonce",
    "sep-2640-client-no-prefetch",
    "sep-2640-client-verify-digest",
    "sep-2640-client-verify-size",
    "sep-2640-client-verify-frontmatter",
}


def command(package, *args):
    return ["node", MODULES / package / "dist/index.js", *args]


def scenarios(package):
    listed = subprocess.check_output(command(package, "list", "--client"), text=True)
    return re.findall(r"^ +- (\S+)", listed, re.MULTILINE)


SCENARIOS = {package: scenarios(package) for package in (RELEASED, NEXT)}


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    """Each suite starts all of its scenarios once. One is judged when its relay is let go."""
    found = {}
    with ExitStack() as stack:
        for package, names in SCENARIOS.items():
            results = tmp_path_factory.mktemp("conformance")
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=128))
            listener.settimeout(PATIENCE)
            relay = shlex.join([sys.executable, "-S", str(RELAY), str(listener.getsockname()[1])])
            options = ["--suite", "all", "--command", relay, "--timeout", "3600000", "-o", results]
            suite = subprocess.Popen(command(package, "client", *options))
            stack.callback(stack.enter_context(suite).kill)
            for _ in names:
                held = stack.enter_context(listener.accept()[0])
                with held.makefile() as message:
                    scenario, url, context = json.load(message)
                found[package, scenario] = url, context, held, results
        yield found


@pytest.mark.parametrize(
    ("package", "scenario"),
    [
        (key, name)
        for key, names in SCENARIOS.items()
        for name in names
        if name not in NOT_SUPPORTED
    ],
)
async def test_a_client_scenario_passes(waiting, package, scenario, tmp_path, caplog):
    url, context, relay, results = waiting[package, scenario]
    with relay:
        await play(tmp_path, scenario, url, context)

    [folder] = results.glob(f"{scenario}-????-??-??T*")
    eventually((folder / "stderr.txt").exists)  # It is written last.
    checks = json.loads((folder / "checks.json").read_text())
    assert [each for each in checks if each["status"] in ("FAILURE", "WARNING")] == []
    assert any(each["status"] == "SUCCESS" for each in checks)
    assert not any(each.exc_info for each in caplog.records)


def test_the_manual_names_each_scenario_that_is_left_out():
    assert {*SCENARIOS[RELEASED], *SCENARIOS[NEXT]} > NOT_SUPPORTED
    assert {each for each in NOT_SUPPORTED if f"`{each}`" not in MANUAL.read_text()} == set()
