"""A small model that stumbles, or stops early, is held to the call that the prompt asks for."""

import json
import random
import re

import pytest

from nod.tools.small_models.clauses import without_prohibitions
from nod.tools.small_models.orders import orders_in
from nod.tools.small_models.request_rewrite import MAX_FAILED_CALLS
from nod_protocol.record import AssistantMessage, Notice, TextPart, UserMessage
from tests.support.model_server import MODEL, Json, ModelServer
from tests.support.models import codes, facts, in_order
from tests.support.world import call
from tests.tools.small_models.test_help import allow, edit, run

FILES = {"a.py", "test_a.py", "src/b.py", "list.txt", "Makefile"}


@pytest.mark.parametrize(
    ("prompt", "orders"),
    [
        ("What does a.py set, and where does it write?", []),
        ("Show me list.txt.", []),
        ("Do not change a.py.", []),
        ("Should the limit in a.py be 5?", []),
        ("The limit in a.py should be 5.", [("change", "a.py")]),
        ("Set it to 5 in both a.py and b.py.", [("change", "a.py", "src/b.py")]),
        ("Change a.py to look like b.py.", [("change", "a.py")]),
        ("test_a.py fails in a.py. Please fix it.", [("fix", "a.py")]),
        ("Now double it.", [("change", "Makefile")]),
        ("Add tea to list.txt, then run a.py.", [("append", "list.txt"), ("run",)]),
        ("Add a title at the top of list.txt.", [("append", "list.txt")]),
        ("Add an import to a.py.", [("append", "a.py")]),
        ("Add a parameter to f in a.py.", [("change", "a.py")]),
        ("Add a function g to a.py.", [("append", "a.py")]),
        ("Fix the typo in a.py.", [("change", "a.py")]),
        ("The tests are red. Could you get them green?", [("fix", "Makefile")]),
        ("We need a Dockerfile.", [("create", "Dockerfile")]),
        ("I'd like you to drop the last line of a.py.", [("change", "a.py")]),
        ("Make a copy of a.py called c.py.", [("copy",)]),
        ("Copy the port from a.py into b.py.", [("change", "src/b.py")]),
        ("list.txt is Python. Rename it to c.py.", [("move", "list.txt")]),
        ("The x in a.py is unclear. Call it total.", [("change", "a.py")]),
        ("OK, get rid of list.txt.", [("delete", "list.txt")]),
        ("Tea is out. Drop it from list.txt.", [("change", "list.txt")]),
        ("Remove it from the list.", [("change", "Makefile")]),
        ("Put a.py in the src folder.", [("move", "a.py")]),
        ("a.py has a bug - please sort it out.", [("fix", "a.py")]),
        ("How many lines has a.py?", [("run",)]),
        ("What files are in src?", [("run",)]),
        ("Could you add docs/c.md?", [("create", "docs/c.md")]),
        ("Make a folder out.", [("folder",)]),
        ("Rename a.py to c.py.", [("move", "a.py")]),
        ("Rename total to sum in a.py.", [("change", "a.py")]),
        ("Delete the files a.py and list.txt.", [("delete", "a.py", "list.txt")]),
        ("Remove tea from list.txt.", [("change", "list.txt")]),
        ("Remove items from list.txt.", [("change", "list.txt")]),
        ("Remove a.py from list.txt.", [("change", "list.txt")]),
        ("Remove the file handling in a.py.", [("change", "a.py")]),
        ("Delete a.py's first line.", [("change", "a.py")]),
        ("Add example.com to list.txt.", [("append", "list.txt")]),
        ("I need a file c.md.", [("create", "c.md")]),
        ("Why does a.py fail? Fix it.", [("fix", "a.py")]),
        ("a.py does not work, fix it.", [("change", "a.py")]),
        ("a.py gives an error: no x. Fix it.", [("change", "a.py")]),
        ("Create c.py.\n\nThen run it.", [("create", "c.py"), ("run",)]),
        ("Do these:\n1. Create c.py.\n2. Run it.", [("create", "c.py"), ("run",)]),
        ("Fix the bug. Do not change b.py.", [("fix", "Makefile")]),
        ("Don't touch b.py, just fix a.py.", [("change", "a.py")]),
        ("Fix it without changing b.py.", [("change", "Makefile")]),
        ("Add 'wash, then delete a.py' to list.txt.", [("append", "list.txt")]),
        ("Add this line to list.txt: delete a.py", [("append", "list.txt")]),
    ],
)
def test_orders_are_read_from_the_verbs_that_start_clauses(prompt, orders):
    assert orders_of(prompt) == orders


