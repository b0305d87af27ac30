import anyio
import pytest

from nod_protocol.record import Mail, ToolResult
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call


def who(request):
    briefing = request.system.rpartition("You are ")[2]
    return briefing.partition(",")[0] if "one of a team" in briefing else "lead"


def team_model(**scripts):
    """Each member plays its own steps, and then says nothing. A step may be an async function."""
    queues = {name: iter(steps) for name, steps in scripts.items()}

    def decide(request):
        step = next(queues.get(who(request), iter(())), "")
        return step(request) if callable(step) else step

    return FunctionModel(decide)


def spawn(name):
    return call("spawn_teammate", name=name, prompt=f"Hello {name}")


def mail(target, message):
    return call("send_message", target=target, message=message)


def update(action, task="task-1", **more):
    return call("team_task_update", task_id=task, action=action, **more)


def heard(model, name):
    last = [request for request in model.requests if who(request) == name][-1]
    return [text_of(each) for each in last.messages if getattr(each, "mail", None) is not None]


def results(model, name):
    last = [request for request in model.requests if who(request) == name][-1]
    return [each.text for each in last.messages if isinstance(each, ToolResult)]


async def play(world, **scripts):
    async with world.agent(model=(model := team_model(**scripts))) as agent:
        await (session := await agent.new_session()).prompt("go")
    return model, session


async def test_mail_to_a_teammate_whose_turn_is_closing_is_read(world):
    is_working, may_finish = anyio.Event(), anyio.Event()

    async def send_as_it_finishes(request):
        await is_working.wait()
        may_finish.set()
        return mail("ann", "One more")

    async def finish(request):
        is_working.set()
        await may_finish.wait()
        return "Done."

    model, _ = await play(world, lead=[spawn("ann"), send_as_it_finishes], ann=[finish])

    assert heard(model, "ann") == ["Hello ann", "[From lead] One more"]


async def test_the_lead_s_prompt_stays_open_until_its_teammates_have_answered(world):
    lead_has_stopped = anyio.Event()

    async def stop(request):
        lead_has_stopped.set()
        return "I will wait."

    async def late(request):
        await lead_has_stopped.wait()
        await anyio.wait_all_tasks_blocked()
        return "Found it."

    model, _ = await play(world, lead=[spawn("ann"), stop], ann=[late])
    assert (heard(model, "ann"), heard(model, "lead")) == (["Hello ann"], ["[From ann] Found it."])


async def test_mail_arrives_in_order_at_a_busy_teammate_s_next_step_and_wakes_an_idle_one(world):
    busy, sent = anyio.Event(), anyio.Event()

    async def think(request):
        busy.set()
        await sent.wait()
        return ""

    async def send(request):
        await busy.wait()
        return [mail("ann", "one"), mail("ann", "two")]

    async def then_wait(request):
        sent.set()
        return call("wait_agent", target="ann")

    model, _ = await play(
        world, lead=[spawn("ann"), send, then_wait, mail("ann", "three")], ann=[think]
    )
    assert heard(model, "ann") == [
        "Hello ann",
        *(f"[From lead] {n}" for n in ("one", "two", "three")),
    ]
    assert "ann is idle (end_turn)." in results(model, "lead")


async def test_when_everyone_waits_nobody_hangs(world):
    wait = call("wait_agent", timeout_ms=3_600_000)
    model, _ = await play(
        world, lead=[[spawn("ann"), spawn("bob")], wait, wait], ann=[wait] * 2, bob=[wait] * 2
    )
    everything = [text for name in ("lead", "ann", "bob") for text in results(model, name)]
    assert any(text.startswith("Nobody that you wait for is working") for text in everything)


async def test_an_interrupt_stops_the_turn_and_keeps_tasks_and_mail(world):
    claimed = anyio.Event()

    async def hang(request):
        claimed.set()
        await anyio.sleep_forever()

    async def interrupt(request):
        await claimed.wait()
        wait = call("wait_agent", timeout_ms=1)
        return [
            wait,
            wait,
            mail("ann", "kept"),
            call("interrupt_agent", target="ann"),
            call("list_agents"),
        ]

    lead = [
        [call("team_task_create", subject="s"), spawn("ann")],
        interrupt,
        call("team_task_list"),
        mail("ann", "go on"),
    ]
    model, _ = await play(world, lead=lead, ann=[update("claim"), hang])
    texts = results(model, "lead")
    assert texts[3] == "Nothing happened in that time."
    assert texts[6:8] == [
        "lead: working\nann: idle",
        "task-1 (in_progress, revision 2, owner ann): s",
    ]
    assert heard(model, "ann")[1:] == ["[From lead] kept", "[From lead] go on"]


async def test_the_team_and_its_board_are_there_after_a_reopen(world):
    _, session = await play(
        world, lead=[call("team_task_create", subject="s"), spawn("ann")], ann=["Hi"]
    )
    model = team_model(
        lead=[spawn("ann"), mail("ann", "back")], ann=[call("team_task_get", task_id="task-1")]
    )
    async with world.agent(model=model) as agent:
        await (await agent.open_session(session.id)).prompt("again")
    assert "taken for good" in results(model, "lead")[2]
    assert heard(model, "ann") == ["Hello ann", "[From lead] back"]
    assert results(model, "ann") == ["task-1 (pending, revision 1): s"]


