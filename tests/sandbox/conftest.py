import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import nod
from nod.sandbox.landlock import open_landlock
from nod.system.processes import system_program
from tests.support.client import NOD
from tests.support.tool_runs import turn
from tests.support.world import World, call

NOBODY = 65534


def as_nobody():
    """Runs nod as another user. Only in its own mounts is the way to root's Python open."""
    opened = []
    for needed in map(Path, (sys.base_prefix, sys.prefix, Path(nod.__file__).parents[2])):
        for folder in reversed(needed.parents):
            if not folder.stat().st_mode & 0o001 and str(folder) not in opened:
                opened = ["--tmpfs", str(folder), *opened]
        opened += ["--dir", str(needed), "--ro-bind", str(needed), str(needed)]
    drop = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return ["bwrap", "--dev-bind", "/", "/", *opened, "setpriv", *drop, *NOD]


def has_own_sockets():
    with open_landlock("", shares_tmp=False, network=False) as landlock:
        return landlock is not None


def without_landlock():
    """nod makes no use of Landlock where there is no Perl."""
    cover = ["--ro-bind", os.devnull, perl] if (perl := system_program("perl")) else []
    return ["bwrap", "--dev-bind", "/", "/", *cover, *NOD]


class Machine(World):
    """A world outside `/tmp`, so that the sandbox's private one hides none of its canaries."""

    command = NOD
    owner = None

    def start(self, *steps):
        self.script(*(call("bash", command=it) if isinstance(it, str) else it for it in steps), ".")
        if self.owner:
            subprocess.run(["chown", "-hR", self.owner, self.root], check=True)
        client = self.spawn("acp", "--sandbox", command=self.command)
        client.initialize()
        client.new()
        return client

    def outputs(self, *steps):
        """The texts of the results. A step that is a string is a command."""
        return [result["text"] for result in turn(self, self.start(*steps))]

    def kill(self, client):
        started = psutil.Process(client.process.pid)
        (started if self.command is NOD else started.children()[0]).kill()

    def outside(self, name, content="canary"):
        path = self.user_home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        command = ["git", *identity, "-c", "safe.directory=*", *arguments]
        return subprocess.run(
            command, cwd=self.workspace, env=self.env, check=True, capture_output=True, text=True
        ).stdout


@pytest.fixture
def machine():
    if sys.platform != "linux":
        pytest.skip("the sandbox needs Linux")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        machine = Machine(Path(folder).resolve())
        machine.env["PATH"] = f"{Path(sys.executable).parent}:/usr/bin:/bin"
        yield machine
        for client in machine.clients:
            client.dispose()


@pytest.fixture(params=["this user", "nobody"])
def anyone(request, machine):
    """The machine of a user who is root, if the tests are, and of one who is not."""
    if request.param == "nobody":
        if os.geteuid() != 0:
            pytest.skip("the tests already run as a user who is not root")
        machine.command, machine.owner = as_nobody(), f"{NOBODY}:{NOBODY}"
    return machine
