"""A nod that a desktop started finds the programs that the user's shell finds."""

import json
import shlex
import shutil
import sys

import pytest

from tests.support.tool_runs import play, texts
from tests.support.world import call
from tests.tools.mcp.small import SERVER


@pytest.fixture
def programs(world):
    """A folder that only the login shell has on its PATH."""
    folder = world.user_home / "my bin"
    folder.mkdir()
    profile = f"echo Welcome; echo >> ~/logins; PATH={shlex.quote(str(folder))}:.:$PATH\n"
    (world.user_home / ".bash_profile").write_text(profile)
    world.env["SHELL"] = shutil.which("bash")
    for name in ("greet", "basename"):
        install(folder / name, "echo hello")
    return folder


def install(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def test_a_command_finds_it_and_nods_own_path_still_comes_first(world, programs):
    install(world.workspace / "nearby", "echo wrong")
    results = play(world, *(call("bash", command=it) for it in ("greet", "basename a/b", "nearby")))
    assert texts(results)[:2] == ["hello\n[exit code 0]", "b\n[exit code 0]"]
    assert "[exit code 127." in texts(results)[2]
    assert (world.user_home / "logins").read_text() == "\n"


@pytest.mark.parametrize("environ", [{"TERM": "xterm"}, {"SHELL": "/no/such/shell"}])
def test_from_a_terminal_or_with_no_shell_to_ask_the_error_names_path(world, programs, environ):
    world.env |= environ
    assert "not on PATH" in texts(play(world, call("bash", command="greet")))[0]
    assert not (world.user_home / "logins").exists()


def test_a_stdio_mcp_server_is_found_too_and_a_missing_one_names_path(world, programs):
    install(programs / "my-server", f"echo > started; exec {sys.executable} {SERVER}")
    world.settings()
    servers = {"mine": {"command": "my-server"}, "gone": {"command": "no-such-server"}}
    (world.home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    world.script("Hello.")
    run = world.run("ask", "hi")
    assert (world.workspace / "started").exists(), run.stderr
    assert "No such program on PATH" in run.stderr
