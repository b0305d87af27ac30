"""Files that are changed a block at a time. The limits are lowered, so that small ones are."""

import pytest

from nod.tools.files import limits
from nod.tools.files.edit import large_files
from nod_protocol.record import Approval
from tests.fuzz.drawing import draws
from tests.support.tool_runs import assert_failed
from tests.support.world import call

KEY = "sk-test-QWERTYUIOP1234567890ZXCVBNM"
READ = call("read", file_path="a", limit=1)
FILLER = "filler\n" * 20_000


def edit(old, new, **more):
    return call("edit", file_path="a", old_string=old, new_string=new, **more)


@pytest.fixture
def play(world, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IN_MEMORY_BYTES", 100)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    async def play(*calls, while_asked=lambda: None):
        async def allow(request):
            while_asked()
            return Approval(decision="allow")

        options = {"on_permission": allow, "settings": {"permissions": {"ask": ["edit"]}}}
        async with world.agent(READ, *calls, "done", **options) as agent:
            session = await agent.new_session()
            await session.prompt("go")
        return world.results(session.id)[1:]

    return play


def test_blocks_change_nothing_in_what_is_found_and_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("anyio.from_thread.check_cancelled", lambda: None)
    path = tmp_path / "a"
    for draw in draws(500):
        data, old = (bytes(draw.choices(b"aab\n", k=draw.randint(1, most))) for most in (30, 4))
        monkeypatch.setattr(limits, "SMALL_FILE_BYTES", draw.randint(1, 6))
        path.write_bytes(data)
        assert b"".join(large_files._replaced(path, old, b"new")) == data.replace(old, b"new")
        head = data.partition(old)[0]
        assert large_files._find(path, old) == (data.count(old), (len(head), head.count(b"\n") + 1))


async def test_an_edit_keeps_the_line_ends_and_shows_its_place(world, play):
    path = world.write("a", f"{FILLER}one\ntwo\n{FILLER}".replace("\n", "\r\n"))
    first, second = await play(edit("one\ntwo", "one\n2\n3"), edit("filler", "f", replace_all=True))
    [change] = first["changes"]
    assert (change["line"], change["new_text"].split()[3:6]) == (20_002, ["2", "3", "filler"])
    assert "in 40,000 places, from line 1" in second["text"]
    assert path.read_bytes() == b"f\r\n" * 20_000 + b"one\r\n2\r\n3\r\n" + b"f\r\n" * 20_000


async def test_an_edit_finds_lines_that_end_otherwise_than_the_first(world, play):
    path = world.write("a", f"{FILLER}one\r\ntwo\r\n")
    await play(edit("one\ntwo", "1\n2"))
    assert path.read_bytes() == f"{FILLER}1\r\n2\r\n".encode()


async def test_what_cannot_work_is_refused_and_the_file_is_kept(world, play):
    path = world.write("a", content := f"{FILLER}K={KEY}\naaa\n")
    results = await play(
        edit("absent", "b"),
        edit("filler", "b"),
        edit("aa", "b"),
        edit("e", "x" * 9, replace_all=True),
        call("write", file_path="a", content="K=[secret]"),
    )
    causes = "not in the file", "lines 1 and", "lines 20002 and", "would add", "too large for you"
    assert_failed(results, *causes)
    assert path.read_text() == content


async def test_a_file_that_has_changed_since_it_was_read_is_left_alone(world, play):
    path = world.write("a", FILLER + "end")
    results = await play(edit("end", "b"), while_asked=lambda: path.write_text(FILLER + "end."))
    assert_failed(results, "has changed since you read it")
    assert path.read_text() == FILLER + "end."


async def test_a_file_that_changes_while_it_is_copied_is_left_alone(world, play, monkeypatch):
    def appended_to(*arguments):
        yield from replaced(*arguments)
        path.write_text(FILLER + "end, and more")

    path, replaced = world.write("a", FILLER + "end"), large_files._replaced
    monkeypatch.setattr(large_files, "_replaced", appended_to)
    assert_failed(await play(edit("end", "b")), "is being changed by another program")
    assert [each.read_text() for each in world.workspace.iterdir()] == [FILLER + "end, and more"]


async def test_a_file_stays_known_as_edits_make_it_small_and_large_again(world, play):
    path = world.write("a", "x" * 101)
    await play(edit("x" * 101, "x" * 50), edit("x" * 50, "x" * 101), edit("x" * 101, "end"))
    assert path.read_text() == "end"


async def test_utf16_is_read_in_blocks_and_never_edited_as_utf8(world, play):
    content = f"{FILLER}😀 ünï\r\nend".encode("utf-16")
    path = world.write("a", content)
    late, edited = await play(call("read", file_path="a", offset=20_001), edit("e", "x"))
    assert late["text"] == "20001\t😀 ünï\n20002\tend"
    assert_failed([edited], "not UTF-8")
    assert path.read_bytes() == content


async def test_utf8_is_not_put_into_a_file_of_another_encoding(world, play):
    path = world.write("a", f"{FILLER}café one".encode("cp1252"))
    refused, _ = await play(edit("one", "é"), edit("one", "two"))
    assert_failed([refused], "not UTF-8")
    assert path.read_bytes() == f"{FILLER}café two".encode("cp1252")