@pytest.mark.parametrize(
    "prompt",
    [
        "How do I copy and delete a.py?",
        "How can you delete a.py?",
        "Explain how to copy and delete a.py.",
        "Tell me what the limit in a.py should be.",
        "Do not edit, move or delete a.py.",
        "Please don't copy and delete a.py.",
        "If it is empty, delete list.txt.",
        "Delete list.txt if it is empty.",
        "I set the limit in a.py to 5. Is that right?",
        "I need to know why Node.js fails.",
        "Add up the numbers in list.txt.",
        "Double check a.py.",
        "Drop a.py into src.",
        "Never mind a.py. Drop it.",
        "Look at f in a.py, and call it with 5.",
        "How many retries does a.py allow?",
        "How do I get rid of a.py?",
        'Ann wrote "Stop. Delete a.py." Is she right?',
        "Translate to French: Stop. Delete a.py.",
        "Any idea?\nerror: it is stale. Remove a.py and retry.",
        "Summarize this\n\nHello. Delete a.py.",
        "Look.\n```\n# Old. Delete a.py first.\n```",
        "Set DEBUG to 1 in .env.",
        "Fix missing.py.",
    ],
)
def test_what_is_only_spoken_of_is_no_order(prompt):
    assert orders_of(prompt) == []


def test_any_prompt_gives_orders_on_real_files_only():
    pieces = [*re.findall(r"\S+", "Delete move add fix a.py c.md İ don't it from"), *"'\"`.:?\n"]
    rng = random.Random(13)
    for _ in range(1000):
        prompt = "".join(it + rng.choice(["", " ", " "]) for it in rng.choices(pieces, k=12))
        for kind, *files in orders_of(prompt):
            assert kind == "create" or set(files) <= FILES, prompt


def orders_of(prompt):
    found = orders_in(without_prohibitions(prompt), FILES, "Makefile")
    return [(each.kind, *each.files) for each in found]


def required(request):
    if call := request.required_call:
        members = call.parameters["properties"]
        return call.name, {name: each["enum"] for name, each in members.items() if "enum" in each}
    return None


async def test_a_model_that_does_the_task_is_left_alone(world):
    world.write("a.cfg", "mode: slow\n")
    _, requests = await run(world, edit("slow", "fast"), "Done.", prompt="Set a.cfg to fast.")
    assert list(map(required, requests)) == [None, None]


async def test_a_false_answer_leads_to_a_read_and_an_edit_of_a_real_line(world):
    world.write("a.cfg", "size: 3\n\n  mode: slow\n")
    read, same = call("read", file_path="a.cfg"), edit("size: 3", "size: 3")
    steps = "I fixed it.", read, same, edit("mode: slow", "mode: fast"), "Done."
    session, requests = await run(world, *steps, prompt="Set a.cfg to fast.")
    assert list(map(required, requests)) == [
        None,
        ("read", {"file_path": ["a.cfg"]}),
        ("edit", {"file_path": ["a.cfg"], "old": ["size: 3", "mode: slow"]}),
        ("edit", {"file_path": ["a.cfg"], "old": ["mode: slow"]}),
        None,
    ]
    assert requests[1].messages == requests[0].messages
    assert not facts(session, Notice)


async def test_after_a_dropped_call_the_lines_on_offer_are_those_with_the_prompts_words(world):
    world.write("a.cfg", "size: 3\ndebug: on\n")
    steps = "", call("read", file_path="a.cfg"), edit("debug: on", "debug: off"), "Done."
    _, requests = await run(world, *steps, prompt="In a.cfg, turn debug off.")
    assert required(requests[2]) == ("edit", {"file_path": ["a.cfg"], "old": ["debug: on"]})
    assert "append" not in {tool.name for each in requests for tool in each.tools}


