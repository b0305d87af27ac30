import pytest

from nod.providers.registry.model_rows import default_row, merge_options
from tests.providers.streams import says


@pytest.mark.parametrize(
    ("provider", "model", "sibling"),
    [
        ("anthropic", "claude-opus-5-6", "claude-opus-5-5"),
        ("anthropic", "claude-sonnet-5-5-20261001", "claude-sonnet-5-5"),
        ("anthropic", "claude-fable-6", "claude-sonnet-5-5"),
        ("openai", "gpt-7", "gpt-6.2-sol"),
        ("openai", "gpt-6.10-astra", "gpt-6.2-astra"),
        ("gemini", "gemini-4-pro", "gemini-pro-latest"),
        ("deepseek", "deepseek-v5-pro", "deepseek-v4-pro"),
        ("deepseek", "deepseek-v5-flash", "deepseek-flash"),
    ],
)
def test_a_newer_model_has_the_settings_of_its_nearest_sibling(provider, model, sibling):
    assert default_row(provider, model) == default_row(provider, sibling)
    assert default_row(provider, model).window > 128_000


@pytest.mark.parametrize(
    "id_",
    [
        "anthropic/claude-sonnet-4-20250514",
        "anthropic/claude-3-7-sonnet-latest",
        "openai/gpt-4o",
        "openai/gpt-35-turbo",
        "openai/gpt-oss-20b",
        "custom/claude-opus-6",
    ],
)
def test_an_older_model_gets_no_option_that_it_would_refuse(id_):
    assert default_row(*id_.split("/")).options == {}


EFFORT = {"options": {"reasoning": {"effort": "high"}}}


@pytest.mark.parametrize("model", ["gpt-6.2-sol", "gpt-7"])
@pytest.mark.parametrize("is_for_all", [False, True])
async def test_one_key_of_an_option_joins_the_defaults(world, server, model, is_for_all):
    row = {"base_url": server.base_url, "key_variable": ""}
    row |= EFFORT if is_for_all else {"models": {model: EFFORT}}
    server.play(says("responses"))
    async with world.agent(model=f"openai/{model}", settings={"providers": {"openai": row}}) as nod:
        await (await nod.new_session()).prompt("go")

    assert server.requests[0].body["reasoning"] == {"summary": "auto", "effort": "high"}
    assert server.requests[0].body["include"] == ["reasoning.encrypted_content"]


@pytest.mark.parametrize("model", ["openai/gpt-6.2-sol", "anthropic/claude-sonnet-5-5"])
async def test_another_format_gets_none_of_the_default_options(world, server, model):
    row = {"format": "chat", "base_url": server.base_url, "key_variable": "", "options": {"n": 1}}
    server.play("Hi")
    async with world.agent(model=model, settings={"providers": {model.split("/")[0]: row}}) as nod:
        await (await nod.new_session()).prompt("go")

    assert server.requests[0].body.keys() & {"n", "reasoning", "include", "thinking"} == {"n"}


@pytest.mark.parametrize(
    ("over", "merged"),
    [
        ({"display": None}, {"type": "adaptive"}),
        ({"type": "disabled"}, {"type": "disabled"}),
        (None, None),
    ],
)
def test_an_option_can_be_removed_or_replaced(over, merged):
    under = {"thinking": {"type": "adaptive", "display": "summarized"}}

    assert merge_options(under, {"thinking": over}) == {"thinking": merged}


async def test_an_option_joins_a_field_of_the_format_too(world, server):
    row = {"options": {"stream_options": {"include_obfuscation": False}}}
    server.play("Hi")
    async with world.agent(settings={"providers": {"custom": row}}) as nod:
        await (await nod.new_session()).prompt("go")

    sent = server.requests[0].body["stream_options"]
    assert sent == {"include_usage": True, "include_obfuscation": False}
