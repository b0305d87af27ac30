import subprocess
import sys

import pytest

from nod.providers import Catalog, Connections, ModelError
from nod_protocol.settings import Settings
from tests.providers.streams import says


def catalog(environ, **settings):
    return Catalog(Settings.model_validate(settings), None, environ, Connections())


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini", "openrouter", "deepseek"])
async def test_one_key_is_enough_and_a_missing_one_is_named(world, server, monkeypatch, name):
    variable = f"{name.upper()}_API_KEY"
    with pytest.raises(ModelError, match=f"NO_CREDENTIALS.*{variable}.*nod login {name}"):
        await catalog({}).open(f"{name}/m").check()

    for each in server.env:
        monkeypatch.delenv(each)
    monkeypatch.setenv(variable, "the-key")
    server.play(says({"anthropic": "anthropic", "openai": "responses"}.get(name, "chat")))
    async with world.agent(settings={"providers": {name: {"base_url": server.base_url}}}) as nod:
        await (session := await nod.new_session()).prompt("go")

    [request] = server.requests
    assert session.model == f"{name}/{request.body['model']}"
    assert request.headers.get("x-api-key", request.headers.get("authorization")).endswith(
        "the-key"
    )
    cache_key = session.id if name in ("openai", "openrouter") else None
    assert request.body.get("prompt_cache_key") == cache_key


def test_two_keys_choose_nothing_and_the_selector_offers_both():
    both = catalog({"OPENAI_API_KEY": "a", "GEMINI_API_KEY": "b"}, models=["ollama/x"])

    assert both.default() is None
    assert {each.id.split("/")[0] for each in both.choices(None)} == {"openai", "gemini", "ollama"}
    with pytest.raises(ModelError, match="keys for openai and gemini"):
        both.open(None)


async def test_an_id_keeps_its_spelling_and_settings_shape_the_request(world, server):
    model = {"window": 90_000, "max_output_tokens": 77, "options": {"stream_options": None}}
    row = {"options": {"temperature": 0}, "models": {"Org/Model:Q4": model}}
    server.play("Hi")
    async with world.agent(model="Org/Model:Q4", settings={"providers": {"custom": row}}) as nod:
        await (session := await nod.new_session()).prompt("go")

    body = server.requests[0].body
    assert (body["model"], body["max_tokens"], body["temperature"]) == ("Org/Model:Q4", 77, 0)
    assert "stream_options" not in body
    assert [each.id for each in session.models].count("Org/Model:Q4") == 1
    assert world.record(session.id, "assistant/message")[0]["context_window"] == 90_000


@pytest.mark.parametrize("url", ["localhost:11434", "http://", "http://host:port/v1"])
async def test_a_bad_base_url_is_refused_before_any_request(url):
    with pytest.raises(ModelError, match="base URL must look like"):
        await catalog({"NOD_BASE_URL": url}).open("m").check()


def test_httpx_is_not_imported_before_a_request():
    program = "import sys, nod.providers; sys.exit('httpx' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
