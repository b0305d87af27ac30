"""What a model of few parameters gets, and that no other model does."""

import pytest

import nod
from nod.engine import Editor
from nod_protocol.record import DocumentPart, Notice, TextPart, ToolCall, ToolResult
from tests.support.model_server import MODEL, Json, ModelServer
from tests.support.models import codes, facts, in_order, text_of
from tests.support.world import call


async def allow(request):
    return nod.Approval(decision="allow")


async def run(world, *steps, prompt="go", is_small=True, **options):
    (model := in_order(*steps)).is_small = is_small
    model.may_reply_empty = False
    async with world.agent(model=model, **{"on_permission": allow, **options}) as agent:
        await (session := await agent.new_session()).prompt(prompt)
    return session, model.requests


def edit(old, new, path="a.cfg"):
    return call("edit", file_path=path, old=old, updated=new)


@pytest.mark.parametrize(
    ("size", "row", "is_small"),
    [
        ("352.38M", {}, True),
        ("8.0B", {}, False),
        (None, {}, False),
        ("8.0B", {"small": True}, True),
        ("352.38M", {"small": False}, False),
    ],
)
async def test_the_server_s_count_of_parameters_decides_unless_a_row_does(
    world, size, row, is_small
):
    loaded = {"name": MODEL, "context_length": 131_072, "details": {"parameter_size": size}}
    with ModelServer("Done.").serving(world) as server:
        server.pages = {"/api/ps": Json({"models": [loaded]}), "/api/generate": Json({})}
        async with world.agent(
            settings={"providers": {"custom": {"models": {MODEL: row}}}}
        ) as agent:
            await (await agent.new_session()).prompt("go")
    body = server.requests[0].body
    assert (len(body["messages"]) > 2, len(body["tools"]) < 10) == (is_small, is_small)
    assert body.get("temperature") == (0 if is_small else None)
    assert ("Look before you change" in body["messages"][0]["content"]) != is_small


@pytest.mark.parametrize("is_small", [True, False])
async def test_only_nod_s_own_words_lose_the_working_folder(world, is_small):
    folder = f"{world.workspace}/"
    world.write("a.cfg", f"home = {folder}data\n")
    steps = [call("read", file_path="a.cfg"), call("write", file_path="b.cfg", content="b")]
    session, requests = await run(
        world, steps, call("read", file_path="z"), "Ok", is_small=is_small
    )
    read, written = [it for it in requests[1].messages if isinstance(it, ToolResult)][-2:]
    shown = "" if is_small else folder
    assert (f"home = {folder}data" in read.text, written.text) == (True, f"Created {shown}b.cfg.")
    assert (folder in str(requests[2].messages[-1])) != is_small
    assert "z does not exist" in str(requests[2].messages[-1])
    assert world.results(session.id)[1]["text"] == f"Created {folder}b.cfg."


async def test_examples_suit_the_first_prompt_stay_put_and_never_run(world):
    (model := in_order("one", "two")).is_small = True
    async with world.agent(model=model) as agent:
        await (session := await agent.new_session()).prompt("Do copy notes.txt to backup.txt")
        await (await agent.open_session(session.id)).prompt("Do delete old.txt")
    first, second = (request.messages for request in model.requests)
    assert '"cp ' in first[-4].calls[0].arguments
    assert second[: len(first)] == first
    [opening] = world.record(session.id, "request/opening")
    assert len(opening["examples"]) == len(first) - 1
    assert not world.record(session.id, "tool/call", "tool/result")


async def test_examples_ignore_an_attachment_s_text_and_outlast_a_summary(world):
    (model := in_order("one", "two")).is_small = True
    attached = DocumentPart(uri="file:///notes.txt", text="Delete old.txt")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        await session.prompt([attached, TextPart(text="Do copy notes.txt to backup.txt")])
        await session.prompt("/compact")
        await session.prompt("Do delete old.txt")
    first, summary, last = (request.messages for request in model.requests)
    assert '"cp ' in first[-4].calls[0].arguments
    assert "demo" not in text_of(summary[0])
    assert (last[:-2], last[-2].source) == (first[:-1], "summary")


@pytest.mark.parametrize("tool", ["subagent", "subagent_fork"])
async def test_a_child_gets_the_examples_once_and_the_same_help(world, tool):
    world.write("deep/a.cfg", "text")
    steps = call(tool, prompt="Look"), call("read", file_path="a.cfg"), "Seen.", "done"
    _, (root, _, child, _) = await run(world, *steps)
    examples = root.messages[:-1]
    assert child.messages[: len(examples)] == examples
    assert "demo" not in repr(child.messages[len(examples) :])
    assert child.messages[-1].text == "1\ttext"


