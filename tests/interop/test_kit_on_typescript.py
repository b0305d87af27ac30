"""The kit grades a client on the official TypeScript SDK, and a plain agent sees each failure."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.interop.wire import WireChecker

CLIENTS = Path(__file__).with_name("clients")

FAILURES = {
    1: {"init-close-on-version", "elicitation-unadvertised-mode"},
    2: {"session-advertised", "state-earlier-work", "elicitation-unadvertised-mode"},
}
PASSES = {
    1: {"cancel-permission", "cancel-request", "permission-choice", "transport-stderr"},
    2: {"tool-cancel-revoked", "terminal-cancel-kept", "withdrawn-outcome", "replay-accepted"},
}

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def client(node, node_modules):
    return lambda version: [node, CLIENTS / "typescript_sdk.mjs", node_modules, str(version)]


@pytest.fixture
def on_the_wire(client, tmp_path):
    """The messages between the client and the plain agent: the client's, and the agent's."""

    def run(version, situation):
        agent = [sys.executable, CLIENTS / "plain_agent.py", situation, tmp_path / "log"]
        subprocess.run([*client(version), *agent], cwd=tmp_path, check=False, timeout=120)
        lines = [line.split(" ", 1) for line in (tmp_path / "log").read_text().splitlines()]
        return [[json.loads(text) for by, text in lines if by == s] for s in ("client", "agent")]

    return run


@pytest.mark.parametrize("version", [1, 2])
def test_the_kit_reports_these_failures_and_no_other(version, client, tmp_path):
    options = [f"--protocol={version}", "--timeout=200", "--patience=15", "--json", tmp_path / "r"]
    subprocess.run(
        ["nod", "check-client", *options, "--", *client(version), "{agent}"], check=False
    )
    report = json.loads((tmp_path / "r").read_text())
    statuses = {grade["id"]: grade["status"] for grade in report["requirements"]}
    assert "error" not in report
    assert {id_ for id_, status in statuses.items() if status == "fail"} == FAILURES[version]
    assert {statuses[id_] for id_ in PASSES[version]} == {"pass"}


def test_init_close_on_version_is_failed_on_the_wire(on_the_wire):
    sent, received = on_the_wire(1, "wrong-version")
    assert received[0]["result"]["protocolVersion"] == 99
    assert sent[1]["method"] == "session/new"


@pytest.mark.parametrize("version", [1, 2])
def test_elicitation_unadvertised_mode_is_failed_on_the_wire(version, on_the_wire):
    sent, received = on_the_wire(version, "unknown-mode")
    assert received[-1]["params"]["mode"] == "_plain"
    assert sent[-1] == {"jsonrpc": "2.0", "id": "question", "result": {"action": "decline"}}


def test_session_advertised_is_failed_on_the_wire(on_the_wire):
    sent, received = on_the_wire(2, "no-sessions")
    assert received[0]["result"]["capabilities"] == {}
    assert sent[1]["method"] == "session/new"


def test_state_earlier_work_is_failed_on_the_wire(on_the_wire):
    sent, received = on_the_wire(2, "held-prompt")
    states = [each["params"]["update"]["state"] for each in received if "params" in each]
    assert states[-1] == "running"
    assert sent[-1]["method"] == "session/close"


def test_the_scripted_agent_of_version_2_fits_the_official_schema(client, tap, official_v2):
    """Each scenario in which it keeps to the protocol, with all connections in one recording."""
    from nod_conformance.clients.suites import load_suite

    names = [name for name in load_suite(2).scenarios if name != "strain"]
    options = ["--protocol=2", "--timeout=200", "--jobs=2", *(f"--scenario={n}" for n in names)]
    command = [*client(2), *tap.around("{agent}")]
    subprocess.run(["nod", "check-client", *options, "--", *command], check=False)
    WireChecker(official_v2).check(tap.lines(), "agent")
