"""While a session plans, nothing changes, and the user ends that by accepting a plan."""

import pytest

import nod
from nod_protocol.record import ToolResult
from tests.support.models import FunctionModel, codes, facts, in_order, text_of
from tests.support.world import call

DENIED = "PERMISSION_DENIED"
PLAN = call("present_plan", plan="1. Write a.txt")
WRITE = call("write", file_path="a.txt", content="a")
OPEN = {"planning": True, "permission_mode": "code", "permissions": {"allow": ["*"]}}


def answering(*answers):
    async def approve(request):
        approve.asked.append(request)
        return answers[len(approve.asked) - 1]

    approve.asked = []
    return approve


def notices(request):
    texts = map(text_of, request.messages)
    return [text.partition("]")[0] for text in texts if text.startswith("[Planning")]


async def test_whatever_could_change_something_is_denied_under_any_rule(world):
    world.write("README.md", "Hello.")
    ran = []

    @nod.tool
    def refund() -> None:
        ran.append("refund")

    @nod.tool(kind="read")
    def look_up() -> None:
        ran.append("look_up")

    changing = [
        WRITE,
        call("bash", command="touch a.txt"),
        call("bash", command="ls > a.txt"),
        call("memory_save", content="A fact.", scope="workspace"),
        call("skill_create", name="a", description="A skill.", body="Do it."),
        call("refund"),
    ]
    reading = [
        call("read", file_path="README.md"),
        call("bash", command="cat README.md | wc -c"),
        call("look_up"),
        call("job_list"),
    ]
    program = call("run_code", code="await write(file_path='a.txt', content='a')")
    steps = *changing, *reading, program, "Done."
    async with world.agent(*steps, settings=OPEN, tools=[refund, look_up]) as agent:
        session = await agent.new_session()
        result = await session.prompt("Plan it.")
    assert codes(session)[:-1] == [DENIED] * len(changing) + [None] * len(reading)
    assert "Planning is on" in facts(session, ToolResult)[-1].text
    assert (ran, result.unapproved) == (["look_up"], ())
    assert [each.name for each in world.workspace.iterdir()] == ["README.md"]


@pytest.mark.parametrize(
    "asked", [("mcp__a__b",), ("scheduled_task_create", "x"), ("pwsh", "ls"), ("bash", "make")]
)
async def test_no_grant_and_no_sandbox_lets_a_change_through(desk, asked):
    at = desk()
    at.answer = "allow_session"
    assert await at.outcome(*asked) == "user"
    at.planning = True
    assert await at.outcome(*asked) == await at.outcome(*asked, sandbox=["confined"]) == "denied"


async def test_a_child_is_told_and_denied_and_cannot_end_planning(world):
    parent, child = iter([call("subagent", prompt="Do it."), "Done."]), iter([PLAN, WRITE, "No."])
    model = FunctionModel(lambda r: next(child if "Do it." in text_of(r.messages[0]) else parent))
    approve = answering()
    async with world.agent(model=model, settings=OPEN, on_permission=approve) as agent:
        session = await agent.new_session()
        await session.prompt("Plan it.")
        assert session.planning
    last = model.requests[-2]
    assert notices(last) == ["[Planning is on"]
    assert "Nobody can accept" in last.messages[-3].text
    assert (last.messages[-1].code, approve.asked) == (DENIED, [])


async def test_the_user_sends_a_plan_back_and_then_accepts_it(world):
    model = in_order(PLAN, WRITE, PLAN, WRITE, "Done.", "Hello.")
    approve = answering(
        nod.Approval(decision="reject", note="Add a test."), nod.Approval(decision="allow")
    )
    async with world.agent(model=model, settings=OPEN, on_permission=approve) as agent:
        session = await agent.new_session()
        await session.prompt("Plan it.")
        await session.prompt("Hello.")
    assert codes(session) == ["USER_REJECTED", DENIED, None, None]
    assert "Add a test.\nPlanning is still on." in facts(session, ToolResult)[0].text
    request = approve.asked[0]
    assert (request.access.plan, request.grant, request.rules) == ("1. Write a.txt", None, [])
    *turn, after = model.requests
    assert all((each.system, each.tools) == (turn[0].system, turn[0].tools) for each in turn)
    assert notices(turn[2]) == ["[Planning is on"]
    assert notices(after) == ["[Planning is on", "[Planning is off"]
    offered = [[tool.name for tool in each.tools] for each in (turn[0], after)]
    assert ["present_plan" in names for names in offered] == [True, False]
    async with world.agent("Hello.") as agent:
        assert not (await agent.open_session(session.id)).planning


async def test_planning_that_starts_while_the_user_is_asked_stops_the_call(world):
    async def approve(request):
        session.set_planning(True)
        return nod.Approval(decision="allow")

    model = in_order(WRITE, "A plan.")
    async with world.agent(model=model, on_permission=approve) as agent:
        session = await agent.new_session()
        await session.prompt("Write it.")
    assert codes(session) == [DENIED]
    assert list(map(notices, model.requests)) == [[], ["[Planning is on"]]


async def test_the_model_is_told_again_after_a_summary(world):
    model = in_order("A plan. " * 500, "More. " * 500, "Yet more.")
    async with world.agent(model=model, settings=OPEN) as agent:
        session = await agent.new_session()
        for prompt in ("Plan it.", "Go on.", "/compact", "Go on."):
            await session.prompt(prompt)
    assert "SUMMARY" in text_of(model.requests[-1].messages[0])
    assert notices(model.requests[-1]) == ["[Planning is on"]
    assert "present_plan" not in [tool.name for tool in model.requests[0].tools]


async def test_a_rewind_a_fork_and_a_resumed_session_go_on_planning(world):
    settings = {"permissions": {"allow": ["*"]}}
    model = in_order("One.", "Two.", WRITE, "No.")
    async with world.agent(model=model, settings=settings) as agent:
        session = await agent.new_session()
        await session.prompt("One.")
        session.set_planning(True)
        await session.prompt("Two.")
        await session.rewind(1)
        await session.prompt("Write it.")
        assert codes(session) == [DENIED]
        assert (await session.fork()).planning
    async with world.agent("Hello.") as agent:
        assert (await agent.open_session(session.id)).planning


def test_an_unattended_run_prints_the_plan_and_succeeds(world):
    world.script(WRITE, PLAN, "That is my plan.")
    done = world.run("ask", "--plan", "Plan it.")
    assert (done.returncode, done.stdout) == (0, "1. Write a.txt\n"), done.stderr
    assert list(world.workspace.iterdir()) == []
