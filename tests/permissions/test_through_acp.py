"""Permissions as an editor meets them, in the real `nod acp`."""

import json
from pathlib import Path

from tests.support.client import choose
from tests.support.world import call

ASKING = "session/request_permission"


def codes(world, client):
    return [result.get("code") for result in world.results(client.session)]


def deciders(world, client):
    return [each["by"] for each in world.record(client.session, "permission/decision")]


def test_rules_settle_calls_and_a_project_can_only_add_to_them(world):
    world.settings(permissions={"allow": ["bash(touch *)"]})
    permissions = {"deny": ["bash(touch b*)"], "allow": ["bash"]}
    world.write(".nod/settings.json", json.dumps({"permissions": permissions}))
    commands = ["touch a", "env touch b", "touch c && mkdir d"]
    world.script(*(call("bash", command=each) for each in commands), "Done.")
    client = world.session()
    client.handlers[ASKING] = choose("reject", _meta={"note": "No folders."})
    client.prompt()
    assert sorted(path.name for path in world.workspace.iterdir()) == [".nod", "a"]
    assert codes(world, client) == [None, "PERMISSION_DENIED", "USER_REJECTED"]
    _, denied, rejected = world.results(client.session)
    assert (
        "The rule bash(touch b*) in the settings denies this call. Nothing ran." in denied["text"]
    )
    assert rejected["note"] == "No folders."
    [question] = client.received(ASKING)
    assert commands[2] in json.dumps(question["toolCall"]["content"])


def test_a_grant_is_never_saved_and_ends_with_a_load(world):
    a, b, c, guide = (call("write", file_path=name, content="x") for name in [*"abc", "AGENTS.md"])
    world.settings()
    world.script(a, b, guide, "Done.", c, "Done.")
    client = world.session()
    client.handlers[ASKING] = choose("allow_always")
    client.prompt()
    client.load(client.session)
    client.prompt()
    assert deciders(world, client) == ["user", "grant", "default", "user"]
    assert [len(each["options"]) for each in client.received(ASKING)] == [3, 2, 3]
    assert not (world.workspace / "AGENTS.md").exists()
    assert (world.home / "settings.json").read_text() == "{}"


def test_code_mode_comes_from_settings_until_the_client_picks_another(world):
    world.settings(permission_mode="code")
    touch = call("bash", command="touch b")
    model = world.script(call("write", file_path="a", content="x"), touch, "Done.", touch, "Done.")
    script = Path(model.removeprefix("script/"))
    verdict = json.dumps({"decision": "allow", "reason": "It was asked for."})
    script.write_text(json.dumps(json.loads(script.read_text()) | {"review": verdict}))
    client = world.session()
    client.prompt()
    client.call("session/set_mode", sessionId=client.session, modeId="ask")
    client.prompt()
    assert deciders(world, client) == ["mode", "review", "user"]


def test_a_review_without_a_verdict_goes_to_the_user(world):
    world.settings(permission_mode="code")
    world.script(call("bash", command="touch a"), "Done.")
    client = world.session()
    client.handlers[ASKING] = choose("reject")
    client.prompt()
    assert codes(world, client) == ["USER_REJECTED"]
    assert "review did not settle" in json.dumps(client.received(ASKING))


def test_searches_leave_out_denied_files_and_show_an_allowed_outside_folder(world):
    outside = world.root / "outside"
    outside.mkdir()
    for folder in (world.workspace, outside):
        (folder / "open.txt").write_text("needle")
        (folder / "key.pem").write_text("needle")
    world.settings(permissions={"deny": ["read(*.pem)"]})
    searches = [
        call(tool, pattern=pattern, path=str(folder))
        for tool, pattern in [("grep", "needle"), ("glob", "*")]
        for folder in (world.workspace, outside)
    ]
    world.script(searches, call("read", file_path="key.pem"), "Done.")
    client = world.session()
    client.prompt()
    *found, read = world.results(client.session)
    assert [("open.txt" in each["text"], "key" in each["text"]) for each in found] == [
        (True, False)
    ] * 4
    assert read["code"] == "PERMISSION_DENIED"
