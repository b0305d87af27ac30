"""No way of making a call gets round a hook, and a hook shows the model no secret."""

import pytest

from nod_protocol.record import ToolResult
from tests.support.models import FunctionModel, facts, in_order
from tests.support.world import call
from tests.tools.hooks.test_hooks import hook, notices, run, told, write
from tests.tools.schedule.running import CREATE, run_once, schedule

GUARD = hook('case "$NOD_FILE" in */keep/*) exit 2; esac', "read", "edit", "write")
ARGUMENTS = {"file_path": "keep/a.txt", "content": "x"}
PROGRAM = "await write(file_path='keep/a.txt', content='x')"


@pytest.mark.parametrize(
    "calls",
    [
        [call("Write", path="keep/a.txt", content="x")],
        [call("use_tool", name="write", arguments=ARGUMENTS)],
        [call("write", file_path="other/../keep/a.txt", content="x")],
        [call("run_code", code=PROGRAM)],
        [call("workflow", script=PROGRAM)],
        [call("read", file_path="keep/a.txt")] * 3,
    ],
    ids=["repaired", "finder", "dots", "program", "workflow", "parallel"],
)
async def test_a_guard_sees_every_form_of_a_call(world, calls):
    model = in_order(calls, "Done", context_window=16_384)  # Small enough to get the finder.
    async with world.agent(model=model, settings={"hooks": {"tool/before": GUARD}}) as agent:
        await (session := await agent.new_session()).prompt("Go")
    assert ["A hook denied" in it.text for it in facts(session, ToolResult)] == [True] * len(calls)
    assert not list(world.workspace.iterdir())


async def test_a_guard_sees_the_path_that_a_small_models_is_repaired_to(world):
    world.write("keep/a.txt", "hidden")
    model = in_order(call("read", file_path="a.txt"), "Done")
    model.is_small = True
    async with world.agent(model=model, settings={"hooks": {"tool/before": GUARD}}) as agent:
        await (session := await agent.new_session()).prompt("Go")
    assert "A hook denied" in facts(session, ToolResult)[0].text


def test_a_scheduled_run_has_the_guards(world):
    world.settings(hooks={"tool/before": GUARD}, permissions={"allow": ["write"]})
    schedule(world, CREATE)
    [(_, _, outcome)] = run_once(world, write("keep/a.txt"))
    assert ("A hook denied" in outcome, list(world.workspace.iterdir())) == (True, [])


@pytest.mark.parametrize("start", ["subagent", "spawn_teammate"])
async def test_a_check_at_the_end_runs_once_for_what_a_child_did(world, start):
    name = {"name": "ann"} if start == "spawn_teammate" else {}

    def decide(request):
        if len(request.messages) > 1:
            return "Done"
        is_child = request.messages[0].source == "parent"
        return write("a.txt") if is_child else call(start, prompt="Write", **name)

    settings = {"hooks": {"turn/stopping": hook("echo >> checks", "write")}}
    async with world.agent(model=FunctionModel(decide), mode="code", settings=settings) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        await session.prompt("Thanks")
    assert (world.workspace / "checks").read_text() == "\n"


async def test_a_name_that_no_tool_has_is_pointed_out(world):
    hooks = {"tool/before": hook("exit 2", "Edit|Write", "Bash", "job_*", "mcp__git__push")}
    [notice] = notices(world, await run(world, hooks, "Done"))
    assert "'Edit|Write', and no tool has that name" in notice


async def test_the_values_of_a_secret_file_are_kept_out_of_a_hooks_words(world):
    world.write(".env", "DATABASE_PASSWORD=canary-5f3a9c1e7b\n")
    check = hook("[ -e ran ] || { touch ran; . ./.env; echo bad: $DATABASE_PASSWORD; exit 2; }")
    session = await run(world, {"turn/stopping": check}, "Done", "Done")
    assert told(world, session)[0].endswith("bad: [secret]")


async def test_a_hook_finds_the_programs_that_commands_find(world, monkeypatch):
    tool = world.write("bin/checker", "#!/bin/sh\necho > checked\n")
    tool.chmod(0o755)
    (world.user_home / ".bash_profile").write_text(f'PATH="$PATH:{tool.parent}"\n')
    for name, value in {"SHELL": "/bin/bash", "TERM": "dumb", "HOME": world.user_home}.items():
        monkeypatch.setenv(name, str(value))
    await run(world, {"turn/stopping": hook("checker")}, "Done")
    assert (world.workspace / "checked").exists()


async def test_a_stopped_command_keeps_its_output_if_no_hook_would_see_it(world):
    command = call("bash", command="echo so far; sleep 600")
    world.settings(hooks={"tool/before": hook("true")}, permissions={"allow": ["bash"]})
    async with world.agent(command) as agent:
        session = await agent.new_session()
        async with session.stream("Go") as turn:
            async for event in turn:
                if "so far" in getattr(event, "text", ""):
                    turn.cancel()
    assert "so far" in facts(session, ToolResult)[0].text