def test_the_board_is_there_after_a_kill(world):
    tasks = [call("team_task_create", subject="s"), call("write", file_path="f", content="x")]
    world.script(*tasks, call("team_task_get", task_id="task-1"), "done")
    killed = world.session()
    killed.handlers["session/request_permission"] = lambda params: None
    killed.start_prompt()
    killed.until(lambda message: message.get("method") == "session/request_permission")
    killed.process.kill()
    killed.process.wait()
    (client := world.connect()).load(killed.session)
    client.prompt()
    assert world.results(killed.session)[-1]["text"] == "task-1 (pending, revision 1): s"


async def test_limits_and_roles_give_clear_errors(world):
    async def hang(request):
        await anyio.sleep_forever()

    names = [f"m{n}" for n in range(9)]
    flood = [mail("m0", "hi")] * 102
    lead = [
        list(map(spawn, names)),
        [mail("zed", "?"), mail("lead", "?")],
        flood,
        call("interrupt_agent", target="m0"),
    ]
    model, session = await play(
        world, lead=lead, m0=[hang], m1=[[spawn("x"), call("interrupt_agent", target="m0")]]
    )
    texts = results(model, "lead")
    assert "at most 8 teammates" in texts[8]
    assert "no agent named 'zed'. The team is: lead, m0," in texts[9]
    assert "You are lead" in texts[10]
    assert "m0 has 100 unread messages" in texts[-2]
    assert len([each for each in facts(session, Mail) if each.target == "m0"]) <= 101
    assert all("Only the lead can" in text for text in results(model, "m1"))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([update("claim", "task-2")], "task-2 is blocked by task-1"),
        (
            [update("claim"), update("complete"), update("claim", "task-2")],
            "task-2 (in_progress, revision 2, owner lead)",
        ),
        ([update("delete"), update("claim", "task-2")], "task-2 (in_progress"),
        (
            [update("claim"), update("claim")],
            "cannot claim task-1: it is in_progress, with lead as its owner",
        ),
        ([update("complete")], "cannot complete task-1: it is pending"),
        ([update("claim"), update("release")], "task-1 (pending, revision 3): a"),
        (
            [update("claim"), update("complete"), update("reopen")],
            "task-1 (pending, revision 4): a",
        ),
        (
            [update("edit", subject="z", description="more")],
            "task-1 (pending, revision 2): z\nmore",
        ),
        ([update("edit", blocked_by=["task-2"])], "would make a cycle"),
        ([update("edit", blocked_by=["task-1"])], "would make a cycle"),
        ([update("edit", blocked_by=["task-9"])], "no task 'task-9'"),
        ([update("edit")], "Give a subject"),
        ([update("claim", expected_revision=7)], "it is at revision 1"),
        ([update("reassign", owner="zed")], "no agent named 'zed'"),
        ([spawn("ann"), update("reassign", owner="ann"), update("claim")], "belongs to ann"),
        ([update("delete"), call("team_task_get", task_id="task-1")], "no task 'task-1'"),
        (
            [update("claim"), call("team_task_list", status="pending")],
            "task-2 (pending, revision 1, blocked by task-1): b",
        ),
        ([update("juggle")], "INVALID_ARGS"),
    ],
)
async def test_the_rules_of_the_board(world, steps, words):
    board = [
        call("team_task_create", subject="a"),
        call("team_task_create", subject="b", blocked_by=["task-1"]),
    ]
    model, _ = await play(world, lead=[board + steps])
    assert words in results(model, "lead")[-1]


def test_every_team_tool_works_through_the_real_process(world):
    ann = [
        [
            update("claim"),
            call("write", file_path="f", content="x"),
            update("complete"),
            mail("lead", "fyi"),
        ],
        "Finished.",
    ]
    look = [call("list_agents"), call("team_task_list"), call("team_task_get", task_id="task-1")]
    world.script(
        [call("team_task_create", subject="s"), spawn("ann")],
        call("wait_agent"),
        look,
        *[""] * 6,
        children={"Hello": ann},
    )
    client = world.session()
    assert client.prompt() == "end_turn"
    assert client.received("session/request_permission")[0]["toolCall"]["title"] == "ann: Write f"
    assert client.text("user_message_chunk") == "[From ann] fyi[From ann] Finished."
    assert {each["status"] for each in client.calls()} == {"completed"}
    assert world.record(client.session, "team/task")[-1]["status"] == "completed"
    live = [each for each in client.calls() if "/" not in each["toolCallId"]]
    client.seen.clear()
    client.load(client.session)
    assert client.calls() == live


async def test_a_goal_spends_no_round_while_teammates_work(world):
    async def late(request):
        await anyio.wait_all_tasks_blocked()
        return "Found it."

    lead = [
        [call("create_goal", objective="o"), spawn("ann")],
        "Waiting.",
        call("update_goal", action="complete"),
    ]
    _, session = await play(world, lead=lead, ann=[late])
    assert [goal["round"] for goal in world.record(session.id, "goal/state")] == [1, 1]


async def test_a_wait_after_a_reopen_does_not_end_on_old_news(world):
    async def late(request):
        await anyio.wait_all_tasks_blocked()
        return "New"

    _, session = await play(world, lead=[spawn("ann")], ann=["Old"])
    model = team_model(lead=[[mail("ann", "back"), call("wait_agent")]], ann=[late])
    async with world.agent(model=model) as agent:
        await (await agent.open_session(session.id)).prompt("again")
    assert (
        text_of([each for each in model.requests if who(each) == "lead"][1].messages[-1])
        == "[From ann] New"
    )
