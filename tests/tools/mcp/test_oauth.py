"""Signing in to a remote server, and what becomes of the tokens."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import nod
from tests.support.client import NOD, PATIENCE
from tests.support.world import call
from tests.tools.mcp.small import eventually, notices, session

ECHO = call("mcp__r__echo")


def log_in(world, *args):
    """`nod mcp login`, with a browser whose user agrees."""
    pipe, env = subprocess.PIPE, world.env | {"BROWSER": "true"}
    with subprocess.Popen(
        [*NOD, "mcp", "login", *args],
        cwd=world.workspace,
        env=env,
        text=True,
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.STDOUT,
    ) as process:
        link = re.search(r"http\S+", process.stdout.readline())[0]
        is_pasted = "--no-browser" in args
        page = httpx.get(link, follow_redirects=not is_pasted, trust_env=False)
        output, _ = process.communicate(page.headers.get("location", "") + "\n", PATIENCE)
    assert (process.returncode, output.endswith("Signed in.\n")) == (0, True), output


def at(server, name="r"):
    return {"type": "http", "name": name, "url": server.url, "headers": []}


def test_tokens_are_private_renewed_redacted_and_for_one_server(world, remote):
    server, other = remote(oauth=True).up(), remote().up()
    log_in(world, server.url)
    [file] = (world.home / "mcp-oauth").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)

    world.script(ECHO, "done", ECHO, call("mcp__o__echo"), "done", ECHO, "done")
    client = session(world, at(server), at(other, "o"))
    client.prompt()
    server.expire()
    client.prompt()
    texts = [each["text"] for each in world.results(client.session)]
    assert texts == ["I got Bearer [secret]"] * 2 + ["I got None"]
    assert [each["grant_type"] for each in server.grants] == ["authorization_code", "refresh_token"]
    assert not any("Authorization" in each for each in other.headers)
    assert "x7Kq" not in world.record_path(client.session).read_text() + json.dumps(client.seen)

    assert "tokens are revoked" in world.run("mcp", "logout", server.url).stdout
    assert server.revoked
    assert b"x7Kq" not in file.read_bytes()
    client.prompt()
    assert "nothing ran" in world.results(client.session)[-1]["text"]
    assert "/mcp login r" in notices(world, client.session)[0]


def test_a_running_session_takes_up_a_sign_in_and_more_scopes(world, remote):
    server, write = remote(oauth=True).up(), call("mcp__r__write")
    oauth = {"clientId": "mine", "clientSecret": "${MY_SECRET}"}
    world.env["MY_SECRET"] = "hush-4711"
    world.write(".mcp.json", json.dumps({"mcpServers": {"r": {"url": server.url, "oauth": oauth}}}))
    assert "is pending" in world.run("mcp", "login", "r").stderr
    world.script("done", write, "done", write, "done")
    client = session(world)
    client.prompt("/mcp approve r")
    client.prompt()
    assert notices(world, client.session)[0].endswith("nod mcp login r")

    log_in(world, "r", "--no-browser")
    client.prompt()
    assert "nod mcp login --scope write r" in world.results(client.session)[0]["text"]
    client.prompt("/mcp login r")
    httpx.get(re.findall(r"http\S+", client.text())[-1], follow_redirects=True, trust_env=False)
    eventually(lambda: "Signed in" in notices(world, client.session)[-1])
    client.prompt()

    assert server.calls == ["write"]
    assert {(each["client_id"], each["client_secret"]) for each in server.grants} == {
        ("mine", "hush-4711")
    }


async def test_a_named_user_does_not_get_the_machine_users_tokens(world, remote):
    server = remote(oauth=True).up()
    log_in(world, server.url)
    servers = {"r": nod.RemoteServer(url=server.url)}
    async with world.agent("done", mcp_servers=servers) as agent:
        theirs = await agent.for_user("alice").new_session()
        await theirs.prompt("go")
        with pytest.raises(nod.NodError, match="machine user's own"):
            await theirs.commands["mcp"].run("login r")
    assert not any("Authorization" in each for each in server.headers)
    assert "needs a sign-in" in notices(world, theirs.id)[0]


async def test_a_session_of_nobodys_changes_no_sign_in_and_no_approval(world, remote):
    server = remote(oauth=True).up()
    world.write(".mcp.json", json.dumps({"mcpServers": {"p": {"command": "a"}}}))
    servers = {"r": nod.RemoteServer(url=server.url)}
    async with world.agent("done", mcp_servers=servers, personal=False) as agent:
        visitors = await agent.new_session()
        await visitors.prompt("go")
        for words in ("login r", "logout r", "approve p", "reject p"):
            with pytest.raises(nod.NodError, match="machine user's own"):
                await visitors.commands["mcp"].run(words)
    assert notices(world, visitors.id)[-1].endswith("run: nod mcp login URL")


def test_two_processes_renew_a_token_once(world, remote):
    server = remote(oauth=True).up()
    log_in(world, server.url)
    world.script("done", ECHO, "done")
    clients = [session(world, at(server)) for _ in range(2)]
    for client in clients:
        client.prompt()
    server.expire()
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda client: client.prompt(), clients))

    assert server.calls == ["echo", "echo"]
    assert [each["grant_type"] for each in server.grants] == ["authorization_code", "refresh_token"]


def test_a_sign_in_that_reaches_no_server_says_why(world, remote):
    done = world.run("mcp", "login", remote().url)
    assert (done.returncode, "Connection refused" in done.stderr) == (1, True)
