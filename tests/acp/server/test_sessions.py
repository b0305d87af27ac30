"""Making, reopening, switching and closing sessions, through the real process."""

import pytest

from tests.support.client import Failed
from tests.support.world import call


def fails(code, words, action, *args, **params):
    with pytest.raises(Failed, match=words) as failed:
        action(*args, **params)
    assert failed.value.code == code


def option(result, id_):
    [found] = [each for each in result["configOptions"] if each["id"] == id_]
    return found


def test_load_replays_the_history_after_a_restart_and_resume_does_not(world):
    world.write("a.txt", "alpha\n")
    world.script({"reasoning": "Hm.", "calls": [call("read", file_path="a.txt")]}, "One.", "Two.")
    first = world.session()
    first.prompt("Read it")
    assert first.text("user_message_chunk") == ""
    assert first.close() == 0

    loaded = world.connect()
    loaded.load(first.session)
    assert loaded.text("user_message_chunk") == "Read it"
    assert (loaded.text("agent_thought_chunk"), loaded.text()) == ("Hm.", "One.")
    assert loaded.calls() == first.calls()
    loaded.close()

    resumed = world.connect()
    resumed.load(first.session, "session/resume")
    assert resumed.updates() == []
    assert (resumed.prompt(), resumed.text()) == ("end_turn", "Two.")


def test_updates_of_a_new_session_follow_the_response(world):
    client = world.session()
    assert client.updates() == []
    update = client.until_update(sessionUpdate="available_commands_update")
    assert update["availableCommands"][0]["name"] == "compact"


def test_a_session_works_in_its_own_cwd_and_is_listed_for_both_folders(world):
    other = world.root / "other"
    other.mkdir()
    world.script(call("bash", command="pwd"), "ok")
    client = world.connect()
    client.new(cwd=str(other))
    client.prompt("Where am I?\nSecond line")
    assert str(other) in world.results(client.session)[0]["text"]
    assert client.updates("session_info_update")[0]["title"] == "Where am I?"

    [listed] = client.call("session/list")["sessions"]
    assert (listed["cwd"], listed["title"]) == (str(other), "Where am I?")
    assert client.call("session/list", cwd=str(other))["sessions"] == [listed]
    assert client.call("session/list", cwd=str(world.workspace))["sessions"] == []
    stranger = world.spawn(cwd=world.user_home)
    stranger.initialize()
    assert stranger.call("session/list")["sessions"] == []


def test_the_list_is_paged_newest_first(world):
    client = world.connect()
    made = [client.new()["sessionId"] for _ in range(53)]
    page = client.call("session/list")
    rest = client.call("session/list", cursor=page["nextCursor"])
    listed = page["sessions"] + rest["sessions"]
    assert "nextCursor" not in rest
    assert sorted(each["sessionId"] for each in listed) == sorted(made)
    times = [each["updatedAt"] for each in listed]
    assert times == sorted(times, reverse=True)
    fails(-32602, "cursor", client.call, "session/list", cursor="made up")


def test_bad_set_up_names_the_field_and_leaves_the_active_session_as_it_was(world):
    world.script("still mine")
    client = world.session()
    active, text = client.session, [{"type": "text", "text": "t"}]
    for words, params in [
        ("cwd must be an absolute", {"cwd": "."}),
        ("cwd must be a folder", {"cwd": str(world.root / "gone")}),
        ("additionalDirectories", {"additionalDirectories": ["here"]}),
        ("systemPrompt.mode", {"systemPrompt": {"mode": "_mix", "content": text}}),
        ("systemPrompt.content", {"systemPrompt": {"mode": "append", "content": []}}),
        ("mcpServers", {"mcpServers": [{"name": "no command"}]}),
    ]:
        fails(-32602, words, client.new, **params)
        fails(-32602, words, client.load, active, **params)
    fails(-32002, "No session 'nope'", client.load, "nope")
    assert (client.prompt(), client.text()) == ("end_turn", "still mine")
    assert len(client.call("session/list")["sessions"]) == 1


def test_a_session_is_busy_for_a_second_process_until_it_is_closed(world):
    first, second = world.session(), world.connect()
    fails(-32600, "busy", second.load, first.session)
    first.call("session/close", sessionId=first.session)
    fails(-32002, "not open", first.prompt)
    fails(-32002, "not open", first.call, "session/close", sessionId=first.session)
    second.load(first.session)


