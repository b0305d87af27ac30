import termios

import pytest

from tests.support.client import Failed
from tests.support.model_server import HttpError, Json, ModelServer

LOCAL = ("nod login ollama", "nod login llamacpp", "nod login lmstudio")
LISTING = Json({"data": [{"id": "nomic-embed-text"}, {"id": "small"}, {"id": "large"}]})


def test_nod_offers_sign_in_and_then_talks_to_the_chosen_local_model(world, terminal):
    with ModelServer("Hello there.") as server:
        world.env["OLLAMA_HOST"] = server.base_url.removesuffix("/v1")
        server.pages["/v1/models"] = Json({"data": None})
        screen = terminal(columns=160).see("Sign in to (Enter skips):")
        assert all(each in screen.text for each in LOCAL)
        screen.enter("ollama")
        screen.see("Ollama has no model yet").see("Sign in to", times=2)
        server.pages["/v1/models"] = LISTING
        screen.enter("ollama")
        screen.see("Model [1]:").enter("2")
        screen.see("New sessions use ollama/large").see("ask mode").enter("go")
        screen.see("Hello there.")

    assert server.requests[0].body["model"] == "large"


def test_the_offer_can_be_skipped(terminal):
    screen = terminal().see("Sign in to (Enter skips):")
    screen.enter("")
    screen.see("No model is selected").see("ask mode")


def test_ctrl_c_leaves_the_offer(terminal):
    screen = terminal().see("Sign in to (Enter skips):")
    screen.type("\x03")
    assert screen.end() == 130


def test_a_script_and_an_editor_are_told_the_same(world):
    with pytest.raises(Failed) as failure:
        world.session().prompt()

    for words in (world.run("ask", "go").stderr, str(failure.value)):
        assert all(each in words for each in LOCAL)


@pytest.mark.parametrize("provider", ["llamacpp", "lmstudio"])
def test_login_finds_the_model_of_a_local_server_or_saves_nothing(world, provider):
    with ModelServer("Hi") as server:
        server.pages["/v1/models"] = HttpError(503, "Loading model")
        early = world.run("login", provider, "--url", server.base_url)
        assert (early.returncode, "To start it" in early.stderr) == (1, True)
        assert not (world.home / "credentials.json").exists()
        server.pages["/v1/models"] = LISTING
        world.run("login", provider, "--url", server.base_url)
        assert world.run("ask", "go").stdout.strip() == "Hi"

    assert server.requests[0].body["model"] == "small"


def test_a_local_server_that_wants_a_key_is_given_one(terminal):
    def listing(request):
        return LISTING if request.headers.get("authorization") == "Bearer hush" else HttpError(401)

    with ModelServer() as server:
        server.pages["/v1/models"] = listing
        screen = terminal("login", "llamacpp", "--url", server.base_url)
        # The prompt is shown before echo goes off, which drops what was typed ahead.
        screen.see("API key").until(lambda: not termios.tcgetattr(screen._keys)[3] & termios.ECHO)
        screen.enter("hush")
        screen.see("Model [1]:").enter("")
        screen.see("New sessions use llamacpp/small")
