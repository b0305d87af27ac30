"""Which server a prompt goes to, and with which key."""

import pytest

from nod.providers import ModelError
from tests.providers.streams import says
from tests.providers.test_catalog import catalog
from tests.support.model_server import ModelServer

OPEN_WEIGHTS = "openai/gpt-oss-20b"


@pytest.mark.parametrize(
    ("provider", "variable", "suffix", "path"),
    [
        ("openai", "OPENAI_BASE_URL", "/v1/", "/v1/responses"),
        ("anthropic", "ANTHROPIC_BASE_URL", "/gateway", "/gateway/v1/messages"),
        ("anthropic", "ANTHROPIC_BASE_URL", "/v1", "/v1/messages"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "", "/v1beta/openai/chat/completions"),
        ("openrouter", "OPENROUTER_BASE_URL", "/api/v1", "/api/v1/chat/completions"),
        ("deepseek", "DEEPSEEK_BASE_URL", "", "/chat/completions"),
        ("ollama", "OLLAMA_HOST", "", "/v1/chat/completions"),
    ],
)
async def test_a_vendors_variable_moves_it(world, monkeypatch, provider, variable, suffix, path):
    wire = {"anthropic": "anthropic", "openai": "responses"}.get(provider, "chat")
    with ModelServer(says(wire)) as server:
        url = server.base_url.removesuffix("/v1") + suffix
        monkeypatch.setenv(variable, url.removeprefix("http://") if provider == "ollama" else url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "the-key")
        moved = catalog({variable: url}).providers[provider].row.base_url
        assert moved.startswith("http://127.0.0.1:")  # Before anything is sent anywhere.
        async with world.agent(model=f"{provider}/m") as nod:
            await (await nod.new_session()).prompt("go")

    assert [each.path for each in server.requests] == [path]


@pytest.mark.parametrize(
    ("value", "url"),
    [
        ("box", "http://box:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":9000", "http://127.0.0.1:9000/v1"),
        ("'0.0.0.0:9000'", "http://127.0.0.1:9000/v1"),
        ("::1", "http://[::1]:11434/v1"),
        ("[::]:9000", "http://[::1]:9000/v1"),
        ("https://box.test/llm/", "https://box.test/llm/v1"),
        ("http://box", "http://box/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(value, url):
    assert catalog({"OLLAMA_HOST": value}).providers["ollama"].row.base_url == url


def test_a_setting_wins_over_the_variable_and_a_bad_variable_is_named():
    environ = {"OPENAI_BASE_URL": "gateway.test", "OPENAI_API_KEY": "k"}
    own = catalog(environ, providers={"openai": {"base_url": "https://own.test/v1"}})

    assert str(own.providers["openai"].endpoint().address) == "https://own.test"
    with pytest.raises(ModelError, match="base URL in OPENAI_BASE_URL must"):
        catalog(environ).providers["openai"].endpoint()


def test_a_saved_key_does_not_follow_a_variable_to_another_server(world):
    world.run("login", "openai", input="sk-for-openai")
    with ModelServer(says("responses")) as gateway:
        world.env["OPENAI_BASE_URL"] = gateway.base_url
        refused = world.run("ask", "go")
        world.run("login", "openai", input="sk-for-the-gateway")
        assert world.run("ask", "go").returncode == 0

    assert "no key for the server in OPENAI_BASE_URL" in refused.stderr
    sent = {each.headers["authorization"] for each in [*gateway.probes, *gateway.requests]}
    assert sent == {"Bearer sk-for-the-gateway"}


@pytest.fixture
def hosted(monkeypatch):
    """Stands in for OpenAI, whose key is set."""
    with ModelServer(lambda _: says("responses")) as hosted:
        monkeypatch.setenv("OPENAI_BASE_URL", hosted.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", "the-key")
        yield hosted


@pytest.mark.parametrize(
    ("in_environment", "given"),
    [(OPEN_WEIGHTS, None), ("openai/gpt-6.2-sol", None), ("", OPEN_WEIGHTS), ("qwen3", None)],
)
async def test_a_local_session_stays_local_even_when_resumed_without_the_variables(
    world, server, hosted, monkeypatch, in_environment, given
):
    monkeypatch.setenv("NOD_MODEL", in_environment)
    server.play("Local.", "Again.")
    async with world.agent(model=given) as nod:
        await (session := await nod.new_session()).prompt("go")
        assert [each.id for each in session.models].count(given or in_environment) == 1
    async with world.agent() as nod:
        await (resumed := await nod.open_session(session.id)).prompt("on")
        assert resumed.model == (in_environment or f"custom/{given}")
    for variable in server.env:
        monkeypatch.delenv(variable)
    async with world.agent() as nod:
        with pytest.raises(ModelError, match="Set NOD_BASE_URL"):
            await (await nod.open_session(session.id)).prompt("and on")

    assert [each.body["model"] for each in server.requests] == [given or in_environment] * 2
    assert hosted.requests == hosted.probes == []


async def test_the_selector_still_reaches_a_hosted_model(world, server, hosted):
    async with world.agent() as nod:
        session = await nod.new_session()
        session.set_model(next(it.id for it in session.models if it.id.startswith("openai/")))
        await session.prompt("go")

    assert (len(hosted.requests), server.requests) == (1, [])


@pytest.mark.parametrize(
    ("id_", "provider"),
    [
        ("deepseek/deepseek-r1-0528-qwen3-8b", "custom"),
        ("deepseek/deepseek-flash", "deepseek"),
        ("openai/gpt-5", "openai"),
        ("anthropic/claude-opus-4-8", "anthropic"),
        ("ollama/qwen3", "ollama"),
    ],
)
def test_only_an_id_that_could_be_local_is_taken_for_it(id_, provider):
    assert catalog({"NOD_BASE_URL": "http://box/v1"}).full_id(id_).startswith(f"{provider}/")
