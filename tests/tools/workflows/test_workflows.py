import anyio
import pytest

from nod.providers import ModelError
from nod_protocol.record import ToolResult
from tests.support.model_server import ModelServer
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call

SQUARES = """
import asyncio
phase("Square")
answers = await asyncio.gather(*[agent(str(n), label=f"n{n}") for n in range(args["count"])])
log("summing", len(answers))
sum(int(answer) for answer in answers)
"""


def model_for(workflow, child):
    """The root starts `workflow` after each prompt, and `child(request)` answers for the rest."""

    def decide(request):
        if request.messages[0].source == "parent":
            return child(request)
        return "done" if isinstance(request.messages[-1], ToolResult) else workflow

    return FunctionModel(decide)


def square(request):
    return str(int(text_of(request.messages[0])) ** 2)


async def result_of(world, script, child, **arguments):
    async with world.agent(
        model=model_for(call("workflow", script=script, **arguments), child)
    ) as agent:
        await (session := await agent.new_session()).prompt("go")
    return facts(session, ToolResult)[0]


@pytest.mark.parametrize(("arguments", "cap"), [({}, 8), ({"concurrency": 3}, 3)])
async def test_children_run_at_once_up_to_the_cap(world, arguments, cap):
    running, peaks, full = [], [], anyio.Event()

    async def child(request):
        running.append(1)
        peaks.append(len(running))
        if len(running) == cap:
            full.set()
        await full.wait()
        running.pop()
        return square(request)

    result = await result_of(world, SQUARES, child, args={"count": 20}, **arguments)
    assert result.text == "## Square\nsumming 20\n2470\n[Agents: 20 ran, 0 reused, 0 failed]"
    assert max(peaks) == cap


async def test_an_answer_is_checked_against_its_schema_and_a_failed_child_gives_none(world):
    script = """
shape = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
[await agent(prompt, schema=shape) for prompt in ("learns", "stubborn", "broken")]
"""

    def child(request):
        prompt, corrected = text_of(request.messages[0]), len(request.messages) > 1
        if prompt.startswith("broken"):
            return ModelError("PROVIDER_ERROR", "Down.")
        return (
            'Here:\n```json\n{"n": 1}\n```'
            if corrected and prompt.startswith("learns")
            else '{"n": "1"}'
        )

    result = await result_of(world, script, child)
    assert result.text.endswith('[{"n":1},null,null]\n[Agents: 1 ran, 0 reused, 2 failed]')
    assert "at $.n: '1' is not of type 'integer'" in result.text


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("await agent('a', schema={'type': 5})", "not a JSON Schema"),
        ("await agent(5)", "needs a prompt"),
    ],
)
async def test_a_bad_task_fails_the_script_clearly(world, script, words):
    result = await result_of(world, script, square)
    assert (result.code, words in result.text) == ("CODE_RUN_FAILED", True)


async def test_the_number_of_children_is_limited(world, monkeypatch):
    monkeypatch.setattr("nod.tools.workflows.tool.MAX_CHILDREN", 3)
    result = await result_of(world, "while True: await agent('1')", square)
    assert "at most 3 agents" in result.text


async def test_after_a_cancel_finished_children_are_reused_but_not_after_an_end(world):
    asked = []

    async def child(request):
        asked.append(text_of(request.messages[0]))
        if len(asked) == 4:
            session.cancel()
            await anyio.sleep_forever()
        return square(request)

    model = model_for(call("workflow", script=SQUARES, args={"count": 5}, concurrency=1), child)
    async with world.agent(model=model) as agent:
        assert (
            await (session := await agent.new_session()).prompt("go")
        ).stop_reason == "cancelled"
    async with world.agent(model=model) as agent:
        session = await agent.open_session(session.id)
        await session.prompt("again")
        await session.prompt("and once more")
    assert "".join(asked) == "0123" + "34" + "01234"
    assert facts(session, ToolResult)[1].text.endswith("30\n[Agents: 2 ran, 3 reused, 0 failed]")


def test_after_a_kill_finished_children_are_reused(world):
    asked = []

    def model(request):
        last = request.body["messages"][-1]
        if last["role"] == "tool":
            return "done"
        if not last["content"].isdigit():
            return call("workflow", script=SQUARES, args={"count": 5}, concurrency=1)
        asked.append(last["content"])
        if len(asked) == 4:
            killed.process.kill()
        return str(int(last["content"]) ** 2)

    with ModelServer(model).serving(world):
        killed = world.session()
        with pytest.raises(EOFError):
            killed.prompt()
        killed.process.wait()
        (client := world.connect()).load(killed.session)
        client.prompt()
    assert "".join(asked) == "0123" + "34"
    lost, rerun = world.results(killed.session)
    assert lost["code"] == "TOOL_OUTCOME_UNKNOWN"
    assert rerun["text"].endswith("30\n[Agents: 2 ran, 3 reused, 0 failed]")


def test_phases_and_children_show_as_progress(world):
    script = "phase('Survey')\nawait agent('look', label='scout')"
    world.script(call("workflow", script=script, name="tour"), "ok", children={"look": ["seen"]})
    client = world.session()
    client.prompt()
    progress = str([each for each in client.updates("tool_call_update") if "status" not in each])
    assert ("## Survey" in progress, "scout: done" in progress) == (True, True)
    assert client.calls()[0]["title"] == "Workflow: tour"


FAILS_LATE = """
answers = [await agent(task) for task in args]
print(answers)
1 / 0
"""
TASKS = {
    "a": call("read", file_path="a.txt"),
    "b": call("read", file_path="b.txt"),
    "search": call("grep", pattern="old|new"),
    "writes": call("write", file_path="out.txt", content="made"),
}


@pytest.mark.parametrize(
    ("change", "asked_again", "has_new_text"),
    [
        (lambda world: None, [], False),
        (lambda world: world.write("a.txt", "new"), ["a", "search"], True),
        (lambda world: world.write("deep/c.txt", "new"), ["search"], True),
        (lambda world: (world.workspace / "deep/c.txt").unlink(), ["search"], False),
        (lambda world: (world.workspace / "b.txt").unlink(), ["b", "search"], False),
        (lambda world: world.write(".git/index", ""), [], False),
    ],
    ids=["nothing", "a file", "another", "a deletion", "its deletion", "git status"],
)
async def test_a_failed_workflow_reuses_only_answers_whose_files_are_unchanged(
    world, change, asked_again, has_new_text
):
    for name in ("a.txt", "b.txt", "deep/c.txt", ".git/index"):
        world.write(name, "old")
    asked = []

    async def child(request):
        if isinstance(last := request.messages[-1], ToolResult):
            await anyio.sleep(0.02)
            return last.text
        asked.append(task := text_of(request.messages[0]))
        return TASKS[task]

    model = model_for(call("workflow", script=FAILS_LATE, args=list(TASKS)), child)
    async with world.agent(model=model, mode="code") as agent:
        await (session := await agent.new_session()).prompt("go")
        asked.clear()
        change(world)
        await anyio.sleep(0.02)
        await session.prompt("again")
    assert asked == asked_again
    assert ("new" in facts(session, ToolResult)[1].text) == has_new_text
