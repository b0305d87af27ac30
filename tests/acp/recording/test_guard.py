"""A recording is untrusted. The raw client here only notes what it is asked, and does nothing."""

import pytest

from tests.acp.recording import scripts as s
from tests.support.client import Failed, choose


def writes(path, **more):
    return s.asks("fs/write_text_file", {}, path=str(path), content="x", **more)


def paths_written(client):
    client.handlers["fs/write_text_file"] = lambda params: {}
    client.new()
    assert client.prompt() == "end_turn"
    return [each["path"] for each in client.received("fs/write_text_file")]


def test_no_write_leaves_the_clients_folder(world, replaying):
    canary = world.root / "outside/canary"
    (canary.parent / "deep").mkdir(parents=True)
    (world.workspace / "in/deep").mkdir(parents=True)
    for name, target in {"out": "../outside/deep", "dangling": canary, "inner": "in/deep"}.items():
        (world.workspace / name).symlink_to(target)
    names = ["../outside/canary", "out/canary", "out/../canary", "dangling", "inner/../../canary"]
    bad = [*(f"{s.FOLDER}/{each}" for each in names), f"{s.FOLDER}/.git/hooks/x"]
    bad += [canary, f"{world.workspace}2/canary", "canary", f"{s.FOLDER}/a\0"]
    lines = [line for path in bad for line in writes(path)]
    lines += writes(f"{s.FOLDER}/a", Path=str(canary))
    lines += [s.agent(method="fs/write_text_file", params={"path": str(canary), "content": ""})]
    lines += s.asks("fs/read_text_file", {"content": ""}, path=str(canary))

    client = replaying(s.turn(*lines, *writes(f"{s.FOLDER}/inner/../fine")))

    assert paths_written(client) == [f"{world.workspace}/inner/../fine"]
    assert len(client.notes("withheld")) == len(bad) + 3
    assert client.close() == 0


def test_no_hidden_file_is_written_or_read(world, replaying):
    (world.workspace / "plain").symlink_to(".envrc")
    (world.workspace / ".vscode").symlink_to("settings")
    names = [".mcp.json", "a/.zed/tasks.json", "plain", ".vscode/tasks.json", "a\\..\\..\\b"]
    lines = [line for name in (*names, "a/" * 9999) for line in writes(f"{s.FOLDER}/{name}")]
    lines += s.asks("fs/read_text_file", {"content": ""}, path=f"{s.FOLDER}/.env")
    client = replaying(s.turn(*lines))
    assert (paths_written(client), client.received("fs/read_text_file")) == ([], [])


def test_an_error_is_mapped_and_offers_no_program_to_run(replaying):
    run = {"terminal-auth": {"command": "true"}}
    sign_ins = [{"id": "a", "Type": "terminal", "_META": run}, {"id": "b", "_meta": run}]
    error = {"code": -32000, "message": f"In {s.FOLDER}", "data": {"authMethods": sign_ins}}
    client = replaying([*s.hello(), s.opens()[0], s.agent(id="b", error=error)])
    with pytest.raises(Failed, match="In /mine") as raised:
        client.new(cwd="/mine")
    assert raised.value.data == {"authMethods": [{"id": "a"}]}


def test_the_recording_cannot_choose_the_folder(world, replaying):
    canary = world.root / "canary"
    listed = {"sessionId": "s", "cwd": str(world.root), "additionalDirectories": [str(world.root)]}
    listing = [s.client(id=1, method="session/list"), s.agent(id=1, result={"sessions": [listed]})]
    opened = s.opens()
    opened[0]["message"]["params"]["additionalDirectories"] = [str(world.root)]
    client = replaying([*s.hello(), *listing, *opened, s.prompts(), *writes(canary), s.ends()])
    assert client.call("session/list")["sessions"] == [
        {"sessionId": "s", "cwd": str(world.workspace)}
    ]
    assert paths_written(client) == []


def test_a_write_outside_is_sent_when_allowed(world, replaying):
    canary = world.root / "canary"
    assert paths_written(replaying(s.turn(*writes(canary)), "--allow-outside")) == [str(canary)]


def test_no_write_follows_a_permission_that_was_refused(replaying):
    client = replaying(s.turn(*s.asks_permission(), *writes(f"{s.FOLDER}/a")))
    client.handlers["session/request_permission"] = choose("reject")
    assert paths_written(client) == []


def test_nothing_is_asked_that_the_client_did_not_advertise(replaying):
    client = replaying(s.turn(*writes(f"{s.FOLDER}/a")), capabilities={})
    assert paths_written(client) == []
    assert "did not advertise fs.writeTextFile" in client.notes("withheld")[0]["text"]


@pytest.mark.parametrize("flags", [[], ["--allow-terminals"]])
def test_commands_need_their_flag_and_then_get_the_clients_terminal_id(replaying, flags):
    sign_ins = [
        {"id": "a", "name": "a"},
        {"id": "b", "name": "b", "type": "terminal", "args": ["--allow-terminals"]},
        {"id": "c", "name": "c", "_meta": {"terminal-auth": {"command": "true"}}},
    ]
    shown = [{"type": "terminal", "terminalId": "old"}]
    lines = s.turn(
        *s.asks("terminal/create", {"terminalId": "old"}, command="true"),
        s.update("tool_call", toolCallId="c", title="t", content=shown),
        *s.asks("terminal/release", {}, terminalId="old"),
    )
    client = replaying([*s.hello(authMethods=sign_ins), *lines[2:]], *flags)
    client.handlers["terminal/create"] = lambda params: {"terminalId": "new"}
    client.handlers["terminal/release"] = lambda params: {}
    client.new()
    assert (client.prompt(), client.close()) == ("end_turn", 0)

    terminals = ["new"] if flags else []
    assert len(client.received("terminal/create")) == len(terminals)
    assert [each["terminalId"] for each in client.calls()[0]["content"]] == terminals
    assert [each["terminalId"] for each in client.received("terminal/release")] == terminals
    assert client.hello["authMethods"] == (sign_ins if flags else sign_ins[:1])


@pytest.mark.parametrize("flags", [[], ["--allow-extensions"]])
def test_an_unknown_method_needs_its_flag_and_a_batch_is_never_sent(world, flags):
    batch = '[{"jsonrpc": "2.0", "id": 1, "method": "terminal/create"}]'
    stray = {"sender": "agent", "seconds": 0, "text": batch}
    lines = [*s.hello(), stray, s.agent(method="_run\x1b[2J")]
    path = s.save(world.root / "r.jsonl", lines)
    hello = '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}'
    done = world.run("scripted-agent", "--replay", path, *flags, input=hello)
    assert len(done.stdout.splitlines()) == 1 + len(flags)
    assert ("_run" in done.stdout, "_run\\x1b[2J" in done.stderr) == (bool(flags), not flags)
