"""Steering, titles, the sign-in status, options and commands, against the official schema."""

import pytest

from tests.support.client import NOD
from tests.support.model_server import ModelServer
from tests.support.world import call

RICH = {"session": {"notices": {}, "configOptions": {"boolean": {}}}, "auth": {"terminal": True}}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


@pytest.mark.parametrize("offered", [{"_meta": {"terminal-auth": True}}, RICH])
def test_all_that_nod_sends_for_them_is_valid(world, tap, wire, offered):
    replies = call("present_plan", plan="Write"), {"text": "Hi", "usage": USAGE}
    with ModelServer(*replies) as server:
        model = {"price": {"input": 10, "output": 100}, "efforts": ["low", "high"]}
        row = {"base_url": server.base_url, "key_variable": "MINE_KEY", "models": {"m": model}}
        world.settings(providers={"mine": row}, model="mine/m")
        client = world.spawn("acp", "--plan", command=tap.around(*NOD))
        client.initialize(**offered)
        client.call("auth/status")
        world.run("login", "mine", input="sk-a-real-key-0123456789")
        id_ = client.new()["sessionId"]
        client.call("session/set_title", sessionId=id_, title="Mine")
        client.call("session/set_config_option", sessionId=id_, configId="effort", value="high")
        client.call("_session/steering", sessionId=id_, prompt=[{"type": "text", "text": "Go"}])
        client.prompt("/rewind")
        client.load(id_)
        client.close()
    wire.check(tap.lines(), sender="agent")
    assert client.received("auth/status_update")
    assert client.updates("config_option_update")
    assert client.updates("usage_update")[-1]["cost"]