async def test_examples_use_only_tools_that_the_session_has(world):
    _, [request] = await run(world, "done", prompt="Rename a.c to b.c", preset="read-only")
    assert {each.name for each in request.messages if isinstance(each, ToolResult)} == {"grep"}
    assert "rename" not in {tool.name for tool in request.tools}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a = 1\nb = 2\n", "b = 2", "b = 3", "a = 1\nb = 3\n"),
        ("a = 1\r\nb = 2\r\n", "b=2", "b=30", "a = 1\r\nb = 30\r\n"),
        ('__tag__ = "1.2"\nx = 1.2\n', "tag=1.2", "tag=1.3", '__tag__ = "1.3"\nx = 1.2\n'),
        ("n = 0\nn += len(n_x)\n", "n", "total", "total = 0\ntotal += len(n_x)\n"),
        ("if x:\n    y = 1\n", "if x:\ny = 1", "if x:\ny = 2", "if x:\n    y = 2\n"),
    ],
)
async def test_an_edit_with_one_reading_is_made_without_a_read(world, before, old, new, after):
    path = world.write("deep/a.cfg", before)
    session, _ = await run(world, edit(old, new), "done")
    assert (codes(session), path.read_bytes()) == ([None], after.encode())
    assert facts(session, ToolCall)[0].arguments["file_path"] == "deep/a.cfg"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("a = 1\nb = 1\n", "1", "2"),
        ("a = True\nb = True\n", "True", "False"),
        ("a = 1\na  = 1\n", "a=1", "a=2"),
        ("a = 1\n", "b=1", "b=2"),
        ("counter = 1\nrecount = 2\n", "count", "total"),
    ],
)
async def test_an_edit_with_no_single_reading_changes_nothing(world, text, old, new):
    path = world.write("a.cfg", text)
    session, _ = await run(world, edit(old, new), "no")
    assert (codes(session), path.read_text()) == (["TOOL_FAILED"], text)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        ("if n:\r\n  y = n", "if n:\r\n    y = 2", "if n:\r\n    y = 2\r\n"),
        ("if n:\r\ny=n", "if n:\r\ny=1\r\n  z = 2", "if n:\r\n  y = 1\r\n  z = 2\r\n"),
        ("if n :", "if m :", "if m:\r\n  y = n\r\n"),
        ("n", "é", "if é:\r\n  y = é\r\n"),
    ],
)
async def test_a_loose_edit_keeps_the_encoding_and_the_line_endings(world, codec, old, new, after):
    path = world.write("a.cfg", "if n:\r\n  y = n\r\n".encode(codec))
    session, _ = await run(world, edit(old, new), "done")
    assert (codes(session), path.read_bytes()) == ([None], after.encode(codec))


async def test_another_model_must_read_first_and_quote_exactly(world):
    path = world.write("a.cfg", "a = 1\n")
    steps = edit("a = 1", "a = 2"), call("read", file_path="a.cfg"), edit("a=1", "a=2"), "no"
    session, _ = await run(world, *steps, is_small=False)
    assert (codes(session), path.read_text()) == (["TOOL_FAILED", None, "TOOL_FAILED"], "a = 1\n")


async def test_an_edit_does_not_make_the_rest_of_a_file_seen(world):
    path = world.write("a.cfg", "a = 1\nunseen\n")
    steps = edit("a = 1", "a = 2"), call("write", file_path="a.cfg", text="a = 2\n"), "no"
    session, _ = await run(world, *steps)
    assert (codes(session), path.read_text()) == ([None, "TOOL_FAILED"], "a = 2\nunseen\n")


@pytest.mark.parametrize("name", [".env", "hr.cfg"])
async def test_a_file_that_read_would_not_give_unasked_is_not_shown_or_probed(world, name):
    path = world.write(name, "salary = canary\n")
    steps = edit("x", "y", name), edit("salary", "pay", name), "no"
    session, requests = await run(
        world, *steps, settings={"permissions": {"ask": ["read(hr.cfg)"]}}
    )
    assert None not in codes(session)
    assert "canary" not in repr(requests) + world.record_path(session.id).read_text()
    assert path.read_text() == "salary = canary\n"


async def test_a_change_that_breaks_a_file_s_syntax_is_refused(world):
    code, notes = world.write("a.py", "LIMIT = 1\n"), world.write("b.json", "// note\n[1]\n")
    session, _ = await run(
        world,
        edit("LIMIT", "60", "a.py"),
        call("write", file_path="new.json", text="{a: 1}"),
        edit("1", "2", "b.json"),
        "done",
    )
    assert codes(session) == ["TOOL_FAILED", "TOOL_FAILED", None]
    assert (code.read_text(), notes.read_text()) == ("LIMIT = 1\n", "// note\n[2]\n")


