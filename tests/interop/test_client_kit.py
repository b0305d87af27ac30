"""The conformance kit finds the known faults of real clients. docs/conformance.md lists them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CLIENTS = Path(__file__).with_name("clients")

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def graded(tmp_path):
    def run(scenarios, *command):
        options = [f"--scenario={name}" for name in scenarios.split()]
        options += ["--timeout=200", "--patience=15", "--json", tmp_path / "report.json"]
        subprocess.run(["nod", "check-client", *options, "--", *command], check=False)
        report = json.loads((tmp_path / "report.json").read_text())
        assert "error" not in report
        return {
            status: {each["id"] for each in report["requirements"] if each["status"] == status}
            for status in ("pass", "fail")
        }

    return run


def test_acpx(graded, acpx):
    command = [acpx, "--agent", "{agent}", "--approve-all", "exec", "hi"]
    found = graded("wrong-version files terminals extensions permissions", *command)
    assert found["fail"] == {"init-close-on-version"}
    assert found["pass"] >= {"fs-read-limit", "terminal-kill", "terminal-truncation-boundary"}
    assert found["pass"] >= {"permission-choice", "terminal-kill-wait"}


def test_the_official_python_sdk(graded, outside_python):
    found = graded("wrong-version strain", outside_python, CLIENTS / "official_sdk.py", "{agent}")
    assert found["fail"] == {"init-close-on-version", "transport-stderr"}


@pytest.mark.parametrize(("habits", "status"), [("avante", "pass"), ("codecompanion", "fail")])
def test_a_write_to_a_real_neovim_buffer(graded, neovim, habits, status):
    job = {"command": ["{agent}"], "habits": habits, "chats": [["hi"]], "setup": ""}
    command = [neovim, "--clean", "--headless", "-n", "-l", CLIENTS / "neovim.lua"]
    found = graded("editor", *command, json.dumps(job | {"button": "Allow"}))
    assert "fs-write-open-file" in found[status]


def test_toad(graded):
    toad = Path(os.environ["INTEROP_TOAD"], "bin/toad")
    command = [sys.executable, CLIENTS / "toad_user.py", toad, "{agent}"]
    found = graded("extensions cancel files terminals", *command)
    assert found["fail"] == {
        "cancel-permission",
        "extension-notification-ignored",
        "fs-read-limit",
        "fs-read-line-ends",
        "fs-read-missing",
        "fs-write-missing-folder",
        "jsonrpc-notification-unanswered",
        "terminal-exit-signal",
        "terminal-kill",
        "terminal-release",
    }
