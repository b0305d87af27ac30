"""`write` and `edit`, on disk."""

import fcntl
import os
import resource
import stat

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nod.engine import Editor
from nod.system import file_writes
from nod.tools.files import limits
from nod.tools.files.edit.replacing import replace
from nod.tools.files.storage import disk
from nod_protocol.record import Approval
from tests.support.client import choose
from tests.support.tool_runs import assert_failed, needs_proc, play, turn
from tests.support.world import call

BOM = b"\xef\xbb\xbf"


def read(path):
    return call("read", file_path=path)


def write(path, content):
    return call("write", file_path=path, content=content)


def edit(path, old, new, **more):
    return call("edit", file_path=path, old_string=old, new_string=new, **more)


def test_an_edit_keeps_every_other_byte(world):
    cases = [
        (b"a\r\nb\r\nc\r\n", "b", "B", b"a\r\nB\r\nc\r\n"),
        (b"a\r\nb\r\nc", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc"),
        (b"a\r\nb\r\n", "b", "b\nnew", b"a\r\nb\r\nnew\r\n"),
        (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
        (BOM + b"a\nb", "a", "é", BOM + "é\nb".encode()),
        (b"a\r\nb\nc\r\nd\ne\r", "a\nb\nc\nd", "a\nb\nc\nD", b"a\r\nb\nc\r\nD\ne\r"),
        (b"a\r\nb\r\n", "a\r\n", "a\n", b"a\nb\r\n"),
        (b"a.*b $1 \t\n\n", ".*", r"\1$&", b"a\\1$&b $1 \t\n\n"),
    ]
    calls = []
    for number, (before, old, new, _) in enumerate(cases):
        world.write(str(number), before)
        calls += read(str(number)), edit(str(number), old, new)
    play(world, *calls)
    after = [(world.workspace / str(number)).read_bytes() for number in range(len(cases))]
    assert after == [case[-1] for case in cases]


pieces = st.lists(st.sampled_from([b"a", b"b", b" ", b"\n", b"\r\n"])).map(b"".join)


@given(before=pieces, middle=pieces, after=pieces, new=pieces)
def test_an_edit_in_lf_touches_only_its_match(before, middle, after, new):
    old, new = b"<" + middle.replace(b"\r", b"") + b">", new.replace(b"\r", b"")
    edited, count = replace(before + b"<" + middle + b">" + after, old, new, everywhere=False)
    assert count == 1
    assert edited.startswith(before)
    assert edited.endswith(after)
    assert edited[len(before) : len(edited) - len(after)].replace(b"\r\n", b"\n") == new


def test_an_edit_that_cannot_work_says_why_before_anyone_is_asked(world):
    content = "def f():\n\treturn 1\nx = 1\nx = 1\naaa\n"
    path, latin = world.write("a", content), world.write("latin", b"caf\xe9 x")
    results = play(
        world,
        *(read("a"), read("latin")),
        edit("a", "x = 1", "y"),
        edit("a", "aa", "b"),
        edit("a", "def f():\n    return 1", "y"),
        edit("a", "def f():\n\treturn 2", "y"),
        edit("a", "1\tdef f():", "y"),
        edit("a", "absent", "y"),
        edit("a", "aaa", "aaa"),
        edit("a", "", "y"),
        edit("latin", "x", "y"),
        edit("nope", "x", "y"),
        write(".", "x"),
    )
    assert_failed(
        results[2:],
        "at lines 3, 4",
        "more than once",
        "only in white space from the text at line 1, which is:\ndef f():\n\treturn 1",
        "after its first line",
        "Leave out the line numbers",
        "copy the text exactly",
        "are the same",
        "INVALID_ARGS",
        "not UTF-8",
        "does not exist",
        "is a folder",
    )
    assert not world.clients[-1].received("session/request_permission")
    assert (path.read_text(), latin.read_bytes()) == (content, b"caf\xe9 x")


def test_replace_all_changes_every_place(world):
    paths = world.write("lf", "x\ny x\nx\n"), world.write("crlf", "x\r\ny x\r\nx\r\n")
    edits = [edit(name, "x\n", "z\n", replace_all=True) for name in ("lf", "crlf")]
    *_, one, other = play(world, read("lf"), read("crlf"), *edits)
    assert all("in 3 places" in result["text"] for result in (one, other))
    assert [path.read_bytes() for path in paths] == [b"z\ny z\nz\n", b"z\r\ny z\r\nz\r\n"]


def test_the_user_sees_the_diff_first_and_a_rejected_edit_ends_as_failed(world):
    path = world.write("a", "one\ntwo\n")
    world.script(read("a"), edit("a", "two", "2"), "no", edit("a", "two", "2"), "yes")
    client = world.session()
    client.handlers["session/request_permission"] = choose("reject")
    assert turn(world, client)[1]["code"] == "USER_REJECTED"
    diff = {"type": "diff", "path": str(path), "oldText": "one\ntwo\n", "newText": "one\n2\n"}
    assert client.received("session/request_permission")[0]["toolCall"]["content"][0] == diff
    assert (client.calls()[-1]["status"], path.read_text()) == ("failed", "one\ntwo\n")
    client.handlers["session/request_permission"] = choose("allow")
    client.prompt()
    assert client.calls()[-1]["content"] == [diff]
    assert client.calls()[-1]["locations"] == [{"path": str(path), "line": 2}]


def test_the_diff_of_a_large_file_is_the_lines_around_the_change_without_secrets(world):
    world.env["NOD_API_KEY"] = "line 4999"
    world.write("a", "".join(f"line {n}\n" for n in range(1, 9000)))
    [change] = play(world, read("a"), edit("a", "line 5000", "new"))[1]["changes"]
    around = "line 4997\nline 4998\n[secret]\n{}\nline 5001\nline 5002\nline 5003"
    assert change["old_text"] == around.format("line 5000")
    assert (change["new_text"], change["line"]) == (around.format("new"), 5000)


def test_write_makes_folders_and_keeps_the_mode_the_link_and_the_line_ends(world):
    (script := world.write("real.sh", BOM + b"old\r\n")).chmod(0o751)
    (link := world.workspace / "link").symlink_to("real.sh")
    new = write("a b/é/-new", "x\r\ny\n")
    created, *_ = play(world, new, read("real.sh"), write("link", "1\n"), edit("link", "1", "1\n2"))
    assert (world.workspace / "a b/é/-new").read_bytes() == b"x\r\ny\n"
    assert "old_text" not in created["changes"][0]
    assert (script.read_bytes(), link.is_symlink()) == (BOM + b"1\r\n2\r\n", True)
    assert stat.S_IMODE(script.stat().st_mode) == 0o751
    assert sorted(os.listdir(world.workspace)) == ["a b", "link", "real.sh"]


@needs_proc
def test_a_write_that_fails_halfway_leaves_the_old_file(world):
    path = world.write("a", content := "start\n" + "x\n" * 1_000_000)
    world.script(read("a"), "read", edit("a", "start", "begin"), "done")
    turn(world, client := world.session())
    resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
    assert_failed(turn(world, client), "could not be written")
    assert (path.read_text() == content, os.listdir(world.workspace)) == (True, ["a"])


def test_only_what_was_read_and_has_not_changed_since_may_change(world):
    path = world.write("a", "one")
    results = play(
        world,
        *(write("a", "x"), edit("a", "one", "x"), read("a")),
        call("bash", command="printf two > a"),
        *(write("a", "x"), edit("a", "two", "x")),
    )
    assert_failed(results[:2] + results[4:], *["not read it"] * 2, *["has changed since"] * 2)
    assert path.read_text() == "two"


def test_what_was_read_still_counts_after_a_restart(world):
    path = world.write("a", "one")
    world.script(read("a"), "read", edit("a", "one", "two"), "done")
    turn(world, first := world.session())
    first.close()
    (second := world.connect()).load(first.session)
    second.prompt()
    assert path.read_text() == "two"


def test_a_change_made_while_the_user_decides_is_not_overwritten(world):
    def meddle(params):
        world.write(params["toolCall"]["rawInput"]["file_path"], "one, by the user")
        return choose("allow")(params)

    world.write("a", "one")
    world.script(read("a"), edit("a", "one", "two"), write("new", "x"), "done")
    client = world.session()
    client.handlers["session/request_permission"] = meddle
    assert_failed(turn(world, client)[1:], "has changed since", "not read it")
    assert {path.read_text() for path in world.workspace.iterdir()} == {"one, by the user"}


async def test_of_two_sessions_that_change_one_file_at_once_one_is_refused(world):
    path = world.write("a", "old")
    asked, both_asked = [], anyio.Event()

    async def approve(request):
        asked.append(request)
        if len(asked) == 2:
            both_asked.set()
        await both_asked.wait()
        return Approval(decision="allow")

    async def write_slowly(path, text):
        await anyio.sleep(0.3)  # Time for the other session to make its check, if it may.
        path.write_text(text)

    steps = read("a"), edit("a", "old", "old and new"), "done"
    async with world.agent(*steps, on_permission=approve) as agent:
        sessions = [await agent.new_session(editor=Editor(write=write_slowly)) for _ in "ab"]
        async with anyio.create_task_group() as turns:
            for session in sessions:
                turns.start_soon(session.prompt, "go")
    failures = [each for one in sessions for each in world.results(one.id) if "code" in each]
    assert_failed(failures, "has changed since")
    assert path.read_text() == "old and new"


@pytest.mark.parametrize("name", ["utf-16-le", "utf-16-be"])
def test_utf16_is_read_searched_edited_and_written_as_utf16(world, name):
    edited, written = (world.write(each, "\ufeffone\r\ntwö 😀\r\n".encode(name)) for each in "ab")
    broken = world.write("broken", "\ufeffone".encode(name) + b"!")
    shown, found, *_, refused = play(
        world,
        *(read("a"), call("grep", pattern="twö", path="a"), edit("a", "twö", "2\n3")),
        *(read("b"), write("b", "née\n"), read("broken"), edit("broken", "one", "two")),
    )
    assert (shown["text"], found["text"]) == ("1\tone\n2\ttwö 😀", "a:2:twö 😀")
    assert edited.read_bytes() == "\ufeffone\r\n2\r\n3 😀\r\n".encode(name)
    assert written.read_bytes() == "\ufeffnée\r\n".encode(name)
    assert_failed([refused], "not UTF-8")
    assert broken.read_bytes().endswith(b"!")


def test_an_edit_changes_both_names_of_a_hard_link_and_clears_an_old_draft(world):
    os.link(world.write("a", "one"), other := world.root / "other")
    world.write(".nod-0123456789ab.tmp", "left by a power cut")
    play(world, read("a"), edit("a", "one", "two"))
    assert (other.read_text(), os.listdir(world.workspace)) == ("two", ["a"])


@pytest.mark.parametrize("step", [edit("a", "one", "two"), write("new", "two")], ids=["old", "new"])
async def test_what_another_program_saves_while_the_draft_is_written_stays(
    world, monkeypatch, step
):
    def write_file(path, blocks, check):
        def slowly():
            yield from blocks
            path.write_text("own")

        file_writes.write_file(path, slowly(), check)

    world.write("a", "one")
    monkeypatch.setattr(disk, "write_file", write_file)
    async with world.agent(read("a"), step, "done", settings={"permission_mode": "code"}) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert_failed(world.results(session.id)[1:], "being changed by another program")
    assert (world.workspace / step["arguments"]["file_path"]).read_text() == "own"


async def test_a_folder_that_stays_locked_is_named(world, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOCK_SECONDS", 0.05)
    fcntl.flock(held := os.open(world.workspace, os.O_RDONLY), fcntl.LOCK_EX)
    async with world.agent(write("a", "x"), "done", settings={"permission_mode": "code"}) as agent:
        await (session := await agent.new_session()).prompt("go")
    os.close(held)
    assert_failed(world.results(session.id), f"keeps {world.workspace} locked")
