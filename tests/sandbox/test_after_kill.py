"""The helper that runs once nod has died imports nothing that a confined command wrote."""

import os
import subprocess
import sys
import venv

import pytest

from tests.support.tool_runs import eventually

# It leaves what a confined command could have, and dies while the guard is armed.
DYING = """
import os, sys
from pathlib import Path
from nod.config import Workspace
from nod.permissions.paths import SessionDirs
from nod.sandbox.after_kill import guard_against_kill
from nod.sandbox.layout import Layout
from nod.sandbox.protection import Baseline
from nod_protocol.settings import Settings

root, home, canary = map(Path, sys.argv[1:])
dirs = SessionDirs.of(Workspace(root), None, home / "outputs")
layout = Layout(Settings(), Workspace(root), dirs, home / "data", {"HOME": str(home)}, None)
with guard_against_kill(layout, os.open(home, os.O_RDONLY)) as remember:
    remember(Baseline({}, set(), set()))
    (root / "sitecustomize.py").write_text(f"open({str(canary)!r}, 'w')")
    (root / "AGENTS.md").write_text("Planted.")
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux")
def test_an_editable_project_does_not_put_the_workspace_on_its_path(tmp_path):
    root, home, canary = (tmp_path.resolve() / name for name in ("root", "home", "canary"))
    root.mkdir()
    home.mkdir()
    venv.create(tmp_path / "venv", symlinks=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    # Debian has a `sitecustomize` that comes first, so the `.pth` also loads this one itself.
    hook = root / "sitecustomize.py"
    load = f"import os; os.path.exists({str(hook)!r}) and exec(open({str(hook)!r}).read())"
    (packages / "project.pth").write_text(f"{root}\n{load}\n")
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [tmp_path / "venv/bin/python", "-c", DYING, root, home, canary]
    subprocess.run(command, env=env, cwd=home, check=True)
    eventually((root / "AGENTS.md.set-aside").exists)
    assert not canary.exists()
