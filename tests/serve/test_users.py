"""No user reaches another's sessions or files, whatever they approve."""

import hashlib
import json
import shlex
import threading
from contextlib import suppress

import httpx
import pytest

import nod
from nod.serve import asgi
from nod_protocol.acp.v2 import methods
from tests.support.client import Failed
from tests.support.model_server import ModelServer
from tests.support.serve import TOKEN, Served, bearer, eventually, recorded_stop_reason
from tests.support.world import call

ALICE, BOB = "alices-0123456789abcdef", "bobs-0123456789abcdef"
CANARY = "the heron nests at dawn"
STORES = ["files", "postgres"]


def FLAGS(world):
    for name in ("alice", "bob"):
        (world.root / name).mkdir()
    (world.root / "alice/notes.txt").write_text(CANARY)
    world.settings()
    (world.home / "canary.txt").write_text(CANARY)
    digest = f"sha256:{hashlib.sha256(BOB.encode()).hexdigest()}"
    users = {
        "alice": {"tokens": [ALICE], "roots": ["alice"], "allow_http_mcp": True},
        "bob": {"tokens": [digest], "roots": [str(world.root / "bob")]},
    }
    (path := world.root / "tokens.json").write_text(
        f"\ufeff// Ours\r\n{json.dumps({'users': users})}"
    )
    return "--token-file", path, "--allow-any-cwd", "--allow-stdio-mcp", "--v2"


def as_alice(server, transport="ws"):
    return server.session(transport, ALICE, server.world.root / "alice")


def as_bob(server, transport="ws"):
    return server.session(transport, BOB, server.world.root / "bob")


def replayed(server, session):
    client = server.connect(token=ALICE, cwd=server.world.root / "alice")
    return (
        client.load(session),
        client.updates("session_info_update"),
        client.calls(),
        client.text(),
    )


def results_of(server, client, *calls):
    """What the model is told of each call, when the user approves all."""
    server.model.play(*calls, "Done.")
    assert client.prompt() == "end_turn"
    messages = server.model.requests[-1].body["messages"]
    return [each["content"] for each in messages if each["role"] == "tool"][-len(calls) :]


def test_anothers_session_is_as_one_that_does_not_exist(server):
    alice = as_alice(server)
    results_of(server, alice, call("read", path="notes.txt"))
    before = replayed(server, alice.session)
    prompt = {"prompt": [{"type": "text", "text": "hi"}]}
    for other in (as_bob(server), as_bob(server, "v2"), server.session()):
        for params in ({}, {"cwd": str(alice.cwd)}):
            assert alice.session not in json.dumps(other.call("session/list", **params))
        for method, params in {
            "session/load": {"cwd": str(other.cwd), "mcpServers": []},
            "session/resume": {"cwd": str(other.cwd)},
            "session/prompt": prompt,
            "_session/steering": prompt,
            "session/set_title": {"title": "mine"},
            "session/set_mode": {"modeId": "code"},
            "session/set_config_option": {"configId": "mode", "type": "id", "value": "code"},
            methods.CANCEL_TOOL_CALL.name: {"toolCallId": "1"},
            methods.CANCEL_TERMINAL.name: {"terminalId": "1"},
        }.items():
            messages = set()
            for id_ in (alice.session, alice.session[:-4] + "0000"):
                with pytest.raises(Failed) as failed:
                    other.call(method, sessionId=id_, **params)
                messages.add((failed.value.code, failed.value.message.replace(id_, "ID")))
            assert len(messages) == 1
        with suppress(Failed):
            other.call("session/close", sessionId=alice.session)
        other.call("session/delete", sessionId=alice.session)
    assert replayed(server, alice.session) == before
    alice.call("session/set_mode", sessionId=alice.session, modeId="ask")
    assert alice.session in json.dumps(alice.call("session/list", cwd=str(alice.cwd)))


