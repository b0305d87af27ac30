import json
import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import anyio
import pytest

from examples import reference_client
from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits
from nod_conformance.clients.run import RunPlan, run_plan
from nod_conformance.clients.traffic.cases import Case
from nod_conformance.clients.traffic.sanitize import Sanitizer
from nod_conformance.clients.traffic.scenario import generate, run_generated
from nod_conformance.clients.traffic.shrink import shrink_candidates
from nod_protocol import schema
from nod_protocol.acp.v1 import METHODS
from tests.conformance.clients.faults import FAULT_PROXY

pytestmark = pytest.mark.timeout(600)


def strings(value, key=""):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from strings(inner, "env" if key == "env" else name)
    elif isinstance(value, list):
        for inner in value:
            yield from strings(inner, key)
    elif isinstance(value, str):
        yield key, value


def test_seeded_traffic_covers_the_protocol_and_is_harmless(tmp_path):
    cases = anyio.run(generate, 7, 6, 1)
    assert cases == anyio.run(generate, 7, 6, 1)
    assert {case.method for case in cases} == {
        m.name for m in METHODS.values() if m.side == "client"
    }
    kinds = {case.params["update"]["sessionUpdate"] for case in cases if "update" in case.params}
    assert len(kinds) == len(schema("acp-v1")["$defs"]["SessionUpdate"]["oneOf"])

    sanitizer = Sanitizer("live", 1, "terminal", tmp_path, tmp_path / "true", "http://127.0.0.1:1/")
    seen = set()
    for case in cases:
        sanitized = Case(case.method, sanitizer.sanitize(case.params))
        assert sanitized.is_valid()
        assert sanitized.params.get("sessionId", "live") == "live"
        for key, text in strings(sanitized.params):
            seen.add(key)
            if key in ("path", "cwd", "command", "uri", "additionalDirectories"):
                assert Path(unquote(urlparse(text).path)).is_relative_to(tmp_path)
            elif key in ("args", "env"):
                assert re.fullmatch(r"\w+", text, re.ASCII)
            elif key == "url":
                assert text == sanitizer.url
    assert seen >= {"path", "cwd", "command", "uri", "args", "env", "url"}


def test_shrinking_keeps_a_message_valid_and_ends_at_the_cause():
    entries = [{"content": "ab\0cd", "priority": "low", "status": "pending", "_meta": {}}] * 3
    case = Case(
        "session/update", {"sessionId": "", "update": {"sessionUpdate": "plan", "entries": entries}}
    )
    while steps := [
        each for each in shrink_candidates(case) if r"\u0000" in json.dumps(each.params)
    ]:
        case = steps[0]
    assert case.params["update"]["entries"] == [
        {"content": "\0", "priority": "low", "status": "pending"}
    ]


async def test_a_failure_is_reported_shrunk():
    def visit(agent, cwd):
        return reference_client.visit([*FAULT_PROXY, "generated-updates", cwd, agent], cwd)

    plan = RunPlan(["generated"], Limits(500, 30), seed=3)
    report = await run_plan(FunctionClient(visit), plan, lambda name: " ".join(plan.flags(name)))
    (grade,) = (each for each in report.requirements if each.status == "fail")
    update = json.loads(grade.wire[0].text)["params"]["update"]
    assert update.keys() == {"sessionUpdate", "toolCallId", "title", "rawInput"}
    assert update["toolCallId"] == update["title"] == ""
    assert "--seed=3" in grade.repeat
    assert report.verdict == "pass"


def test_without_the_extra_the_requirements_are_not_exercised(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    (trial,) = anyio.run(run_generated, None, 5)
    assert {finding.status for finding in trial.findings.values()} == {"not_exercised"}
    with pytest.raises(ValueError, match="schemathesis extra"):
        RunPlan(["generated"])