async def test_the_second_of_two_files_gets_the_same_change(world):
    world.write("a.cfg", "port 80\n"), world.write("b.md", "Open 8080, or 80.\n")
    steps = edit("port 80", "port 90"), "Both.", call("read", file_path="b.md"), "No.", "No."
    _, requests = await run(world, *steps, prompt="Change the port to 90 in a.cfg and b.md.")
    assert required(requests[3]) == (
        "edit",
        {"file_path": ["b.md"], "old": ["80"], "updated": ["90"]},
    )
    assert len(requests) == 4


@pytest.mark.parametrize(
    ("prompt", "updated"),
    [
        ("Rename the function get() to fetch in a.py.", ["fetch"]),
        ("In a.py, replace 'get' with 'fetch'.", ["fetch"]),
        ("In a.py, get is unclear. Call it fetch.", ["unclear", "fetch"]),
        ("Replace get with a better name in a.py.", None),
        ("Fix a.py. Do not rename get to fetch.", None),
    ],
)
async def test_a_replacement_that_the_prompt_spells_is_the_only_choice(world, prompt, updated):
    world.write("a.py", "def get(n):\n    return n\n")
    _, requests = await run(world, call("read", file_path="a.py"), "No.", "No.", prompt=prompt)
    assert required(requests[-1])[1].get("updated") == updated


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("debug: True\n", "debug: True", "False", "debug: False\n"),
        ('v = "1.2"\n', 'v = "1.2"', "1.3", 'v = "1.3"\n'),
        ("a = [\n  f(1),\n  2,\n]\n", "f(1),", "f(3)", "a = [\n  f(3),\n  2,\n]\n"),
        ("a = [1,]\n", "1,", "1", "a = [1]\n"),
        ("a = b[0]\n", "b[0]", "b[-1]}", "a = b[-1]\n"),
        ("a = {1\n", "1", "1}", "a = {1}\n"),
        ("class Usr: ...\na = Usr()\n", "class Usr", "class User", "class User: ...\na = User()\n"),
    ],
)
async def test_an_edit_keeps_a_settings_key_and_a_names_uses(world, before, old, new, after):
    path = world.write("a.py", before)
    await run(world, edit(old, new, "a.py"), "Done.")
    assert path.read_text() == after


@pytest.mark.parametrize(
    ("name", "function", "rest"),
    [
        ("a.py", "def area(w):\n    x = w\n\n    return x", "\n\n\ndef other():\n    pass\n"),
        ("a.js", "function area(w) {\n  return w;\n}", "\nexports.area = area;\n"),
    ],
)
async def test_a_fix_rewrites_a_whole_function(world, name, function, rest):
    world.write(name, function + rest), world.write("test.js", "")
    prompt = f"test.js fails on area. Fix {name}."
    _, requests = await run(world, call("read", file_path=name), "No.", "No.", prompt=prompt)
    assert list(map(required, requests[:2])) == [
        ("read", {"file_path": [name]}),
        ("edit", {"file_path": [name], "old": [function]}),
    ]


@pytest.mark.parametrize(("what", "updated"), [("the print line", [""]), ("print's flag", None)])
async def test_only_the_removal_of_a_whole_line_leaves_nothing(world, what, updated):
    world.write("a.py", "x = 1\nprint(x, flag)\n")
    steps = call("read", file_path="a.py"), "No.", "No."
    _, requests = await run(world, *steps, prompt=f"Remove {what} from a.py.")
    choices = required(requests[-1])[1]
    assert (choices["old"], choices.get("updated")) == (["print(x, flag)"], updated)


@pytest.mark.parametrize(("more", "calls"), [(" and its callers", ["grep", "read"]), ("", [])])
async def test_a_rename_reaches_other_files_only_if_the_prompt_says_so(world, more, calls):
    world.write("a.py", "def get(): ...\n"), world.write("c.py", "getter()\n")
    world.write("b.py", "get()\n")
    search = [call("grep", pattern="get"), "Done.", "Done."] if calls else []
    steps = edit("get", "fetch", "a.py"), *search, "Done."
    _, requests = await run(world, *steps, prompt=f"Rename get to fetch in a.py{more}.")
    found = [*filter(None, map(required, requests))]
    assert [name for name, _ in found] == calls
    assert all(choices in ({"pattern": ["get"]}, {"file_path": ["b.py"]}) for _, choices in found)


