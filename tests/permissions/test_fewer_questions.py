"""The sandbox as the gate sees it, reviews that are not repeated, and a rejection with a note."""

import shutil

import pytest

import nod
from nod.permissions import Gate
from nod_protocol.settings import Settings
from tests.support.models import FunctionModel, codes, in_order
from tests.support.world import call

CONFINED, LEAVING = {"sandbox": ["confined"]}, {"sandbox": ["leaves_sandbox"]}


@pytest.mark.parametrize("mode", ["ask", "code"])
async def test_a_confined_command_is_resolved_after_deny_and_ask_rules(world, desk, mode):
    world.write(".env", "")
    at = desk(mode, deny=["bash(git push*)"], ask=["bash(deploy *)"])
    wanted = {
        "make > log; cat .env; rm -r .git": "mode",
        "make && git push": "denied",
        "deploy now": "user",
        "git $ACTION": "user",
    }
    assert {line: await at.outcome("bash", line, **CONFINED) for line in wanted} == wanted
    assert at.reviews == []


async def test_a_sandbox_that_asks_resolves_nothing_but_reading(world, desk):
    at, settings = desk(), Settings.model_validate({"sandbox": {"ask": True}})
    at.gate = Gate(settings, at.workspace, world.home, world.home / "outputs", environ=world.env)
    assert await at.outcome("bash", "make", **CONFINED) == "user"
    assert await at.outcome("bash", "ls", **CONFINED) == "free"


async def test_nothing_leaves_the_sandbox_as_only_reading(world, desk):
    at = desk(allow=["bash(make *)"])
    wanted = {"ls": "user", "cd .": "user", "make && cat a": "user", "cd . && make": "rule"}
    assert {line: await at.outcome("bash", line, **LEAVING) for line in wanted} == wanted
    assert {each.reason for each in at.questions} == {"It leaves the sandbox."}


async def test_the_user_is_told_of_a_command_that_leaves_the_sandbox_unasked(desk):
    at = desk("code", allow=["bash(make *)"])
    await at.decide("bash", "make", **CONFINED)
    await at.decide("bash", "make")
    assert at.warnings == []
    await at.decide("bash", "make", **LEAVING)
    await at.decide("bash", "deploy", **LEAVING)
    assert [each.partition(" allowed")[0] for each in at.warnings] == [
        "The rule bash(make *)",
        "The automatic review",
    ]


@pytest.mark.skipif(not shutil.which("bwrap"), reason="The sandbox needs bubblewrap.")
def test_an_unattended_run_shows_that_a_rule_let_a_command_leave(world):
    world.script(call("bash", command="touch a", description="Tidy", unconfined=True), "Done.")
    done = world.run("ask", "--sandbox", "--allow", "bash(touch *)", "Go.")
    assert "Running outside the sandbox: touch a" in done.stderr
    assert (world.workspace / "a").exists()


async def test_a_grant_inside_the_sandbox_does_not_cover_leaving_it(desk):
    at = desk(deny=["bash(git push*)"])
    at.answer = "allow_session"
    outcomes = [await at.outcome("bash", "git $A", **it) for it in (CONFINED, CONFINED, LEAVING)]
    assert outcomes == ["user", "grant", "user"]


async def test_the_same_action_is_reviewed_once_in_a_turn(world):
    a, b = (call("bash", command=f"touch {name}") for name in "ab")
    steps = iter([a, b, a, "Done.", a, "Done."])
    verdict = '{"decision": "allow", "reason": "Fine"}'
    model = FunctionModel(lambda request: next(steps) if request.purpose == "step" else verdict)
    async with world.agent(model=model, settings={"permission_mode": "code"}) as agent:
        session = await agent.new_session()
        for reviews in (2, 3):
            await session.prompt("Go.")
            assert sum(each.purpose == "review" for each in model.requests) == reviews
    assert codes(session) == [None] * 4


async def test_what_the_user_says_in_a_turn_gets_an_action_a_new_review(desk):
    at = desk("code")
    assert await at.outcome("bash", "make") == "review"
    at.user_words, at.verdict = ("Tidy up.", "No make."), '{"decision": "deny", "reason": "No"}'
    assert await at.outcome("bash", "make") == "denied"


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("note", ["Use the other one.", None])
async def test_a_rejection_with_a_note_stops_the_rest_of_the_reply(world, parallel, note):
    ran, asked = [], []

    @nod.tool(sensitive=True, parallel=parallel)
    async def act(number: int) -> None:
        ran.append(number)

    async def approve(request):
        asked.append(request)
        return nod.Approval(decision="allow" if asked[1:] else "reject", note=note)

    model = in_order([call("act", number=n) for n in (1, 2, 3)], call("act", number=4), "Done.")
    async with world.agent(model=model, tools=[act], on_permission=approve) as agent:
        session = await agent.new_session()
        await session.prompt("Go.")
    rest = "ABORTED_BEFORE_DISPATCH" if note else None
    assert codes(session) == ["USER_REJECTED", rest, rest, None]
    assert (sorted(ran), len(asked)) == (([4], 2) if note else ([2, 3, 4], 4))
    assert (note or "rejected") in model.requests[1].messages[-3].text
