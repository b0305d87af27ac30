"""The context window, from servers that answer as the real ones do."""

import subprocess
import sys
import threading
from contextlib import aclosing

import anyio
import pytest

from nod.base.errors import TurnError
from nod.providers import Catalog, Connections
from nod_protocol.settings import Settings
from tests.support.model_server import MODEL, Events, HttpError, Json
from tests.support.world import call


@pytest.fixture
async def checked():
    async with aclosing(Connections()) as connections:

        async def checked(id_, environ, **providers):
            settings = Settings.model_validate({"providers": providers})
            await (model := Catalog(settings, None, environ, connections).open(id_)).check()
            return model

        yield checked


def play_ollama(server, window):
    loaded = [{"name": "other:latest", "context_length": 999}]

    def load(request):
        loaded[1:] = [{"name": f"{request.body['model']}:latest", "context_length": window}]
        return Json({"done_reason": "load"})

    server.pages |= {
        "/v1/models": Json({"data": [{"id": f"{MODEL}:latest", "owned_by": "library"}]}),
        "/api/ps": lambda request: Json({"models": loaded}),
        "/api/generate": load,
    }


def play_llama_cpp(server, window):
    listed = {"id": MODEL, "owned_by": "llamacpp", "meta": {"n_ctx_train": 131_072}}
    server.pages["/v1/models"] = Json({"data": [listed]})
    server.pages["/props"] = Json({"default_generation_settings": {"n_ctx": window}})


def play_llama_cpp_router(server, window):
    server.pages["/props"] = Json({"role": "router", "default_generation_settings": {"n_ctx": 0}})
    server.pages[f"/props?model={MODEL}"] = Json({"default_generation_settings": {"n_ctx": window}})


def play_lm_studio(server, window):
    model = {"key": MODEL, "max_context_length": 262_144, "loaded_instances": []}

    def load(request):
        model["loaded_instances"] = [{"id": MODEL, "config": {"context_length": window}}]
        return Json({"choices": []})

    unknown = Json({"error": "Unexpected endpoint or method. Returning 200 anyway"})
    server.pages |= {"/api/ps": unknown, "/props": unknown, "/v1/chat/completions": load}
    server.pages["/api/v1/models"] = lambda request: Json({"models": [model]})


def play_vllm(server, window):
    listed = [{"id": "other", "max_model_len": 999}, {"id": MODEL, "max_model_len": window}]
    server.pages["/v1/models"] = Json({"data": listed})


def play_openrouter(server, window):
    server.pages["/v1/models"] = Json({"data": [{"id": MODEL, "context_length": window}]})


SERVERS = [
    play_ollama,
    play_llama_cpp,
    play_llama_cpp_router,
    play_lm_studio,
    play_vllm,
    play_openrouter,
]


@pytest.mark.parametrize("play", SERVERS)
async def test_the_window_in_force_is_known_after_check_and_follows_a_restart(
    server, checked, play
):
    play(server, 16_384)
    model = await checked(MODEL, server.env)
    assert model.context_window == 16_384

    play(server, 32_768)
    await model.check()
    assert model.context_window == 32_768


async def test_a_named_provider_is_asked_too_and_a_setting_wins(server, checked):
    play_ollama(server, 16_384)
    row = {"base_url": server.base_url, "models": {"mine": {"window": 9000}}}

    assert (await checked(f"ollama/{MODEL}", {}, ollama=row)).context_window == 16_384
    assert (await checked("ollama/mine", {}, ollama=row)).context_window == 9000


def notices(world, session):
    return [each["title"] for each in world.record(session.id, "session/notice")]


@pytest.mark.parametrize(("window", "count"), [(4096, 1), (16_384, 0)])
async def test_a_small_window_is_told_once_with_how_to_raise_it(world, server, window, count):
    play_ollama(server, window)
    server.play(*[{"text": "Hi", "usage": {"prompt_tokens": 3000, "completion_tokens": 1}}] * 2)
    async with world.agent(settings={"preset": "minimal"}) as nod:
        session = await nod.new_session()
        assert [(await session.prompt("go")).text for _ in range(2)] == ["Hi", "Hi"]

    assert sum("OLLAMA_CONTEXT_LENGTH" in each for each in notices(world, session)) == count


@pytest.mark.parametrize("read", [900, 4096])
@pytest.mark.parametrize("setting", [{}, {"window": 100_000}])
async def test_a_reply_to_a_cut_prompt_is_not_acted_on(world, server, read, setting):
    play_ollama(server, 4096)
    write = call("write", file_path="made", content="")
    server.play(lambda _: {"calls": [write], "usage": {"prompt_tokens": read}})
    settings = {"permission_mode": "code", "providers": {"custom": {"models": {MODEL: setting}}}}
    async with world.agent(settings=settings) as nod:
        with pytest.raises(TurnError, match="CONTEXT_LENGTH.*4,096.*OLLAMA_CONTEXT_LENGTH"):
            await (await nod.new_session()).prompt("word " * 5000)

    assert not (world.workspace / "made").exists()


@pytest.mark.parametrize(
    "page",
    [
        HttpError(404),
        Json(b"<html>"),
        Json({"models": 3, "data": [{"id": MODEL, "context_length": "big"}]}),
        Json([1]),
    ],
)
async def test_a_server_that_tells_nothing_gets_a_few_gets_once(server, checked, page):
    server.pages = dict.fromkeys(["/v1/models", "/api/ps", "/props", "/api/v1/models"], page)

    models = [await checked(MODEL, server.env) for _ in range(3)]

    assert [each.context_window for each in models] == [128_000] * 3
    assert [each.raw for each in server.probes] == [b""] * 4
    assert not server.requests


async def test_a_server_that_is_still_loading_is_asked_again(server, checked):
    server.pages["/v1/models"] = HttpError(503, "Loading model")
    model = await checked(MODEL, server.env)
    play_llama_cpp(server, 8192)
    await model.check()

    assert model.context_window == 8192


async def test_a_probe_that_hangs_is_given_up(server, checked, monkeypatch):
    monkeypatch.setattr("nod.providers.remote.probe.PROBE_SECONDS", 0.05)
    server.pages["/v1/models"] = Events([threading.Event()])

    assert (await checked(MODEL, server.env)).context_window == 128_000


async def test_a_turn_can_be_cancelled_while_its_model_loads(world, server):
    play_ollama(server, 16_384)
    server.pages["/api/generate"] = Events([threading.Event()])
    async with world.agent() as nod:
        session = await nod.new_session()
        async with anyio.create_task_group() as tasks:

            @tasks.start_soon
            async def cancel():
                while "/api/generate" not in [each.path for each in server.probes]:
                    await anyio.sleep(0.01)
                session.cancel()

            assert (await session.prompt("go")).stop_reason == "cancelled"


async def test_a_hosted_model_is_found_in_the_table(checked):
    model = await checked("anthropic/claude-haiku-4-5", {"ANTHROPIC_API_KEY": "k"})

    assert (model.context_window, model.max_tools) == (200_000, None)


def test_a_custom_server_never_loads_the_table(world, server):
    program = "import sys, nod; nod.ask('go'); sys.exit('genai_prices' in sys.modules)"
    server.play("Hi")

    assert subprocess.run([sys.executable, "-c", program], env=world.env).returncode == 0
    assert len(server.requests) == 1


async def test_the_cap_on_tools_is_128_unless_the_row_says_otherwise(server, checked):
    assert (await checked(MODEL, server.env)).max_tools == 128
    assert (await checked(MODEL, server.env, custom={"max_tools": 40})).max_tools == 40
