"""A session with no file or command tools has nothing to do with its working folder."""

import pytest

import nod
from tests.support.model_server import ModelServer
from tests.support.models import in_order
from tests.support.world import call

pytestmark = pytest.mark.anyio


@nod.tool(kind="execute", sensitive=True)
def refund(order: int) -> str:
    """Pay an order back."""
    return "Paid " * 100_000  # So long that it is cut.


@pytest.fixture
def project(world):
    world.write("AGENTS.md", "zebra rules")
    world.write(".git/HEAD", "ref: refs/heads/zebra\n")
    world.write(".nod/commands/deploy.md", "zebra steps")
    return world


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"preset": nod.Preset(only=[])},
        {"settings": {"capabilities": {"files": False, "commands": False, "skills": False}}},
    ],
)
async def test_its_requests_hold_nothing_of_coding_or_the_folder(project, options, small):
    row = {"providers": {"custom": {"models": {"test-model": {"small": small}}}}}
    options = {**options, "settings": options.get("settings", {}) | row}
    verdict = '{"decision": "allow", "reason": "Asked for."}'
    with ModelServer(call("refund", order=1), verdict, "Done", "Summary").serving(
        project
    ) as server:
        async with project.agent(personal=False, mode="code", tools=[refund], **options) as agent:
            session = await agent.new_session(system_prompt="You work for Acme.")
            assert (await session.prompt("/deploy")).text == "Done"
            await session.prompt("/compact")
    assert server.requests[0].body["messages"][0]["content"].startswith("You work for Acme.\n\n")
    assert "AGENTS.md" not in str(server.requests[0].body["messages"])
    for request in server.requests:
        words = str(request.body["messages"]).lower()
        unwanted = ("coding", "zebra", "folder", str(project.root).lower())
        assert [each for each in unwanted if each in words] == []


@pytest.mark.parametrize(("only", "is_coding"), [([], False), (["commands"], True)])
async def test_only_a_coding_agent_pays_for_a_snapshot(project, only, is_coding):
    model = in_order(call("refund", order=1), "Done")
    options = {"preset": nod.Preset(only=only), "settings": {"permissions": {"allow": ["refund"]}}}
    async with project.agent(model=model, tools=[refund], **options) as agent:
        await (await agent.new_session()).prompt("Go")
    assert (project.home / "snapshots").exists() is is_coding
    assert ("zebra rules" in model.requests[0].system) is is_coding
