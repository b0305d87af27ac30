import subprocess
import sys
from pathlib import Path

import pytest

from examples import reference_client, reference_client_v2

PLAIN = Path(__file__).with_name("plain_client.py")


class AcceptsAnyMethod(reference_client.User):
    async def other_request(self, method, params):
        return {}


async def correct(agent, cwd):
    await reference_client.visit([agent], cwd)


def test_an_async_function_is_graded(check_client):
    report = check_client(correct, "files", patience=30)
    assert {each.id: each.status for each in report.requirements}["fs-read"] == "pass"


async def test_a_blocking_function_is_graded_even_from_an_async_test(check_client):
    def blocking(agent, cwd):
        subprocess.run([sys.executable, PLAIN, agent], cwd=cwd, check=False)

    report = check_client(blocking, "extensions", "files", patience=30)
    statuses = {each.id: each.status for each in report.requirements}
    assert (statuses["extension-method-not-found"], statuses["fs-read"]) == (
        "pass",
        "not_applicable",
    )


def test_a_fault_fails_the_test_unless_it_is_expected(check_client, monkeypatch):
    known = {"extension-method-not-found": "Later."}
    with pytest.raises(pytest.fail.Exception, match="STALE extension-method-not-found"):
        check_client(correct, "extensions", expected_failures=known)
    monkeypatch.setattr(reference_client, "User", AcceptsAnyMethod)
    with pytest.raises(pytest.fail.Exception, match=r"(?s)FAIL extension-method-not.*pytest "):
        check_client(correct, "extensions")
    check_client(correct, "extensions", expected_failures=known)


def test_a_baseline_and_strict_fail_the_test(check_client, tmp_path):
    report = check_client(correct, "extensions", seed=5)
    assert report.seed == 5
    (baseline := tmp_path / "baseline.json").write_text(report.model_dump_json())
    check_client(correct, "extensions", baseline=baseline)
    with pytest.raises(pytest.fail.Exception, match="REGRESSED extension-meta-accepted"):
        check_client(correct, "minimal", baseline=baseline)
    with pytest.raises(pytest.fail.Exception, match="not exercised, which --strict fails"):
        check_client(correct, "minimal", strict=True)


def test_a_client_of_version_2_is_graded_and_held_to_a_baseline_of_its_own(check_client, tmp_path):
    def second(agent, cwd):
        return reference_client_v2.visit([agent], cwd)

    report = check_client(second, "withdrawal", protocol=2, patience=30)
    assert {each.id: each.status for each in report.requirements}["withdrawn-outcome"] == "pass"
    (baseline := tmp_path / "baseline.json").write_text(report.model_dump_json())
    with pytest.raises(pytest.fail.Exception, match="REGRESSED withdrawn-outcome"):
        check_client(second, "minimal", protocol=2, baseline=baseline)
    with pytest.raises(ValueError, match="for ACP v2, and this run for v1"):
        check_client(correct, "minimal", baseline=baseline)
    with pytest.raises(pytest.fail.Exception, match="FAIL init-version"):
        check_client(correct, "minimal", protocol=2)


def test_a_function_that_raises_shows_its_traceback(check_client):
    with pytest.raises(pytest.fail.Exception, match="ZeroDivisionError"):
        check_client(lambda agent, cwd: 1 / 0, "minimal")


def test_the_plugin_gives_one_test_a_scenario_and_is_light_until_then(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "def test_client(acp_scenario): pass\ndef test_second(acp_v2_scenario): pass"
    )
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet"]
    names = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "test_client[files]" in names
    assert "test_second[withdrawal]" in names
    assert "test_second[files]" not in names
    code = "import sys, nod_conformance.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "anyio", "nod"} & set(loaded)