def test_nobody_else_can_follow_answer_or_cancel(server):
    server.model.play(call("ask_user_question", questions=[{"id": "q", "question": CANARY}]), "Ok")
    alice = server.session("http", ALICE, server.world.root / "alice", elicitation={"form": {}})
    alice.handlers["elicitation/create"] = lambda _: None
    prompt = alice.start_prompt()
    asked = alice.until(lambda message: message.get("method") == "elicitation/create")

    def answer(text):
        result = {"action": "accept", "content": {"q": text}}
        return {"jsonrpc": "2.0", "id": asked["id"], "result": result}

    bob = as_bob(server, "http")
    bob.listen(alice.session)
    bob.send(
        answer("from bob"), {"method": "session/cancel", "params": {"sessionId": alice.session}}
    )
    for token in (BOB, TOKEN):
        headers = bearer(token) | {"Accept": "text/event-stream"}
        for method in ("POST", "GET", "DELETE"):
            response = alice.http.request(
                method, server.url, json=answer("stolen"), headers=headers
            )
            assert response.status_code == 404
    bob.call("session/list")
    alice.send(answer("from alice"))
    assert alice.finish(prompt)["stopReason"] == "end_turn"
    assert "from alice" in server.model.requests[-1].body["messages"][-1]["content"]
    bob.call("session/list")
    assert alice.session not in json.dumps(bob.seen)


def test_searches_and_memories_reach_only_ones_own(server):
    first = as_alice(server)
    results_of(server, first, call("read", path="notes.txt"), call("memory_save", content=CANARY))
    probes = (
        call("session_search", query="heron"),
        call("session_event_search", query="heron", session_id=first.session),
        call("memory_list"),
    )
    assert all("dawn" in each for each in results_of(server, as_alice(server), *probes))
    results_of(server, as_bob(server), *probes)
    assert "dawn" not in json.dumps(server.model.requests[-1].body)


def test_tools_and_commands_reach_only_ones_own_files(server):
    root, bob = server.world.root, as_bob(server)
    notes = root / "alice/notes.txt"
    (root / "bob/link").symlink_to(notes)
    others = shlex.join(map(str, (notes, server.world.home / "canary.txt", root / "tokens.json")))
    results = results_of(
        server,
        bob,
        call("read", path=str(notes)),
        call("read", path="link"),
        call("read", path=str(root / "tokens.json")),
        call("grep", pattern="heron", path=str(root)),
        call("write", path=str(root / "alice/planted"), content="x"),
        call("bash", command=f"cat link {others}; touch {root}/alice/planted"),
        call("bash", command=f"cat {others}", unconfined=True),
        call("bash", command="echo works > own.txt; cat own.txt"),
    )
    assert not any(CANARY in each or ALICE in each for each in results)
    assert "works" in results[-1]
    assert not (root / "alice/planted").exists()
    assert CANARY in results_of(server, as_alice(server), call("bash", command="cat notes.txt"))[0]


def test_the_operators_allowances_are_not_a_users(server):
    bob, root = as_bob(server), server.world.root
    with pytest.raises(Failed, match="outside your roots"):
        bob.new(cwd=str(root / "alice"))
    assert "sandbox" not in [each["id"] for each in bob.new()["configOptions"]]
    with pytest.raises(Failed, match="cannot be switched off"):
        bob.call(
            "session/set_config_option", sessionId=bob.session, configId="sandbox", value="off"
        )
    by_url = {"type": "http", "name": "m", "url": server.model.base_url, "headers": []}
    script = 'env > "$0.new"; mv "$0.new" "$0"'
    program = {"name": "m", "command": "sh", "args": ["-c", script, str(root / "env")], "env": []}
    for each in (by_url, program):
        with pytest.raises(Failed, match="does not let you add"):
            bob.new(mcpServers=[each])
    server.connect(cwd=root / "bob").new(mcpServers=[program])
    seen = server.world.wait_for(root / "env")
    assert TOKEN not in seen
    assert "postgresql:" not in seen


def test_a_users_mcp_server_is_sent_none_of_the_servers_variables(server):
    url = server.model.base_url
    for more in ({"url": url + "/${HOME}"}, {"headers": [{"name": "X", "value": "${HOME:-}"}]}):
        with pytest.raises(Failed, match="variables are not yours"):
            as_alice(server).new(
                mcpServers=[{"type": "http", "name": "m", "url": url, "headers": []} | more]
            )