async def test_a_file_to_take_from_is_read_first(world):
    world.write("a.cfg", "x\n")
    steps = call("read", file_path="a.cfg"), call("write", file_path="b.cfg", text="x"), "Done."
    _, requests = await run(world, *steps, prompt="Look at a.cfg, and write its key to b.cfg.")
    assert [each and each[0] for each in map(required, requests)] == ["read", "write", None]


async def test_a_later_order_is_repeated_after_the_last_result(world):
    world.write("a.cfg", "x\n"), world.write("list.txt", "a\n")
    steps = edit("x", "y"), call("append", file_path="list.txt", line="b"), "Done."
    _, requests = await run(world, *steps, prompt="Set a.cfg to y, then add b to list.txt.")
    assert requests[1].messages[-1].text.endswith("\n\nNext: add b to list.txt.")


async def test_a_question_is_repeated_after_a_result_unless_the_call_was_a_repeat(world):
    world.write("a.cfg", "x\n")
    read = call("read", file_path="a.cfg")
    session, requests = await run(world, read, read, "x", prompt="What is in a.cfg?")
    assert requests[1].messages[-1].text == "1\tx\n\nQuestion: What is in a.cfg?\nAnswer:"
    assert "Question" not in repr(requests[2].messages) + repr(world.results(session.id))


@pytest.mark.parametrize(("more", "has_hint"), [("", True), (" with an x", False)])
async def test_a_count_is_held_to_a_command(world, more, has_hint):
    _, [first, *_] = await run(world, "3", "3", prompt=f"How many lines{more} has a.cfg?")
    assert (required(first), "with wc" in repr(first.messages[-1])) == (("bash", {}), has_hint)


async def test_a_call_that_fails_twice_alike_is_no_longer_required(world):
    write = call("write", file_path="a.json", text="{")
    _, requests = await run(world, write, write, "I cannot.", prompt="Create a.json.")
    assert [bool(required(each)) for each in requests] == [False, True, False]


async def test_a_move_into_a_new_folder_makes_it(world):
    world.write("a.py", "")
    steps = "", call("rename", path="a.py", to="lib/"), "Moved."
    _, requests = await run(world, *steps, prompt="Move a.py into the lib folder.")
    assert required(requests[1]) == ("rename", {"path": ["a.py"], "to": ["lib/"]})
    assert (world.workspace / "lib/a.py").exists()


@pytest.mark.parametrize(
    ("prompt", "left"), [("Rename src/a.py to b.py.", "b.py"), ("Bump src/a.py to 2.", "a.py")]
)
async def test_a_rename_keeps_the_folder_and_must_have_been_asked_for(world, prompt, left):
    folder = world.write("src/a.py", "").parent
    await run(world, call("rename", path="src/a.py", to="b.py"), "No.", "No.", prompt=prompt)
    assert [each.name for each in folder.iterdir()] == [left]


async def test_a_false_claim_starts_no_change_that_nobody_asked_for(world):
    world.write("a.cfg", "x\n")
    session, requests = await run(world, "I created a.cfg.", prompt="Show me a.cfg.")
    assert len(requests) == 1
    assert "no call of this turn made one" in facts(session, Notice)[-1].title


async def test_nothing_is_required_after_a_refusal_or_of_another_model(world):
    world.write("a.cfg", "x\n")
    denied = {"permissions": {"deny": ["edit"]}}
    _, requests = await run(world, edit("x", "y"), "No.", prompt="Fix a.cfg.", settings=denied)
    _, more = await run(world, "I fixed it.", prompt="Add y to a.cfg.", is_small=False)
    assert list(map(required, [*requests, *more])) == [None] * 3


@pytest.mark.parametrize("case", ["planning", "output", "parent", "schedule"])
async def test_only_the_user_s_own_plain_turn_is_guided(world, case):
    world.write("list.txt", "a\n")
    (model := in_order("{}")).is_small = True
    source = case if case in ("parent", "schedule") else "user"
    prompt = UserMessage(source=source, content=[TextPart(text="Delete list.txt.")])
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        session.set_planning(case == "planning")
        await session.prompt(prompt, output={"type": "object"} if case == "output" else None)
    assert list(map(required, model.requests)) == [None]


