"""Eight teammates and 200 dependent tasks, with replies that race in a seeded order."""

import random
import re
from collections import Counter

import anyio

from nod_protocol.record import Mail, Task, ToolResult
from tests.support.models import FunctionModel, facts
from tests.support.world import call
from tests.tools.teams.test_team import mail, spawn, update, who

NAMES = [f"m{n}" for n in range(8)]
LOOK = call("team_task_list", status="pending")


def work(request, name, rng):
    """Claim a free task, complete it and tell someone. With none free, wait."""
    results = (each for each in reversed(request.messages) if isinstance(each, ToolResult))
    last = next(results, None)
    if last and last.name == "team_task_update" and "(in_progress" in last.text:
        task, friend = last.text.split()[0], rng.choice([each for each in NAMES if each != name])
        return [update("complete", task), mail(friend, f"{task} is done"), LOOK]
    if last is None or last.name != "team_task_list":
        return LOOK
    if last.text == "No tasks.":
        return ""
    free = re.findall(r"(task-\d+) \(pending, revision 1\)", last.text)
    return (
        update("claim", rng.choice(free[:3])) if free else call("wait_agent", timeout_ms=3_600_000)
    )


async def test_each_task_is_done_once_and_each_message_arrives_once(world):
    rng = random.Random(1)
    blockers = [
        [f"task-{m}" for m in rng.sample(range(max(1, n - 9), n), min(n - 1, 2))]
        for n in range(1, 201)
    ]
    board = [call("team_task_create", subject="t", blocked_by=each) for each in blockers]
    lead = iter([[*board, *map(spawn, NAMES)], *[call("wait_agent", timeout_ms=3_600_000)] * 20])
    all_spawned = anyio.Event()

    async def decide(request):
        if who(request) != "lead":
            await all_spawned.wait()  # Mail to a teammate that has not been spawned is refused.
        elif any(isinstance(each, ToolResult) for each in request.messages):
            all_spawned.set()
        for _ in range(rng.randrange(30)):
            await anyio.sleep(0)
        return next(lead, "") if who(request) == "lead" else work(request, who(request), rng)

    model = FunctionModel(decide, context_window=10**8, remembers=False)
    async with world.agent(model=model, settings={"capabilities": {"sessions": False}}) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).stop_reason == "end_turn"

    changes, done = facts(session, Task), set()
    for task in changes:
        assert task.status != "in_progress" or done.issuperset(task.blocked_by)
        if task.status == "completed":
            done.add(task.id)
    assert Counter(task.status for task in changes) == dict.fromkeys(
        ["pending", "in_progress", "completed"], 200
    )
    assert len(done) == 200
    assert len({task.owner for task in changes if task.owner}) == 8

    sent = [
        (entry.seq, entry.data.target) for entry in session.entries if isinstance(entry.data, Mail)
    ]
    assert len(sent) == 208
    for member in world.record(session.id, "team/member"):
        got = [each["mail"] for each in world.record(member["session_id"], "user/message")]
        assert got == [seq for seq, target in sent if target == member["name"]]
