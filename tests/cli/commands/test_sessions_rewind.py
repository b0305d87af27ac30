import json

import anyio

import nod
from tests.support.workspaces import bash, directed, state_of, write


def test_diff_rewind_and_redo_of_a_saved_session(world):
    (more := world.root / "more").mkdir()
    path = world.write("a", "one\n")
    world.settings(permissions={"allow": ["bash", "write"]})
    world.script(write("new", "x\n"), "Ok", bash("echo two >> a; touch ../more/b"), "Ok")
    client = world.connect()
    client.new(additionalDirectories=[str(more)])
    client.prompt("first words"), client.prompt("second words")

    def sessions(command, *flags):
        return world.run("sessions", command, client.session[:8], *flags)

    assert " one\n+two\n" in sessions("diff").stdout  # While it is open elsewhere.
    assert sessions("rewind", "--turn", "2").returncode == 1
    client.close()
    path.write_text("mine\n")
    before = state_of(world.workspace)
    refused = sessions("rewind", "--turn", "2")
    assert (refused.returncode, state_of(world.workspace)) == (1, before)
    assert "has changed a since" in refused.stderr
    forced = sessions("rewind", "--turn", "2", "--force")
    assert "Restored 1 file: a\nRemoved 1 file: " in forced.stdout
    assert (path.read_text(), state_of(more)) == ("one\n", {})
    shown = sessions("show").stdout
    assert "turn 2 was rewound" in shown
    assert "second words" not in shown
    assert sessions("rewind", "--redo").returncode == 0
    assert state_of(world.workspace) == before
    assert sessions("rewind").returncode == 2


def test_the_cost_is_listed_and_shown_with_rewound_turns(world):
    usage = {"input_tokens": 250_000}

    async def spend():
        async with directed(world, settings={"limits": {"window": 10**7}}) as (agent, model):
            model.price = nod.Price(input=1, output=0)
            session = await agent.new_session()
            for _ in range(2):
                await model.turn(session, {"text": "Ok", "usage": usage})
            await session.rewind(2)
            return session.id

    session_id = anyio.run(spend)
    assert json.loads(world.run("sessions", "list", "--json").stdout)["cost"] == 0.5
    assert world.run("sessions", "list").stdout.endswith("  $0.50\n")
    assert world.run("sessions", "show", session_id).stdout.count("$0.25") == 2
