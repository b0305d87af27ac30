"""What must succeed in the sandbox."""

import sys
import tempfile
from pathlib import Path

import pytest

from tests.sandbox.conftest import has_own_sockets, without_landlock
from tests.support.tool_runs import play, texts
from tests.support.world import call

OK = "[exit code 0]"
SERVER = """
import http.server, os, pathlib
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
pathlib.Path("pid").write_text(str(os.getpid()))
pathlib.Path("port").write_text(str(server.server_port))
server.serve_forever()
"""
FETCH = "import sys, urllib.request as web; print(web.urlopen(sys.argv[1]).read().decode())"
TEST = """
import asyncio, multiprocessing, tempfile, unittest
class Test(unittest.TestCase):
    def test(self):
        asyncio.run(asyncio.sleep(0))
        with tempfile.TemporaryFile(), multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.map(abs, [-1]), [1])
"""
OWN_SOCKETS = """
import multiprocessing, socket
if __name__ == "__main__":
    for path in ("here", "\\0" + __file__):
        with socket.create_server(path, family=socket.AF_UNIX):
            socket.socket(socket.AF_UNIX).connect(path)
    context = multiprocessing.get_context("forkserver")
    with context.Pool(1) as pool, context.Manager() as manager:
        print(pool.map(abs, [-1]), manager.dict())
"""


def test_a_virtual_environments_tests_and_a_compiler(anyone):
    anyone.write("test_it.py", TEST)
    anyone.write("main.c", '#include <stdio.h>\nint main(void) { puts("compiled"); }')
    tests, compiled = anyone.outputs(
        f"{sys.executable} -m venv --without-pip .env && .env/bin/python -m unittest -q",
        "cc main.c && ./a.out",
    )
    assert "Ran 1 test" in tests
    assert tests.endswith(OK)
    assert compiled == f"compiled\n{OK}"


def test_git_shows_changes_though_a_tracked_file_is_hidden_and_commits_only_outside(anyone):
    anyone.git("init")
    anyone.write("code.py", "old\n")
    anyone.write("web/.npmrc", "canary\n")
    anyone.git("add", ".")
    anyone.git("commit", "-m", "First")
    commit = "git -c user.name=A -c user.email=a@example.com commit -qam Second"
    diff, status, refused, done, clean = anyone.outputs(
        "echo new > code.py; git diff",
        "git status --short",
        commit,
        call("bash", command=commit, unconfined=True),
        "git status --short && git log --format=%s",
    )
    assert diff.endswith(f"-old\n+new\n{OK}")
    assert "npmrc" not in diff
    assert status == f" M code.py\n{OK}"
    assert "unconfined: true" in refused
    assert (done, clean) == (OK, f"Second\nFirst\n{OK}")
    asked = [
        it for it in anyone.clients[-1].seen if it.get("method") == "session/request_permission"
    ]
    assert len(asked) == 1
    assert "leaves the sandbox" in str(asked)


def test_a_later_command_reaches_a_jobs_server_and_can_stop_it(anyone):
    anyone.write("server.py", SERVER)
    anyone.write("page", "served")
    anyone.env["http_proxy"] = "http://proxy.invalid"
    _, page, _, ended = anyone.outputs(
        call("bash", command="python server.py", run_in_background=True),
        f"until [ -s port ]; do sleep 0.01; done; python -c '{FETCH}' http://localhost:$(<port)/page",
        "kill $(<pid)",
        call("job_output", job_id="job-1", wait=True),
    )
    assert page == f"served\n{OK}"
    assert ended.endswith("[job-1: exit code 143.]")


@pytest.mark.parametrize("network", [False, True])
def test_programs_use_unix_sockets_of_their_own(anyone, network):
    if not has_own_sockets():
        pytest.skip("it needs Linux 7.1 and Perl")
    anyone.settings(sandbox={"network": network})
    anyone.write("own.py", OWN_SOCKETS)
    anyone.env |= {"ODD": "a=b\n'c", "PERL5OPT": "-Mmissing"}
    serve = (
        "s = socket.create_server('/tmp/s', family=1); open('up', 'w'); s.accept()[0].send(b'db')"
    )
    connect = "s = socket.socket(1); s.connect('/tmp/s'); print(s.recv(2))"
    own, _, shared, moved = anyone.outputs(
        "python own.py",
        call("bash", command=f'python -c "import socket; {serve}"', run_in_background=True),
        f'until [ -e up ]; do sleep 0.01; done; python -c "import socket; {connect}"',
        'mkdir a; ln up a/linked && echo "$ODD" && ls /proc/self/fd',
    )
    assert own == f"[1] {{}}\n{OK}"
    if any(each.startswith("/tmp/") for each in (sys.prefix, sys.base_prefix)):
        assert "PermissionError" in shared  # A part of the host's /tmp is shown, sockets and all.
    else:
        assert shared == f"b'db'\n{OK}"
    assert moved == f"a=b\n'c\n0\n1\n2\n3\n{OK}"


def test_the_users_skills_can_run_their_scripts_and_show_no_secret(anyone):
    anyone.outside(".nod/skills/tidy/run.sh", "echo tidied")
    anyone.outside(".nod/skills/tidy/.env")
    anyone.outside(".nod/credentials.json", "{}")
    [told] = anyone.outputs("cd ~/.nod; sh skills/*/run.sh; ls; cat skills/*/.e*; touch skills/new")
    assert told.startswith("tidied\noutputs\nskills\n")
    assert "Permission denied" in told
    assert not (anyone.home / "skills/new").exists()


def test_git_works_in_a_worktree_whose_repository_is_below_tmp(machine):
    with tempfile.TemporaryDirectory(dir="/tmp") as main:
        machine.git("init", main)
        Path(main, ".npmrc").write_text("canary")
        machine.git("-C", main, "add", ".")
        machine.git("-C", main, "commit", "-m", "First")
        machine.git("-C", main, "worktree", "add", "-b", "own", str(machine.workspace))
        [index] = Path(main).glob(".git/worktrees/*/index")
        before = index.read_bytes()
        assert machine.outputs("touch new; git diff && git status -s") == [f"?? new\n{OK}"]
        assert index.read_bytes() == before


def test_a_timeout_leaves_time_to_clean_up_and_long_output_stays_readable(machine):
    _, stopped, _, saved = machine.outputs(
        "true",
        call(
            "bash", command="trap 'sleep 0.1; echo tidied' TERM; sleep 100 & wait", timeout_ms=2000
        ),
        "seq 100000",
        "cat ~/.nod/outputs/*/command-* | wc -l; ls ~/.nod",
    )
    assert stopped.startswith("tidied\n[timed out")
    assert saved == f"100000\noutputs\nskills\n{OK}"


def test_only_a_command_that_meets_a_wall_is_told_of_it(machine):
    machine.command = without_landlock()
    machine.write("source", "ECONNREFUSED Permission denied\n")
    unix = "python -c 'import socket; socket.socket(socket.AF_UNIX)' 2>&1 | tail -1"
    shown, failed, piped = machine.outputs("cat source", "echo broken; exit 1", unix)
    assert "sandbox" not in shown + failed
    assert "It ran in the sandbox, where there are no Unix sockets." in piped


def test_a_workspace_below_tmp_keeps_its_surroundings_read_only(world):
    world.settings(sandbox={"enabled": True})
    (canary := world.root / "beside").write_text("canary")
    [told] = texts(play(world, call("bash", command="cat ../beside; touch made; rm ../beside")))
    assert told.startswith("canary")
    assert "Read-only file system" in told
    assert canary.exists()
    assert (world.workspace / "made").exists()
