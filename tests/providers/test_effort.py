import pytest

from nod import SettingsError
from tests.providers.streams import agent, entries, says
from tests.support.model_server import HttpError
from tests.support.world import call


@pytest.mark.parametrize(
    ("model", "options", "field", "default", "chosen"),
    [
        ("chat/m", {}, "reasoning_effort", None, "high"),
        ("anthropic/m", {}, "output_config", None, {"effort": "high"}),
        ("responses/m", {}, "reasoning", None, {"effort": "high"}),
        (
            "openrouter/m",
            {"reasoning": {"effort": "low", "exclude": True}},
            "reasoning",
            {"effort": "low", "exclude": True},
            {"effort": "high", "exclude": True},
        ),
    ],
)
async def test_each_format_gets_it_and_it_is_saved(
    world, server, model, options, field, default, chosen
):
    server.play(lambda request: says(model.partition("/")[0]))
    async with agent(world, server, model, options=options) as nod:
        await (session := await nod.new_session()).prompt("go")
        session.set_effort("high")
        await session.prompt("go")
    async with agent(world, server, model, options=options) as nod:
        session = await nod.open_session(session.id)
        assert session.effort == "high"
        await session.prompt("go")
        session.set_effort(None)
        await session.prompt("go")
    assert [each.body.get(field) for each in server.requests] == [default, chosen, chosen, default]


async def test_the_levels_are_the_models_and_a_choice_rests_while_it_has_no_such(world, server):
    server.play("Done.")
    async with agent(
        world, server, "anthropic/claude-opus-6", models={"m": {"efforts": []}}
    ) as nod:
        session = await nod.new_session()
        with pytest.raises(SettingsError, match="Choose from: low, medium, high, xhigh, max"):
            session.set_effort("hihg")
        session.set_effort("max")
        session.set_model("chat/m")
        assert (session.effort, session.efforts) == (None, ())
        await session.prompt("go")
        session.set_model("deepseek/deepseek-flash")
        assert (session.effort, session.efforts) == ("max", ("low", "high", "max"))
    assert "reasoning_effort" not in server.requests[0].body


async def test_children_get_it_and_summaries_do_not(world, server):
    server.play(call("subagent", prompt="a"), "A.", "Done.", "In short.")
    async with agent(world, server, "chat/m") as nod:
        (session := await nod.new_session()).set_effort("low")
        await session.prompt("go")
        await session.prompt("/compact")
    assert [each.body.get("reasoning_effort") for each in server.requests] == ["low"] * 3 + [None]


@pytest.mark.parametrize(
    "refusal",
    [
        '"granite4" does not support thinking',
        "Unrecognized request argument supplied: reasoning_effort",
        "invalid reasoning value: 'high'",
    ],
)
async def test_a_level_that_the_server_refuses_is_dropped_with_a_warning(world, server, refusal):
    server.play(HttpError(400, refusal), "One.", "Two.", "Three.")
    async with agent(world, server, "chat/m") as nod:
        session = await nod.new_session()
        for level in ("high", "high", "low"):
            session.set_effort(level)
            await session.prompt("go")
    sent = [each.body.get("reasoning_effort") for each in server.requests]
    assert sent == ["high", None, None, "low"]
    assert ["effort high" in each.title for each in entries(session, "session/notice")] == [True]
