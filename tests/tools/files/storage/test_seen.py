"""`write` replaces only text that the model has in front of it."""

import json

import pytest

import nod
from tests.support.tool_runs import assert_failed, play, turn
from tests.support.world import call

LINES = [f"line {number}\n" for number in range(1, 5001)]
LONG = "".join(LINES)


def read(**more):
    return call("read", file_path="a", **more)


def write(content="new\n"):
    return call("write", file_path="a", content=content)


def edit(old, new, **more):
    return call("edit", file_path="a", old_string=old, new_string=new, **more)


def test_a_first_page_is_not_written_over_the_whole_file(world):
    path = world.write("a", LONG)
    first_page = write("".join(LINES[:2000]))
    results = play(world, read(), first_page, read(offset=4001), first_page)
    assert_failed(results[1::2], *["read it first with offset=2001."] * 2)
    assert path.read_text() == LONG


def test_a_file_that_was_read_in_pages_and_edited_between_them_is_seen_whole(world):
    path = world.write("a", LONG)
    results = play(
        world,
        *(read(), edit("line 7\n", "one\nmore\n"), read(offset=4002)),
        *(edit("line 4500\n", ""), edit("line", "row", replace_all=True), write()),
        *(read(offset=2002), write(), edit("new", "new\nand newer"), write("last")),
    )
    assert_failed([each for each in results if "code" in each], "from line 2002")
    assert path.read_text() == "last"


def test_a_read_in_the_same_reply_has_not_been_seen(world):
    path = world.write("a", "mine\n")
    results = play(world, [read(), write(), edit("mine", "still mine"), write()])
    assert_failed(results[1::2], *["have not seen"] * 2)
    assert path.read_text() == "still mine\n"


def test_what_the_model_wrote_it_may_replace_in_the_same_reply(world):
    play(world, [write("one"), edit("one", "two"), write("three")])
    assert (world.workspace / "a").read_text() == "three"


def test_an_earlier_read_does_not_cover_what_another_program_has_added(world):
    path = world.write("a", "one\n")
    append = call("bash", command="echo two >> a")
    assert_failed(play(world, read(), append, read(limit=1), write())[3:], "from line 2")
    assert path.read_text() == "one\ntwo\n"


def test_a_cut_line_is_not_written_back_until_it_has_been_read_alone(world):
    path = world.write("a", f"short\n{'x' * 3000}\n")
    as_shown = write(f"changed\n{'x' * 2000}… [line cut]\n")
    results = play(world, read(), as_shown, read(offset=2, limit=1), write())
    assert_failed(results[1:2], "offset=2, limit=1")
    assert (results[2]["text"], path.read_text()) == (f"2\t{'x' * 3000}", "new\n")


def test_a_line_that_no_page_can_hold_is_only_edited(world):
    path = world.write("a", "x" * 60_000 + "end")
    results = play(world, read(limit=1), write(), edit("end", "!"))
    assert_failed(results[1:2], "too long for you to see whole")
    assert path.read_text() == "x" * 60_000 + "!"


def test_windows_1252_is_not_written_back_without_its_letters(world):
    path = world.write("a", content := "café “one”\n".encode("cp1252"))
    assert_failed(play(world, read(), write("caf� �two�\n"))[1:], "not UTF-8")
    assert path.read_bytes() == content


@pytest.mark.parametrize(("padding", "cause"), [(0, None), (60_000, "have not seen")])
async def test_a_result_counts_for_what_the_engine_left_of_it(world, padding, cause):
    class Annotating(nod.Watcher):
        async def on_tool_after(self, fact, session):
            report = fact.report.model_copy(update={"text": f"{fact.report.text}\n{'!' * padding}"})
            return fact.model_copy(update={"report": report})

    path = world.write("a", content := "".join(f"{n:>15}\n" for n in range(2000)))
    options = {"watchers": [Annotating()], "settings": {"permission_mode": "code"}}
    async with world.agent(read(), write(), "done", **options) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert path.read_text() == (content if cause else "new\n")
    assert (cause or "Replaced") in world.results(session.id)[1]["text"]


def test_what_a_summary_has_hidden_must_be_read_again_but_may_be_edited(world):
    path = world.write("a", "one\ntwo\n")
    later = write(), edit("two", "2"), write(), read(), write()
    world.script(read(), edit("one", "1"), "edited", *later, "done")
    turn(world, client := world.session())
    client.prompt("/compact")
    results = turn(world, client)
    assert_failed([each for each in results if "code" in each], *["have not seen"] * 2)
    assert (results[3]["text"], path.read_text()) == ("1\t1\n2\t2", "new\n")


def test_a_program_replaces_what_it_has_read_whole_and_the_model_has_not_seen_that(world):
    path, short = world.write("a", LONG), world.write("b", "one\n")
    copy = """
page = await read(file_path={0!r})
await write(file_path={0!r}, content="\\n".join(page["lines"]).upper())
"""
    programs = [call("run_code", code=copy.format(name)) for name in "ab"]
    cut, _, unseen = play(world, *programs, call("write", file_path="b", content=""))
    assert_failed([cut, unseen], "from line 2001", "from line 1")
    assert (path.read_text(), short.read_text()) == (LONG, "ONE")


def test_an_entry_that_names_no_call_allows_an_edit_and_no_write(world):
    path = world.write("a", "one\n")
    world.script(read(), "read", write(), edit("one", "two"), "done")
    turn(world, first := world.session())
    first.close()
    entries = world.record(first.session)
    [seen] = (each["data"] for each in entries if each["kind"] == "file/seen")
    del seen["call_id"]
    assert set(seen) == {"path", "digest"}
    world.record_path(first.session).write_text("".join(f"{json.dumps(e)}\n" for e in entries))
    (second := world.connect()).load(first.session)
    assert_failed(turn(world, second)[:1], "have not seen")
    assert path.read_text() == "two\n"
