"""The examples pass both type checkers, in their strict modes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_the_examples_are_typed(checker, node_modules, tmp_path):
    examples = [*ROOT.glob("examples/*.py"), Path(__file__).with_name("typed_sync_agent.py")]
    (config := tmp_path / "pyrightconfig.json").write_text(
        json.dumps({"typeCheckingMode": "strict", "reportUnnecessaryTypeIgnoreComment": True})
    )
    commands = {
        "mypy": [sys.executable, "-m", "mypy", "--strict"],
        "pyright": [node_modules / ".bin/pyright", "-p", config, "--pythonpath", sys.executable],
    }
    done = subprocess.run([*commands[checker], *examples], cwd=ROOT, capture_output=True, text=True)
    assert ROOT / "examples/support.py" in examples
    assert done.returncode == 0, done.stdout
