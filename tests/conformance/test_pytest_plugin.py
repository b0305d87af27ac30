import subprocess
import sys
from pathlib import Path

import pytest

from examples import reference_client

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


def test_a_function_that_raises_shows_its_traceback(check_client):
    with pytest.raises(pytest.fail.Exception, match="ZeroDivisionError"):
        check_client(lambda agent, cwd: 1 / 0, "minimal")


def test_the_plugin_gives_one_test_a_scenario_and_is_light_until_then(tmp_path):
    (tmp_path / "test_mine.py").write_text("def test_client(acp_scenario): pass")
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet"]
    assert "test_client[files]" in subprocess.check_output(command, cwd=tmp_path, text=True)
    code = "import sys, nod_conformance.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "anyio", "nod"} & set(loaded)
