"""A server that goes away is reached again, and no call that may have run is repeated."""

import json

import pytest

from tests.support.world import call
from tests.tools.mcp.small import eventually, given, notices, offered, session

ECHO = call("mcp__r__echo")


def at(server):
    return {"type": "http", "name": "r", "url": server.url, "headers": []}


def before_each_call(client, *actions):
    """While nod waits for permission, so within the turn."""
    left, allow = iter(actions), client.handlers["session/request_permission"]

    def handler(params):
        next(left)()
        return allow(params)

    client.handlers["session/request_permission"] = handler


@pytest.mark.parametrize("status", [404, 400])
def test_a_restart_within_a_turn_costs_no_call(world, remote, status):
    server = remote(unknown_session=status).up()
    world.script(ECHO, ECHO, "done")
    client = session(world, at(server))
    before_each_call(client, server.forget, server.forget)
    client.prompt()

    assert [each["text"] for each in world.results(client.session)] == ["I got None"] * 2
    assert server.calls == ["echo", "echo"]
    assert len(notices(world, client.session)) == 1


@pytest.mark.parametrize("status", [404, 400])
def test_a_call_that_was_cut_off_or_refused_is_not_repeated(world, remote, status):
    server = remote(unknown_session=status).up()
    world.script(call("mcp__r__cut"), call("mcp__r__picky"), ECHO, "done")
    client = session(world, at(server))
    client.prompt()

    cut, picky, echo = world.results(client.session)
    assert "Check what it did before you repeat it" in cut["text"]
    assert "Too picky" in picky["text"]
    assert "code" not in echo
    assert server.calls == ["cut", "picky", "echo"]
    assert len(server.sessions) == 1


def test_a_server_that_was_down_at_the_start_or_in_a_turn_is_reached_again(world, remote):
    server = remote()
    world.script("done", "done", ECHO, ECHO, "done")
    client = session(world, at(server))
    client.prompt()
    client.prompt()
    [notice] = notices(world, client.session)
    assert "r did not start. It cannot be reached: Connection refused." in notice

    server.up()
    before_each_call(client, server.down, server.up)
    client.prompt()
    down, back = world.results(client.session)
    assert "is down, so nothing ran" in down["text"]
    assert (back["text"], server.calls) == ("I got None", ["echo"])


def test_a_server_that_stays_down_has_one_warning(world, remote):
    server = remote(sse=True).up()
    world.script("done", "done", "done", "done")
    client = session(world, at(server) | {"type": "sse"})
    client.prompt()
    server.down()
    eventually(lambda: client.prompt("/mcp") and "stopped" in client.text())
    client.prompt()
    client.prompt()

    [notice] = notices(world, client.session)
    assert "r is down. It cannot be reached" in notice


def test_a_url_with_no_type_may_be_an_sse_server_which_may_restart(world, remote):
    server = remote(sse=True).up()
    world.write(".mcp.json", json.dumps({"mcpServers": {"r": {"url": server.url}}}))
    world.script(ECHO, ECHO, "done")
    client = session(world)
    client.prompt("/mcp approve r")
    before_each_call(client, lambda: None, server.sessions.clear)
    client.prompt()

    assert [each["text"] for each in world.results(client.session)] == ["I got None"] * 2
    assert server.calls == ["echo", "echo"]


def test_servers_with_odd_habits_work(world):
    bad = [{"error": "boom"}, {"error": {"message": "bang"}}, {"result": "plain"}]
    calls = [call("mcp__brittle__respond", **each) for each in bad]
    world.script(*calls, "done")
    client = session(
        world,
        given("brittle", brittle=1, tools=[{"name": "respond"}]),
        given("on", pages=[[None, ["a", ""]], ["", ["b", "2"]], ["2", ["c", None]]]),
        given("again", pages=[[None, ["a", ""]], ["", ["a", ""]]]),
        given("refuses", pages=[[None, ["a", ""]]]),
    )
    client.prompt()

    paged = {name for name in offered(world, client.session) if "brittle" not in name}
    assert paged == {
        f"mcp__{each}" for each in ("on__a", "on__b", "on__c", "again__a", "refuses__a")
    }
    boom, bang, plain = (each["text"] for each in world.results(client.session))
    assert ("boom" in boom, "bang" in bang, "not valid MCP" in plain) == (True, True, True)
    assert notices(world, client.session) == []
