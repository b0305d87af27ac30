"""A session that is opened again has no more tools, and no looser mode, than it had."""

import pytest

import nod
from nod_protocol.record import ToolResult
from tests.support.models import facts
from tests.support.world import call

WRITE = call("write", file_path="made", content="x")
KEPT = "This session keeps its preset, read-only."


@pytest.fixture
def session_id(world):
    """Of a read-only session, whose next reply tries to write."""
    world.script("One.", WRITE, "Two.", WRITE, "Three.")
    assert world.run("--preset", "read-only", "ask", "look").returncode == 0
    [path] = world.home.glob("sessions/*/*.jsonl")
    return path.stem


def is_made(world):
    return (world.workspace / "made").exists()


def test_continue_is_still_read_only_and_the_screen_says_so(world, terminal, session_id):
    screen = terminal("--continue", "--allow", "write").see("read-only preset")
    screen.enter("change it")
    screen.see("Two.")
    assert (world.results(session_id)[0]["code"], is_made(world)) == ("UNKNOWN_TOOL", False)


def test_nod_ask_says_so_and_another_preset_can_be_chosen(world, session_id):
    again = ["ask", "--continue", "--allow", "write", "change it"]
    assert (KEPT in world.run(*again).stderr, is_made(world)) == (True, False)
    assert "preset" not in world.run("--preset", "standard", *again).stderr
    assert is_made(world)


def test_an_editor_gets_it_too_and_loading_alone_writes_nothing(world, session_id):
    before = world.record(session_id)
    (client := world.connect()).load(session_id)
    assert world.record(session_id) == before
    client.prompt()
    assert (KEPT in client.text("agent_thought_chunk"), is_made(world)) == (True, False)


@pytest.mark.parametrize(
    ("first", "settings", "later", "code"),
    [
        ({"preset": nod.Preset(only=["planning"])}, {}, {}, "UNKNOWN_TOOL"),
        ({"preset": "mine"}, {"presets": {"mine": {"read_only": True}}}, {}, "UNKNOWN_TOOL"),
        ({"preset": "read-only"}, {}, {"preset": "standard"}, "UNKNOWN_TOOL"),
        ({}, {"preset": "read-only"}, {}, "UNKNOWN_TOOL"),
        ({}, {"preset": "standard"}, {"preset": "read-only"}, "UNKNOWN_TOOL"),
        ({}, {"preset": "read-only"}, {"preset": "standard"}, None),
    ],
)
async def test_a_programs_session_keeps_it_when_the_settings_change(
    world, first, settings, later, code
):
    world.settings(**settings)
    async with world.agent("One.", **first) as agent:
        await (session := await agent.new_session()).prompt("look")
    world.settings(**later)
    async with world.agent("One.", WRITE, "Two.", mode="code") as agent:
        await (session := await agent.open_session(session.id)).prompt("change it")
    assert [result.code for result in facts(session, ToolResult)] == [code]


def test_mode_ask_outlasts_the_run_that_was_given_it(world):
    world.settings(permission_mode="code")
    world.script("One.", WRITE, "Two.")
    world.run("ask", "--mode", "ask", "look")
    assert (world.run("ask", "--continue", "change it").returncode, is_made(world)) == (3, False)