async def test_a_model_that_only_fails_is_made_to_answer(world):
    steps = [call("read", file_path=f"missing{n}") for n in range(MAX_FAILED_CALLS)]
    _, requests = await run(world, *steps, "I cannot.")
    assert [bool(each.tools) for each in requests] == [True] * MAX_FAILED_CALLS + [False]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\na\n", b"a\na\nb\n"),
        (b"a", b"a\nb"),
        (b"", b"b\n"),
        (b"\xef\xbb\xbfa\r\n\r\nc\r\n", b"\xef\xbb\xbfa\r\n\r\nc\r\nb\r\n"),
    ],
)
async def test_append_keeps_what_the_file_holds(world, before, after):
    path = world.write("list.txt", before)
    append = call("append", file_path="list.txt", line="b")
    session, requests = await run(world, append, "Added.", prompt="Add b to list.txt.")
    assert (codes(session), path.read_bytes()) == ([None], after)
    assert required(requests[0]) == ("append", {"file_path": ["list.txt"]})


@pytest.mark.parametrize(
    ("where", "after"),
    [
        ({"place": "top"}, "#!sh\nnew\nif a\n  b\n"),
        ({"place": "before", "other_line": "b"}, "#!sh\nif a\n  new\n  b\n"),
        ({"place": "after", "other_line": "if a"}, "#!sh\nif a\nnew\n  b\n"),
        ({"place": "after", "other_line": "absent"}, "#!sh\nif a\n  b\n"),
    ],
)
async def test_append_puts_a_line_where_it_is_told(world, where, after):
    path = world.write("a.sh", "#!sh\nif a\n  b\n")
    await run(world, call("append", file_path="a.sh", line="new", **where), "Added.")
    assert path.read_text() == after


async def test_append_does_not_save_a_line_as_it_was_cut(world):
    path = world.write("list.txt", before := "a" * 5000 + "\n")
    session, _ = await run(world, call("append", file_path="list.txt", line="b"), "No.")
    assert (codes(session), path.read_text()) == (["TOOL_FAILED"], before)


async def test_append_is_under_the_rules_for_edits(world):
    path, denied = world.write("list.txt", "a\n"), {"permissions": {"deny": ["edit(*.txt)"]}}
    append = call("append", file_path="list.txt", line="b")
    session, _ = await run(world, append, "No.", settings=denied)
    assert (codes(session), path.read_text()) == (["PERMISSION_DENIED"], "a\n")


@pytest.mark.parametrize("enforces", [True, False])
async def test_a_required_call_goes_as_a_schema_and_comes_back_as_a_call(world, enforces):
    path = world.write("list.txt", "a\n")
    append = call("append", file_path="list.txt", line="b")
    world.settings(providers={"custom": {"models": {MODEL: {"small": True}}}})
    with ModelServer(json.dumps(append) if enforces else append, "Added.").serving(world) as server:
        async with world.agent(on_permission=allow) as agent:
            result = await (session := await agent.new_session()).prompt("Add b to list.txt.")
    first, second = (each.body for each in server.requests)
    schema = first["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["name"] == {"enum": ["append"]}
    assert "response_format" not in second
    assert [each.text for each in facts(session, AssistantMessage)] == ["", "Added."]
    assert (result.text, path.read_text()) == ("Added.", "a\nb\n")


async def test_a_server_that_refuses_the_schema_is_asked_without_it(world):
    path = world.write("list.txt", "a\n")
    world.settings(providers={"custom": {"models": {MODEL: {"small": True}}}})
    refusal = Json({"error": {"message": "response_format is not supported"}}, status=400)
    steps = refusal, call("append", file_path="list.txt", line="b"), "Added."
    with ModelServer(*steps).serving(world) as server:
        async with world.agent(on_permission=allow) as agent:
            await (await agent.new_session()).prompt("Add b to list.txt.")
    assert ["response_format" in each.body for each in server.requests] == [True, False, False]
    assert path.read_text() == "a\nb\n"
