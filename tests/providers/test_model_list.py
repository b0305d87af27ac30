import pytest

from nod import ModelError
from tests.providers.streams import agent
from tests.support.model_server import MODEL, HttpError, Json


def listing(*ids):
    return Json({"data": [{"id": each} for each in ids]})


async def test_a_typo_is_refused_with_the_real_names_the_nearest_first(world, server):
    server.pages["/v1/models"] = listing(*(f"other-{n}" for n in range(20)), "typo")
    async with world.agent() as nod:
        session = await nod.new_session()
        await session.check_model("custom/typo")
        with pytest.raises(ModelError, match=r"no model 'tpyo'. It has: custom/typo, .* 9 more"):
            await session.check_model("custom/tpyo")


@pytest.mark.parametrize(
    ("model", "page"),
    [
        ("Qwen3", listing("qwen3:latest")),
        ("claude-x", listing("claude-x-20260101")),
        ("a/b:nitro", listing("a/b")),
        ("acme/big", listing("acme/*")),
        ("deployed", listing("base")),
        ("any", listing()),
        ("any", HttpError(404)),
        ("any", HttpError(401)),
        ("any", Json({"data": [{"id": 5}]})),
    ],
)
async def test_a_name_that_may_well_work_is_not_refused(world, server, model, page):
    server.pages["/v1/models"] = page
    async with world.agent(settings={"models": ["custom/deployed"]}) as nod:
        session = await nod.new_session()
        await session.check_model(f"custom/{model}")
        server.pages["/v1/models"] = listing("qwen3:8b")
        with pytest.raises(ModelError):
            await session.check_model("custom/qwen3")


async def test_the_list_is_the_choices_and_then_the_servers_chat_models(world, server):
    async with world.agent() as nod:
        session = await nod.new_session()
        assert await session.list_models() == session.models
        server.pages["/v1/models"] = listing("big", MODEL, "nomic-embed-text", "a\x1b[2J", "big")
        assert [each.id for each in await session.list_models()] == [MODEL, "custom/big"]


@pytest.mark.parametrize(
    ("provider", "path", "listed"),
    [("anthropic", "/v1/models?limit=1000", "new"), ("gemini", "/v1/models", "models/new")],
)
async def test_a_vendors_list_is_read_in_its_own_way(world, server, provider, path, listed):
    server.pages[path] = listing(listed)
    async with agent(world, server, f"{provider}/old") as nod:
        assert (await (await nod.new_session()).list_models())[-1].id == f"{provider}/new"