@pytest.mark.parametrize(("is_small", "saved"), [(True, '{"a": true}'), (False, "{'a': true}")])
async def test_json_in_single_quotes_gets_double_ones(world, is_small, saved):
    write = call("write", file_path="a.json", content="{'a': true}")
    await run(world, write, "done", is_small=is_small)
    assert (world.workspace / "a.json").read_text() == saved


async def test_a_failed_call_becomes_a_note_until_fresh_tries_run_out(world):
    world.write("a.cfg", "mode: slow\n")
    steps = (edit(f"speed {n}", "x") for n in range(4))
    session, requests = await run(world, *steps, "I cannot.", prompt="Speed it up")
    first, second, *_, last = (request.messages for request in requests)
    assert len(second) == len(first)
    assert text_of(second[-1]) == "a.cfg is unchanged. It has this text:\n1\tmode: slowSpeed it up"
    assert list(last[len(first) + 1 :: 2]) == facts(session, ToolResult)


async def test_a_search_of_the_tools_for_a_file_becomes_a_note(world):
    _, (first, second) = await run(world, call("find_tools", query="*.bak"), "No.")
    assert len(second.messages) == len(first.messages)
    assert "use glob" in text_of(second.messages[-1])


async def test_a_failed_edit_does_not_show_a_long_unsaved_buffer(world):
    async def read_buffer(path):
        return "unsaved\n" * 1000

    world.write("a.cfg", "short\n")
    (model := in_order(edit("absent", "x"), "no")).is_small = True
    async with world.agent(model=model) as agent:
        await (session := await agent.new_session(editor=Editor(read=read_buffer))).prompt("go")
    assert "old_string is not in the file" in facts(session, ToolResult)[0].text


async def test_a_refusal_is_shown_as_it_is(world):
    settings = {"permissions": {"deny": ["bash(mv *)"]}}
    world.write("a", "text")
    session, requests = await run(world, call("rename", path="a", to="b"), "no", settings=settings)
    assert codes(session) == ["PERMISSION_DENIED"]
    assert requests[-1].messages[-1].code == "PERMISSION_DENIED"


async def test_rename_quotes_its_paths_overwrites_nothing_and_is_only_for_files(world):
    odd, kept = "-a $(touch made).txt", world.write("kept.txt", "mine")
    world.write(odd, "text")
    (world.workspace / "docs").mkdir()
    steps = (call("rename", file_path=odd, to=to) for to in ("kept.txt", "total", "docs", "b.txt"))
    session, _ = await run(world, *steps, "ok")
    assert codes(session) == ["TOOL_FAILED", "TOOL_FAILED", None, "TOOL_FAILED"]
    assert sorted(path.name for path in world.workspace.rglob("*")) == [odd, "docs", "kept.txt"]
    assert kept.read_text() == "mine"


async def test_a_change_that_is_claimed_and_not_made_is_followed_up_and_then_reported(world):
    world.write("b.py", "")
    session, requests = await run(world, "I fixed it.", "I have fixed it.", prompt="Fix it")
    assert requests[-1].required_call.name == "read"
    assert "no call of this turn made one" in facts(session, Notice)[-1].title

    session, _ = await run(world, call("write", file_path="a", text="b"), "I created a.")
    assert not facts(session, Notice)


async def test_a_path_is_repaired_only_to_a_file_that_it_can_stand_for(world):
    for name in ("web/app.json", "top.json", "api/main.py", "a/twin.py", "b/twin.py"):
        world.write(name, name)
    given = "app.json", "/made/up/top.json", "other/app.json", "api/top.json", "twin.py"
    session, _ = await run(world, *(call("read", file_path=path) for path in given), "done")
    first, second, *_ = facts(session, ToolResult)
    assert (first.text, second.text) == ("1\tweb/app.json", "1\ttop.json")
    assert codes(session)[2:] == ["TOOL_FAILED"] * 3


@pytest.mark.timeout(20)
async def test_a_long_path_is_parsed_once_however_many_files_there_are(world):
    for number in range(3000):
        world.write(f"{number}.txt", "text")
    session, _ = await run(world, call("read", file_path="a/" * 300_000 + "7.txt"), "done")
    assert facts(session, ToolResult)[0].text == "1\ttext"


@pytest.mark.parametrize(
    ("prompt", "told"),
    [
        ("Make a.py, then run it.", "bash"),
        ("Make a.py, but do not run it.", None),
        ("Make a.py, which a cron job will load and run.", None),
    ],
)
async def test_a_run_that_was_asked_for_is_followed_up_once(world, prompt, told):
    steps = call("write", file_path="a.py", text="1"), "Made.", "No."
    _, requests = await run(world, *steps, prompt=prompt)
    assert [request.required_call.name for request in requests[2:]] == ([told] if told else [])
