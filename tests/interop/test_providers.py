"""All three wire formats, against a real Ollama."""

import pytest

from nod.base.events import TextDelta
from nod.providers.script import ScriptedModel
from nod_protocol.record import SystemPrompt
from tests.providers.streams import PICTURE, entries
from tests.support.world import call, replies

pytestmark = pytest.mark.timeout(600)

QUESTION = "What is the capital of France?"
PROVIDERS = {"as-chat": "chat", "as-responses": "responses", "as-anthropic": "anthropic"}


@pytest.fixture(autouse=True)
def _settings(world, ollama):
    models = {ollama.model: {"max_output_tokens": 4, "small": False}}
    rows = {
        name: {"format": wire, "base_url": ollama.base_url, "models": models}
        for name, wire in PROVIDERS.items()
    }
    rows["ollama"] = {"base_url": ollama.base_url}
    # Offered a tool, the model may start a call, and so say nothing in its four tokens.
    world.settings(providers=rows, preset="no-tools", presets={"no-tools": {"only": []}})


def test_login_finds_the_model_of_the_server(world, ollama):
    assert f"New sessions use ollama/{ollama.model}" in world.run("login", "ollama").stdout


@pytest.mark.parametrize("provider", PROVIDERS)
def test_nod_ask_gets_an_answer(world, ollama, provider):
    done = world.run("ask", "--model", f"{provider}/{ollama.model}", QUESTION, timeout=500)

    [path] = world.home.glob("sessions/*/*.jsonl")
    [reply] = world.record(path.stem, "assistant/message")
    assert done.stdout.strip() == reply["text"].strip() != "", done.stderr
    assert reply["usage"]["output_tokens"] > 0


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_server_takes_the_tools(world, ollama, provider):
    model = f"{provider}/{ollama.model}"
    done = world.run("--preset", "standard", "ask", "--model", model, QUESTION, timeout=500)

    [path] = world.home.glob("sessions/*/*.jsonl")
    answers = world.record(path.stem, "assistant/message")
    assert answers, done.stderr
    assert answers[0]["usage"]["input_tokens"] + answers[0]["usage"]["cache_read_tokens"] > 1000


async def test_a_session_with_a_call_and_an_image_goes_through_every_format(world, ollama):
    script = ScriptedModel(replies(call("no.such.tool", a=1), "Ready."))
    brief = SystemPrompt(mode="override", text="Be brief.")
    async with world.agent(model=script, system_prompt=brief) as agent:
        await (session := await agent.new_session()).prompt([PICTURE])
        for provider in PROVIDERS:
            session.set_model(f"{provider}/{ollama.model}")
            pieces = [e.text async for e in session.stream(QUESTION) if isinstance(e, TextDelta)]

            reply = entries(session, "assistant/message")[-1]
            assert reply.model.startswith(provider)
            assert "".join(pieces) == reply.text != ""
            assert reply.usage.input_tokens + reply.usage.cache_read_tokens > 0
            assert reply.usage.output_tokens > 0
