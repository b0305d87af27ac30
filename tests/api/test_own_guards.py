"""A session that its own options restrict runs no turn for a handle that has left them out."""

import pytest

import nod
from tests.support.world import call

pytestmark = pytest.mark.anyio


class Guard(nod.Watcher):
    async def on_tool_before(self, fact, session):
        return fact


@nod.tool
def bash(command: str) -> str:
    return "Not run."


@nod.tool(sensitive=True)
def refund() -> str:
    return "Paid."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("watchers", [Guard()]),
        ("tools", [bash]),
        ("settings", {"permissions": {"deny": ["bash"]}}),
        ("settings", {"limits": {"steps": 2}}),
        ("settings", {"preset": "read-only"}),
    ],
)
async def test_a_reopened_session_and_its_fork_demand_the_option(world, name, value):
    async with world.agent("Done", preset="standard") as agent:
        session = await agent.new_session(**{name: value})
        fork = await session.fork()
        await fork.close()
        for id_ in (session.id, fork.id):  # One is still open.
            careless = await agent.open_session(id_, deps=1)
            entries = careless.entries
            with pytest.raises(nod.SettingsError, match=f"`{name}=`"):
                await careless.prompt("Go")
            assert careless.entries == entries
        deliberate = await agent.open_session(fork.id, **{name: type(value)()})
        assert (await deliberate.prompt("Go")).text == "Done"


async def test_a_waiting_call_does_not_run_without_the_guard(world):
    defer, allow = nod.Approval(decision="defer"), nod.Approval(decision="allow")
    options = {"tools": [refund], "mode": "ask", "on_permission": lambda _: defer}
    async with world.agent(call("refund"), "Done", **options) as agent:
        id_ = (await agent.new_session()).id
        async with await agent.open_session(id_, watchers=[Guard()]) as session:
            [request] = (await session.prompt("Go")).pending
            await session.close()
        with pytest.raises(nod.SettingsError, match="`watchers=`"):
            await (await agent.open_session(id_)).answer(request.call_id, allow)
        session = await agent.open_session(id_, watchers=[Guard()])
        assert (await session.answer(request.call_id, allow)).calls[0].text == "Paid."


async def test_options_that_restrict_nothing_may_be_left_out(world):
    settings = {"instructions": "Be brief.", "permissions": {"allow": ["refund"]}}
    async with world.agent("Done") as agent:
        session = await agent.new_session(
            tools=[refund], watchers=[nod.Watcher()], settings=settings
        )
        await session.close()
        assert (await (await agent.open_session(session.id)).prompt("Go")).text == "Done"