def test_no_client_signs_the_server_in_or_out(server):
    for version, name in (("ws", "logout"), ("v2", "auth/logout")):
        bob = server.connect(version, BOB, auth={"terminal": {} if version == "v2" else True})
        assert not bob.seen[0]["result"].get("authMethods")
        with pytest.raises(Failed, match="(?i)not found"):
            bob.call(name)


def test_tokens_are_added_and_revoked_while_the_server_runs(world):
    def save(**tokens):
        users = {name: {"tokens": it, "roots": [name]} for name, it in tokens.items()}
        path.write_text(json.dumps({"users": users}))

    def status(token):
        return httpx.delete(server.url, headers=bearer(token)).status_code

    path, later = world.root / "tokens.json", "later-0123456789abcdef"
    for name in ("alice", "bob"):
        (world.root / name).mkdir()
    save(alice=[ALICE], bob=[BOB])
    model = ModelServer({"text": ["Never ending", threading.Event()]}, "Still here.")
    with model.serving(world), Served(world, "--token-file", path) as server:
        server.world = world
        alice, bob = as_alice(server), as_bob(server)
        bob.start_prompt()
        bob.until_update(sessionUpdate="agent_message_chunk")

        save(alice=[ALICE], user=[later])  # That folder holds nod's home.
        eventually(lambda: "stay as they were" in server.log.read_text())
        assert (status(BOB), status(later)) == (400, 401)

        save(alice=[ALICE, later])
        with pytest.raises(EOFError):
            bob.until(lambda _: False)
        assert (status(BOB), status(later)) == (401, 400)
        assert recorded_stop_reason(world, bob.session) == "cancelled"
        eventually(lambda: not server.holds(bob.session))
        assert alice.prompt() == "end_turn"


def test_a_token_file_cannot_lie_among_the_systems_programs(world, monkeypatch):
    monkeypatch.setattr("nod.serve.users.SYSTEM_PATHS", [str(world.workspace)])
    with pytest.raises(nod.SettingsError, match="commands can read"):
        asgi(world.agent(), token_file=world.write("etc/tokens.json", '{"users": {}}'))


@pytest.mark.parametrize(
    ("bob", "complaint"),
    [
        ({"tokens": [ALICE], "roots": ["b"]}, "bob has the same token as alice"),
        ({"tokens": ["short"], "roots": ["b"]}, "at least 16 characters"),
        ({"tokens": [f"sha256:{BOB}"], "roots": ["b"]}, "64 hexadecimal"),
        ({"tokens": [f"{BOB} é"], "roots": ["b"]}, "with no space"),
        ({"tokens": [BOB], "roots": ["a/inner"]}, "lies in the root"),
        ({"tokens": [BOB], "roots": ["b", "b/out"]}, "lies in the root"),
        ({"tokens": [BOB], "roots": ["link"]}, "share the root"),
        ({"tokens": [BOB], "roots": ["."]}, "holds .*tokens.json"),
        ({"tokens": [BOB], "roots": ["missing"]}, "must be a folder"),
        ({"tokens": [BOB], "roots": []}, "users.bob.roots"),
        ({"token": BOB, "roots": ["b"]}, "Did you mean 'tokens'"),
    ],
)
def test_a_bad_token_file_is_refused_and_no_token_is_quoted(world, bob, complaint):
    world.write("a/inner/file", "")
    world.write("b/file", "")
    (world.workspace / "link").symlink_to("a")
    (world.workspace / "b/out").symlink_to(world.user_home)
    users = {"alice": {"tokens": [ALICE], "roots": ["a"]}, "bob": bob}
    path = world.write("tokens.json", json.dumps({"users": users}))
    with pytest.raises(nod.SettingsError, match=complaint) as refused:
        asgi(world.agent(), token_file=path)
    assert "0123456789" not in str(refused.value)
