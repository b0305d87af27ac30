"""`/mcp` in an editor, and `nod mcp add` and `remove`."""

import json

from tests.support.world import call
from tests.tools.mcp.small import entry, notices, offered, session


def test_an_editors_user_approves_the_entry_that_was_shown(world):
    log = world.root / "log"
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": entry(log=log, rich=1)}}))
    world.script("done", call("mcp__s__double", n=2), "done", "done")
    client = session(world)
    client.prompt()
    client.prompt("/mcp")
    assert "s (project): pending." in client.text()
    assert "/mcp approve s" in notices(world, client.session)[0]
    assert not log.exists()
    assert not client.received("session/request_permission")

    world.write(".mcp.json", json.dumps({"mcpServers": {"s": entry(dead=1)}}))
    client.prompt("/mcp approve s")
    client.prompt()
    assert "s (project): ready." in client.text()
    assert world.results(client.session)[0]["text"] == "4"
    assert "pending" in world.run("mcp", "list").stdout

    client.prompt("/mcp reject s")
    client.prompt()
    assert not offered(world, client.session)
    assert "end of input" in log.read_text()
    assert "mcp__s__review" not in json.dumps(client.updates("available_commands_update")[-1])


def test_add_and_remove_keep_the_rest_of_the_file(world):
    world.home.mkdir()
    path = world.home / "mcp.json"
    path.write_text(
        '{\n  // Mine\n  "servers": {"old": {"command": "a", "x": 1}},\n  "inputs": []\n}'
    )
    url, header = "https://tools.invalid/mcp", "Authorization: Bearer ${T}"
    assert world.run("mcp", "add", "far", url, "-H", header).returncode == 0
    assert "already" in world.run("mcp", "add", "old", "b").stderr
    added = world.run("mcp", "add", "near", "--project", "-e", "A=b=c", "--", "run", "-e", "--help")
    assert added.returncode == 0
    leaky = world.run("mcp", "add", "--project", "leaky", url, "-H", "X-Api-Key: hush-4711")
    assert "holds a secret" in leaky.stderr
    near = {"type": "stdio", "command": "run", "args": ["-e", "--help"], "env": {"A": "b=c"}}
    assert json.loads((world.workspace / ".mcp.json").read_text()) == {"mcpServers": {"near": near}}
    assert world.run("mcp", "list").stdout.splitlines() == [
        "near  project  approved  run -e --help (env: A)",
        "old   user     approved  a",
        f"far   user     approved  http {url} (headers: Authorization) It will be sent your $T.",
    ]

    assert "add --project" in world.run("mcp", "remove", "near").stderr
    assert world.run("mcp", "remove", "far").returncode == 0
    text = path.read_text()
    assert ("// Mine" in text, '"x": 1' in text, "inputs" in text) == (True, True, True)
    assert "far" not in text