def test_an_earlier_thread_can_be_prompted_again(world):
    world.script("a", "b")
    client = world.session()
    first = client.session
    client.prompt()
    client.new()
    client.prompt()
    client.session = first
    client.prompt()
    assert client.text() == "aab"


def test_one_prompt_runs_at_a_time_and_a_switch_lets_it_go_on(world):
    world.script(call("bash", command="touch hi"), "finished")
    client = world.session()
    client.handlers["session/request_permission"] = lambda params: None
    running, first = client.start_prompt(), client.session
    asked = client.until(lambda message: message.get("method") == "session/request_permission")

    fails(-32600, "already running", client.prompt)
    fails(-32600, "busy", client.load, first)
    client.new()
    fails(-32600, "already running", client.prompt)
    allow = {"outcome": {"outcome": "selected", "optionId": "allow"}}
    client.send({"id": asked["id"], "result": allow})
    assert (client.finish(running)["stopReason"], client.text()) == ("end_turn", "finished")


@pytest.mark.parametrize("method", ["session/close", "session/delete"])
def test_closing_stops_the_running_prompt_first(world, method):
    world.script(call("bash", command="sleep 60"))
    client = world.session()
    running = client.start_prompt()
    client.until_update(status="in_progress")
    client.call(method, sessionId=client.session)
    assert [message["id"] for message in client.seen[-2:]] == [running, running + 1]
    assert client.finish(running)["stopReason"] == "cancelled"


def test_a_deleted_session_is_gone_with_its_children(world):
    world.script(call("subagent", prompt="help"), "ok", children={"help": ["helped"]})
    client = world.session()
    client.prompt()
    assert len(list(world.home.glob("sessions/*/*"))) == 2
    for _ in range(2):
        assert client.call("session/delete", sessionId=client.session) == {}
    assert client.call("session/list")["sessions"] == []
    assert list(world.home.glob("sessions/*/*")) == []
    fails(-32002, "No session", client.load, client.session)


def test_a_model_change_is_saved_and_the_flag_wins_without_overwriting_it(world):
    flagged, chosen, default = (world.script(*[name] * 9) for name in ("flag", "chosen", "default"))
    world.settings(models=[chosen])
    client = world.connect()
    selector = option(client.new(), "model")
    assert selector["currentValue"] == default
    assert {default, chosen} <= {each["value"] for each in selector["options"]}
    assert all("cripted" in each["name"] for each in selector["options"])

    choose = {"sessionId": client.session, "configId": "model"}
    fails(-32602, "value", client.call, "session/set_config_option", **choose, value="nope")
    result = client.call("session/set_config_option", **choose, value=chosen)
    assert option(result, "model")["currentValue"] == chosen
    client.close()

    for args, model, answer in [(["--model", flagged], flagged, "flag"), ([], chosen, "chosen")]:
        again = world.connect("acp", *args)
        assert (
            option(again.load(client.session, "session/resume"), "model")["currentValue"] == model
        )
        assert (again.prompt(), again.text()) == ("end_turn", answer)
        again.close()


def test_the_mode_comes_from_the_settings_and_both_selectors_keep_in_step(world):
    world.settings(permission_mode="code")
    client = world.connect()
    result = client.new()
    assert (result["modes"]["currentModeId"], option(result, "mode")["currentValue"]) == (
        "code",
    ) * 2
    session = {"sessionId": client.session}

    client.call("session/set_mode", **session, modeId="ask")
    assert option(client.updates("config_option_update")[-1], "mode")["currentValue"] == "ask"
    assert client.load(client.session)["modes"]["currentModeId"] == "ask"
    client.call("session/set_config_option", **session, configId="mode", value="code")
    assert client.updates("current_mode_update")[-1]["currentModeId"] == "code"

    fails(-32602, "modeId", client.call, "session/set_mode", **session, modeId="yolo")
    fails(
        -32602,
        "configId",
        client.call,
        "session/set_config_option",
        **session,
        configId="x",
        value="y",
    )


def test_a_broken_settings_file_is_reported_and_can_be_mended_on_the_same_connection(world):
    world.settings(permision_mode="code")
    client = world.connect()
    fails(-32602, "settings.json.*permision_mode.*permission_mode", client.new)
    world.settings(permission_mode="code")
    assert client.new()["modes"]["currentModeId"] == "code"
