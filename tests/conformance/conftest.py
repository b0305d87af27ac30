import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.clients.faults import FAULT_PROXY

HERE = Path(__file__).parent
NOD = [sys.executable, "-c", "from nod.cli import main; main()"]


@pytest.fixture
def reference():
    """The reference client's command, without the agent's."""
    return [sys.executable, str(HERE.parents[1] / "examples/reference_client.py")]


@pytest.fixture
def faulty(reference):
    """The command of the reference client with one requirement's fault planted in it."""
    return lambda requirement: [*reference, *FAULT_PROXY, requirement, "{cwd}", "{agent}"]


@pytest.fixture
def nod():
    return NOD


@pytest.fixture
def cli(tmp_path):
    """Runs `nod check-client`. The result also has the JSON report, and its grades by id."""

    def run(*arguments):
        (file := tmp_path / "report.json").unlink(missing_ok=True)
        command = [*NOD, "check-client", "--json", file, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        done.report = json.loads(file.read_text()) if file.exists() else None
        done.grades = {each["id"]: each for each in (done.report or {}).get("requirements", ())}
        return done

    return run
