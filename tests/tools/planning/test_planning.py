from tests.support.world import call

TODOS = [{"content": "Look", "status": "completed"}, {"content": "Fix", "status": "in_progress"}]


def codes(world, client):
    return [result.get("code") for result in world.results(client.session)]


def test_the_to_do_list_is_the_plan_live_and_after_a_reopen(world):
    bad = [{"content": "x", "status": "later"}]
    world.script(call("todo_write", todos=TODOS), call("todo_write", todos=bad), "ok")
    client = world.session()
    client.prompt()
    client.load(client.session)
    plans = [update["entries"] for update in client.updates("plan")]
    assert plans == [[{**todo, "priority": "medium"} for todo in TODOS]] * 2
    assert codes(world, client) == [None, "INVALID_ARGS"]


def test_a_goal_brings_rounds_inside_one_prompt_until_it_is_complete(world):
    world.script(
        call("create_goal", objective="Ship it"),
        call("create_goal", objective="Another"),
        "Resting.",
        call("update_goal", action="edit", objective="Ship it today"),
        "Resting again.",
        [call("update_goal", action="blocked"), call("update_goal", action="complete")],
        call("update_goal", action="resume"),
        "Shipped.",
    )
    client = world.session()
    assert client.prompt() == "end_turn"
    rounds = client.updates("user_message_chunk")
    assert [each["content"]["text"].partition("\n")[0] for each in rounds] == [
        "[Goal, round 2 of 20] Ship it",
        "[Goal, round 3 of 20] Ship it today",
    ]
    assert rounds[0]["_meta"] == {"nod/source": "goal"}
    assert codes(world, client) == [None, "TOOL_FAILED", None, "INVALID_ARGS", None, "TOOL_FAILED"]


def test_a_goal_runs_out_of_rounds(world):
    world.script(call("create_goal", objective="Never", max_rounds=2), "a", "b", "c")
    client = world.session()
    assert (client.prompt(), client.text()) == ("end_turn", "ab")
    assert world.record(client.session, "goal/state")[-1]["status"] == "out_of_rounds"


def test_a_cancel_pauses_the_goal_and_a_reopened_session_waits_for_resume(world):
    world.script(
        [call("create_goal", objective="Ship it"), call("bash", command="touch a")],
        call("get_goal"),
        "Waiting.",
        call("update_goal", action="resume"),
        "On it.",
        call("update_goal", action="blocked", reason="No key"),
        "Stuck.",
    )
    client = world.session()
    client.handlers["session/request_permission"] = lambda params: client.cancel()
    assert client.prompt() == "cancelled"
    client.close()
    again = world.connect()
    again.load(client.session, "session/resume")
    assert (again.prompt(), again.text()) == ("end_turn", "Waiting.")
    assert world.results(client.session)[-1]["text"].startswith("Goal (paused, round 1 of 20)")
    assert (again.prompt(), again.text()) == ("end_turn", "Waiting.On it.Stuck.")
