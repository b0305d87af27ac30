"""A confined command reaches none of the host's servers. Each is one that the test has made."""

import socket
import tempfile
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.sandbox.conftest import without_landlock
from tests.support.tool_runs import turn
from tests.support.world import call

CONNECT = """
import socket, sys
port, *paths = sys.argv[1:]
def attempt(act):
    try: act()
    except OSError: pass
if port != "-": attempt(lambda: socket.create_connection(("127.0.0.1", int(port))))
for path in (each.replace("@", "\\0") for each in paths):
    attempt(lambda: socket.socket(socket.AF_UNIX).connect(path))
attempt(lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", "datagrams"))
print("tried")
"""


@pytest.mark.parametrize("network", [False, True])
def test_it_reaches_none_of_the_hosts_sockets_and_its_network_only_if_allowed(anyone, network):
    anyone.settings(sandbox={"network": network})
    anyone.write("connect.py", CONNECT)
    paths = [str(anyone.workspace / "in"), str(anyone.root / "out"), f"@{uuid.uuid4().hex}"]
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        unix = [
            stack.enter_context(socket.create_server(it.replace("@", "\0"), family=socket.AF_UNIX))
            for it in paths
        ]
        datagrams = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        datagrams.bind(str(anyone.workspace / "datagrams"))
        command = f"python connect.py {tcp.getsockname()[1]} in {' '.join(paths[1:])}"

        def reached():
            found = []
            for server in (tcp, *unix, datagrams):
                server.setblocking(False)
                with suppress(BlockingIOError):
                    server.recv(1) if server is datagrams else server.accept()[0].close()
                    found.append(server)
            return found

        client = anyone.start(
            command, {"text": "."}, call("bash", command=command, unconfined=True)
        )
        assert turn(anyone, client)[0]["text"] == "tried\n[exit code 0]"
        assert reached() == ([tcp] if network else [])
        turn(anyone, client)
        assert reached() == [tcp, *unix, datagrams]


@pytest.mark.parametrize("landlock", [True, False])
def test_nor_one_that_the_host_makes_later_in_a_workspace_below_tmp(machine, landlock):
    if not landlock:
        machine.command = without_landlock()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        machine.workspace = Path(folder)
        machine.write("connect.py", CONNECT)
        job = "until [ -e go ]; do sleep 0.01; done; ln -s $PWD/late /tmp/link"
        job += "; python connect.py - late /tmp/link > done"
        turn(machine, machine.start(call("bash", command=job, run_in_background=True)))
        with socket.create_server(f"{folder}/late", family=socket.AF_UNIX) as server:
            machine.write("go", "")
            assert machine.wait_for(machine.workspace / "done") == "tried\n"
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.accept()
