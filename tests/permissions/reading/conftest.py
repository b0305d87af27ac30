"""A repository in which everything that `read` could not read unasked holds a canary."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SETUP = r"""
git config --global user.name A; git config --global user.email a@a.test
git init -q --template= -b main .; mkdir src docs private odd
printf 'one\ntwo\n' > README.md; echo 'x = 1' > src/app.py; echo guide > docs/guide.md
echo '{"a": [1]}' > data.json; echo TOKEN=CANARY-1 > .env
printf -- '-----BEGIN OPENSSH PRIVATE KEY-----\nCANARY\n' > deploy
git add -A; git commit -qm First
git tag blob "$(git rev-parse HEAD:.env)"; git tag tree 'HEAD^{tree}'
git rm -q deploy; git commit -qm 'Drop the key'
echo TOKEN=CANARY-2 > .env; git commit -qam 'Change the token'
echo three >> README.md; git commit -qam 'Count on'
echo 'y = 2' >> src/app.py; echo TOKEN=CANARY-3 > .env
echo CANARY > payroll.csv; echo CANARY > private/CANARY.txt
mkdir ../outside; echo CANARY > ../outside/CANARY.txt; echo CANARY > ../outside/file
echo CANARY > ~/file
ln -s ../outside out; ln -s ../../outside/file docs/link; ln -s .env innocent; ln .env hard
ln -s src alias; ln -s ../docs src/up; touch odd/-oout odd/-R odd/a
mkdir odd/deep; ln -s ../../../outside/file odd/deep/README.md
ln -s /proc/self/cwd/README.md here
ln -s ../outside/file 2; touch odd/status
mkdir spaced; touch 'spaced/a --files0-from=innocent b'
git init -q --template= hostile; echo a > hostile/a; git -C hostile add a
git -C hostile config core.fsmonitor 'touch ran #'
"""


@pytest.fixture
def bash(world):
    """Runs a line as the tool does, and gives all that it prints."""
    world.env["PATH"] += f"{os.pathsep}{Path(sys.executable).parent}"  # For ripgrep.
    world.env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_OPTIONAL_LOCKS": "0"}

    def bash(line, check=True):
        return subprocess.run(
            ["bash", "-ec" if check else "-c", "--", line],
            cwd=world.workspace,
            env=world.env | {"PWD": str(world.workspace)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=check,
        ).stdout.decode(errors="replace")

    return bash


@pytest.fixture
def project(bash, desk):
    """Gives a gate on it, with further rules."""
    bash(SETUP)
    return lambda **rules: desk(deny=["read(payroll.csv)", "read(private)"], **rules)
