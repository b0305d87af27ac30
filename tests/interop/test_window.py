"""The window in force, from a real Ollama and a real llama.cpp."""

import pytest

from tests.interop.ollama_server import WINDOW
from tests.interop.test_llama_refusals import llama_server, pytestmark  # noqa: F401


@pytest.mark.parametrize("is_custom", [False, True])
def test_ollama_tells_its_window(world, ollama, is_custom):
    if is_custom:
        world.env |= {"NOD_BASE_URL": ollama.base_url, "NOD_MODEL": ollama.model}
    else:
        host = ollama.base_url.removeprefix("http://").removesuffix("/v1")
        world.env |= {"OLLAMA_HOST": host, "NOD_MODEL": f"ollama/{ollama.model}"}

    assert f"a window of {WINDOW:,} tokens" in world.run("doctor", timeout=300).stdout


def test_llama_cpp_is_found_by_login_and_tells_the_window_of_one_slot(world):
    with llama_server("-np", "2") as url:
        assert "New sessions use llamacpp/" in world.run("login", "llamacpp", "--url", url).stdout
        assert "a window of 512 tokens" in world.run("doctor").stdout
