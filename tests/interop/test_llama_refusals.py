"""What a real llama.cpp and a real Ollama refuse, and what nod makes of it."""

import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

import nod
from nod_protocol.record import StepEnd
from tests.interop.conftest import PARTS
from tests.interop.ollama_server import wait_until_listening
from tests.support.models import facts

pytestmark = pytest.mark.skipif(
    not (PARTS["model"] / "model.gguf").exists(), reason="The model could not be downloaded."
)

ALTERNATING = """\
{%- for message in messages if message.role != 'system' -%}
{%- if (message.role == 'user') != (loop.index0 % 2 == 0) -%}
{{ raise_exception('Conversation roles must alternate user/assistant/user/assistant/...') }}
{%- endif -%}
{{ message.role }}: {{ message.content }}
{% endfor -%}
assistant:"""


@contextmanager
def llama_server(*flags):
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        host, port = placeholder.getsockname()
    command = [PARTS["llama"] / "bin/llama-server", "-m", PARTS["model"] / "model.gguf"]
    command += ["--host", host, "--port", str(port), "-c", "1024", "-n", "4", "-t", "1", *flags]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
        try:
            wait_until_listening(server, (host, port))
            while httpx.get(f"http://{host}:{port}/health").status_code == 503:
                time.sleep(0.05)
            yield f"http://{host}:{port}/v1"
        finally:
            server.terminate()


def agent(world, url, model="m", **options):
    row = {"base_url": url, "options": {"temperature": 0}}
    return world.agent(model=f"local/{model}", settings={"providers": {"local": row}}, **options)


async def failure(agent_, prompt):
    async with agent_:
        with pytest.raises(nod.TurnError) as raised:
            await (await agent_.new_session()).prompt(prompt)
    return raised.value


async def test_llama_without_jinja_says_how_to_start_it(world):
    with llama_server("--no-jinja") as url:
        error = await failure(agent(world, url), "Hello")

    assert "requires --jinja flag. Start llama-server with --jinja" in error.message


async def test_a_prompt_past_llamas_window_is_an_overflow(world):
    with llama_server("--jinja") as url:
        error = await failure(agent(world, url, preset=nod.Preset(only=[])), "word " * 2000)

    assert error.code == "CONTEXT_LENGTH"


async def test_a_template_that_wants_turns_takes_a_prompt_after_a_cancelled_one(world):
    template = world.write("alternating.jinja", ALTERNATING)
    with llama_server("--jinja", "--chat-template-file", template) as url:
        twice = {"messages": [{"role": "user", "content": "Hi"}] * 2}
        assert "must alternate" in httpx.post(f"{url}/chat/completions", json=twice).text
        async with agent(world, url, preset=nod.Preset(only=[])) as agent_:
            session = await agent_.new_session()
            async with session.stream("One") as turn:
                async for event in turn:
                    if getattr(event, "kind", None) == "step/start":
                        turn.cancel()
            assert (await session.prompt("Two")).text

    assert {end.code for end in facts(session, StepEnd)} == {"ABORTED", None}


async def test_ollama_says_to_pull_a_model_that_it_lacks(world, ollama):
    error = await failure(agent(world, ollama.base_url, "absent"), "Hello")

    assert "not found" in error.message
    assert "`ollama pull MODEL`" in error.message
