import json
import stat

import pytest

from tests.providers.streams import says
from tests.support.client import Failed
from tests.support.model_server import Json, ModelServer


def saved(world):
    return json.loads((world.home / "credentials.json").read_text())["providers"]


def test_a_key_saved_by_another_process_serves_the_next_turn(world):
    with ModelServer(says("anthropic")) as server:
        world.settings(providers={"anthropic": {"base_url": server.base_url}})
        client = world.session()
        with pytest.raises(Failed, match="nod login"):
            client.prompt()

        done = world.run("login", "anthropic", input="\ufeffsk-saved-key\r\n")
        assert client.prompt() == "end_turn"

    assert "New sessions use anthropic/" in done.stdout
    assert server.requests[0].headers["x-api-key"] == "sk-saved-key"
    assert stat.S_IMODE((world.home / "credentials.json").stat().st_mode) == 0o600
    assert world.run("logout").stdout == "Signed out of anthropic.\n"
    assert saved(world) == {}


def test_a_server_supplies_the_default_model_and_its_key_goes_to_no_other(world):
    listing = Json({"data": [{"id": "text-embedder"}, {"id": "local-7b"}]})
    with ModelServer("Hi") as server, ModelServer("Ho") as other:
        server.pages["/v1/models"] = listing
        world.run("login", "custom", "--url", server.base_url, input="its-own-key")
        assert world.run("ask", "go").stdout.strip() == "Hi"
        world.env |= other.env
        assert world.run("ask", "go").stdout.strip() == "Ho"

    assert server.requests[0].body["model"] == "local-7b"
    assert server.requests[0].headers["authorization"] == "Bearer its-own-key"
    assert "authorization" not in other.requests[0].headers


@pytest.mark.parametrize(
    ("before", "key", "words"),
    [
        ('{"format": 1}', "", "No key was given"),
        ('{"format": 1}', "two\nlines", "not a key"),
        ('{"format": 2}', "key", "Update nod"),
        ('{"format": 1, "providers": {"a": {"key": "hush', "key", "Cannot read"),
    ],
)
def test_a_login_that_cannot_work_changes_nothing(world, before, key, words):
    world.home.mkdir()
    (path := world.home / "credentials.json").write_text(before)

    done = world.run("login", "openai", input=key)

    assert (done.returncode, path.read_text()) == (1, before)
    assert words in done.stderr
    assert "hush" not in done.stderr
