import subprocess
import sys

import pytest

from nod.providers.prices import listed_model
from nod.providers.registry.provider_rows import BUILT_IN_MODELS, VENDOR_URLS
from nod.record.cost import format_cost
from nod_protocol.record import Usage
from tests.providers.streams import FORMATS, agent, entries, says

CLAUDE = "claude-sonnet-5-5"


@pytest.mark.parametrize("wire", FORMATS)
@pytest.mark.parametrize(
    ("price", "millionths"),
    [
        ({"input": 2, "output": 10, "cache_read": 0.2, "cache_write": 4}, 10 + 14 + 100 + 90),
        ({"input": 2, "output": 10}, 200 + 90),
        ({"input": 0, "output": 0}, 0),
    ],
)
async def test_a_rows_price_is_used_and_recorded(world, server, wire, price, millionths):
    server.play(says(wire))
    async with agent(world, server, f"{wire}/{CLAUDE}", models={CLAUDE: {"price": price}}) as nod:
        result = await (session := await nod.new_session()).prompt("go")
    async with agent(world, server, f"{wire}/other") as nod:
        saved = (await nod.open_session(session.id)).cost
    assert result.cost == saved == pytest.approx(millionths / 1e6)


async def test_a_vendors_model_behind_a_gateway_has_the_tables_price(world, server):
    server.play(says("anthropic"))
    async with agent(world, server, f"anthropic/{CLAUDE}") as nod:
        result = await (await nod.new_session()).prompt("go")
    rates = listed_model(VENDOR_URLS["anthropic"], CLAUDE).info.prices
    cached = 70 * rates.cache_read_mtok + 25 * rates.cache_write_mtok
    expected = 5 * rates.input_mtok + cached + 9 * rates.output_mtok
    assert result.cost == pytest.approx(float(expected) / 1e6)


async def test_a_cost_budget_takes_the_tables_price(world, server):
    world.settings(limits={"cost": 1})
    server.play(says("anthropic"))
    async with agent(world, server, f"anthropic/{CLAUDE}") as nod:
        assert (await (await nod.new_session()).prompt("go")).text == "Done."


async def test_an_unknown_price_is_not_nothing(world, server):
    server.play(says("anthropic"))
    async with agent(world, server, "anthropic/claude-sonnet-29") as nod:
        result = await (session := await nod.new_session()).prompt("go")
    assert (result.cost, entries(session, "assistant/message")[0].cost) == (None, None)
    assert listed_model(VENDOR_URLS["gemini"], "gemma-3").cost(Usage(input_tokens=9)) is None


def test_every_built_in_model_but_the_router_has_a_price():
    unpriced = [
        model
        for provider, models in BUILT_IN_MODELS.items()
        for model in models
        if not (
            (it := listed_model(VENDOR_URLS[provider], model)) and it.cost(Usage(input_tokens=1))
        )
    ]
    assert unpriced == ["openrouter/auto"]


def test_custom_and_local_servers_never_load_the_table(world, server):
    server.play(lambda request: "Done.")
    row = {"base_url": server.base_url, "key_variable": "", "format": "chat"}
    world.settings(providers=dict.fromkeys(["ollama", "openai", "anthropic", "mine"], row))
    models = [f"custom/{CLAUDE}", "ollama/gpt-6-luna", "openai/gpt-oss-20b", "anthropic/qwen3"]
    program = f"""if True:
        import sys, nod
        print([nod.ask('go', model=each).cost for each in {[*models, "mine/gpt-6-luna"]}])
        sys.exit('genai_prices' in sys.modules)"""
    command = [sys.executable, "-c", program]
    run = subprocess.run(command, cwd=world.workspace, env=world.env, capture_output=True)
    assert (run.returncode, run.stdout) == (0, b"[None, None, None, None, None]\n")


def test_something_is_never_shown_as_nothing():
    shown = list(map(format_cost, [0, 0.00001, 0.0123, 0.5, 1234.567]))
    assert shown == ["$0.00", "<$0.0001", "$0.0123", "$0.50", "$1,234.57"]
