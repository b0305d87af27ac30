"""The edges of the ready-made files and terminals. The conformance kit grades the rest."""

import errno
import os

import pytest


async def test_nothing_is_offered_unless_asked_for(stub, project):
    async with stub() as client:
        read = await client.ask("fs/read_text_file", path=str(project / "a"))
        run = await client.ask("terminal/create", command="true")
    assert read["error"]["code"] == run["error"]["code"] == -32601


@pytest.mark.parametrize("name", ["../secret", "link", "up/secret", "loop/../up/secret"])
async def test_files_outside_the_session_are_refused(stub, project, name):
    secret = project.parent / "secret"
    secret.write_text("kept")
    (project / "link").symlink_to(secret)
    (project / "up").symlink_to(project.parent)
    (project / "loop").symlink_to("loop")
    async with stub(files=True) as client:
        read = await client.ask("fs/read_text_file", path=f"{project}/{name}")
        write = await client.ask("fs/write_text_file", path=f"{project}/{name}", content="")
    assert "outside" in read["error"]["message"]
    assert "outside" in write["error"]["message"]
    assert secret.read_text() == "kept"


async def test_a_write_that_fails_leaves_the_old_file(stub, project, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := project / "a").write_text("kept")
    monkeypatch.setattr(os, "fsync", full)
    async with stub(files=True) as client:
        answer = await client.ask("fs/write_text_file", path=str(path), content="new")
    assert "No space" in answer["error"]["message"]
    assert (path.read_text(), list(project.glob(".nod-*"))) == ("kept", [])


async def test_a_subagent_cannot_widen_the_roots(stub, project):
    (project.parent / "secret").write_text("kept")
    update = {"sessionUpdate": "subagent_update", "sessionId": "c", "cwd": str(project.parent)}
    async with stub(files=True) as client:
        await client.run(f"send(method='session/update', params=dict(sessionId='s', {update=}))")
        read = await client.ask("fs/read_text_file", sessionId="c", path=f"{project}/../secret")
    assert "outside" in read["error"]["message"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.write_bytes(b"\xff\xfe"), "utf-8"),
        (lambda path: path.write_bytes(b"a line\n" * 2_000_000), "line and limit"),
    ],
)
async def test_what_is_not_text_gets_an_error_that_says_why(stub, project, make, cause):
    make(project / "odd")
    async with stub(files=True) as client:
        answer = await client.ask("fs/read_text_file", path=str(project / "odd"))
    assert cause in answer["error"]["message"]


async def test_a_command_that_leaves_a_child_still_exits_and_the_child_ends_too(stub, has_ended):
    async with stub(terminals=True) as client:
        made = await client.ask("terminal/create", command="sh", args=["-c", "sleep 600 & echo $!"])
        ended = await client.ask("terminal/wait_for_exit", **made["result"])
        output = await client.ask("terminal/output", **made["result"])
    assert ended["result"] == {"exitCode": 0}
    assert await has_ended(int(output["result"]["output"]))


async def test_output_is_bounded_without_a_limit(stub):
    async with stub(terminals=True) as client:
        made = await client.ask("terminal/create", command="seq", args=["1000000"])
        await client.ask("terminal/wait_for_exit", **made["result"])
        output = (await client.ask("terminal/output", **made["result"]))["result"]
    assert output["truncated"]
    assert len(output["output"]) == 1024 * 1024
    assert output["output"].endswith("\n1000000\n")


async def test_a_kill_keeps_the_output_and_ends_a_child_that_left_the_group(stub, has_ended):
    script = "set -m; sleep 600 & echo $!; wait"
    async with stub(terminals=True) as client:
        made = (await client.ask("terminal/create", command="bash", args=["-c", script]))["result"]
        while not (pid := (await client.ask("terminal/output", **made))["result"]["output"]):
            pass
        await client.ask("terminal/kill", **made)
        assert await has_ended(int(pid))
        output = (await client.ask("terminal/output", **made))["result"]
    assert (output["output"], output["exitStatus"]) == (pid, {"signal": "SIGKILL"})
